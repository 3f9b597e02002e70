"""Logins, redirects and failures, against a real registry."""

import json
import os
import random
import time

import pytest
from support.oci import PYTHON, package
from support.project import cli, cli_json, contents, patch, run, write_files
from support.registries import BASIC, PASSWORD, USER, Front, Registry, running_registry

import imagepatch

NOISE = random.Random(0).randbytes(3_000_000)


@pytest.fixture
def spec(project):
    project.spec(patch("- set_value: {name: A, to: 2}"))
    return project.spec_path


@pytest.fixture
def local(layout):
    return layout.image(PYTHON, {"noise": NOISE, **package()})


@pytest.fixture
def pushed(registry, local):
    return registry.push(local)


@pytest.fixture
def pauses(monkeypatch):
    """Runs in this process note their pauses, and don't wait."""
    taken = []
    monkeypatch.setattr("imagepatch.images.registry.http.time", type("Clock", (), {"sleep": taken.append}))
    return taken


def state(spec, name):
    (result,) = imagepatch.plan(imagepatch.load(spec), imagepatch.Target(image=name)).patches
    return result.state


def docker_config(**fields):
    write_files(os.environ["DOCKER_CONFIG"], {"config.json": json.dumps(fields)})


def is_blob(request):
    return request.command == "GET" and "/blobs/" in request.path


def test_only_the_new_layer_and_config_are_uploaded(registry, front, pushed, spec):
    tag = registry.new_name()
    done = cli("build", spec, "--from", front.name(pushed), "--tag", front.name(tag))
    assert "reading layer" in done.stderr
    uploads = [request.body for request in front.seen if request.command == "PUT" and "/blobs/" in request.path]
    assert len(uploads) == 2 and sum(map(len, uploads)) < 3000
    assert registry.manifest(tag)["layers"][:-1] == registry.manifest(pushed)["layers"]
    front.seen.clear()
    assert state(spec, front.name(tag)) == "present"
    assert len(list(filter(is_blob, front.seen))) == 1  # the config


def test_layers_are_streamed_to_another_registry(private_registry, pushed, spec):
    docker_config(auths={private_registry.host: {"auth": BASIC}})
    tag = private_registry.new_name()
    assert "copying layer" in cli("build", spec, "--from", pushed, "--tag", tag).stderr
    cli("cache", "clear")
    assert state(spec, tag) == "present"


def test_dockers_media_types_are_kept_in_a_registry(registry, local, spec):
    base, tag = registry.push(local, "--format=v2s2"), registry.new_name()
    digest = cli_json("build", spec, "--from", base, "--tag", tag)["digest"]
    assert "vnd.oci" not in json.dumps(registry.manifest(tag))
    assert state(spec, tag.replace(":latest", f"@{digest}")) == "present"


def test_a_missing_or_wrong_login_is_named_and_never_shown(private_registry, local, spec):
    name = private_registry.push(local)
    assert f"docker login {private_registry.host}" in cli("check", spec, "--image", name, code=3).stderr
    docker_config(auths={f"http://{private_registry.host}/v2/": {"username": USER, "password": "wrong-horse"}})
    done = cli("check", spec, "--image", name, code=3)
    assert "refused the login from" in done.stderr and "horse" not in done.stdout + done.stderr
    done = cli("check", spec, "--image", name.replace("//", f"//{USER}:{PASSWORD}@"), code=2)
    assert "horse" not in done.stdout + done.stderr


@pytest.mark.parametrize("key", ["credHelpers", "credsStore"])
def test_a_credential_helper(private_registry, local, spec, tmp_path, monkeypatch, key):
    answer = json.dumps({"Username": USER, "Secret": PASSWORD})
    helper = tmp_path / "docker-credential-test"
    helper.write_text(f"""#!/bin/sh\n[ "$1 $(cat)" = "get {private_registry.host}" ] && echo '{answer}'\n""")
    helper.chmod(0o755)
    name = private_registry.push(local)
    docker_config(**{key: "test" if key == "credsStore" else {private_registry.host: "test"}})
    assert "docker-credential-test, which is not on PATH" in cli("check", spec, "--image", name, code=3).stderr
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert state(spec, name) == "pending"


def test_tokens_that_expire_and_blobs_on_another_host(registry, front, pushed, spec):
    docker_config(auths={front.host: {"auth": BASIC}})
    uses = {}

    def behave(request):
        given = request.headers.get("Authorization")
        if request.path.startswith("/token"):
            token = f"t{time.monotonic_ns()}"
            uses[f"Bearer {token}"] = 0
            request.answer(200 if given == f"Basic {BASIC}" else 401, json.dumps({"token": token}).encode())
        elif uses.get(given, 3) >= 3:
            request.answer(401, headers={"WWW-Authenticate": f'Bearer realm="http://{front.host}/token",service="s"'})
        elif is_blob(request):
            request.answer(307, headers={"Location": f"http://{storage.host}{request.path}"})
        else:
            uses[given] += 1
            request.pass_on()

    with Front(registry) as storage:
        front.behave, tag = behave, registry.new_name()
        cli("build", spec, "--from", front.name(pushed), "--tag", front.name(tag))
    assert len(uses) > 2 and registry.manifest(tag)
    assert len(storage.seen) == 3 and not any("Authorization" in request.headers for request in storage.seen)


@pytest.mark.parametrize("knows_ranges", [True, False])
def test_a_cut_download_is_resumed(front, pushed, spec, pauses, knows_ranges):
    cuts = [1_500_000, 1_200_000]

    def behave(request):
        if not knows_ranges:
            del request.headers["Range"]
        status, body, headers = request.ask_registry()
        request.answer(status, body, headers, cut_at=cuts.pop() if cuts and len(body) > 1_500_000 else None)

    front.behave = behave
    assert state(spec, front.name(pushed)) == "pending"
    assert len(pauses) == 2
    assert any("Range" in request.headers for request in front.seen) == knows_ranges


def test_retry_after_is_honoured(front, pushed, spec, pauses):
    refusals = [(429, b"", {"Retry-After": "7"}), (503,)]

    def behave(request):
        request.answer(*(refusals.pop() if refusals and "/manifests/" in request.path else request.ask_registry()))

    front.behave = behave
    assert state(spec, front.name(pushed)) == "pending"
    assert pauses == [0.25, 7]


def test_a_connection_that_is_always_cut_is_an_error(front, pushed, spec, pauses):
    front.behave = lambda request: request.answer(*request.ask_registry(), cut_at=0 if is_blob(request) else None)
    with pytest.raises(imagepatch.MachineError, match=r"the connection was cut \(5 tries\)"):
        state(spec, front.name(pushed))


@pytest.mark.parametrize("part", ["/manifests/", "/blobs/"])
def test_other_content_than_the_digest_names_is_an_error(front, pushed, spec, tmp_path, part):
    def behave(request):
        status, body, headers = request.ask_registry()
        request.answer(status, body.replace(b"sha256", b"sha255") if part in request.path else body, headers)

    front.behave = behave
    assert "with the digest sha256:" in cli("check", spec, "--image", front.name(pushed), code=3).stderr
    assert contents(tmp_path / "cache") == {}


def test_a_failed_upload_moves_no_tag(registry, front, pushed, spec):
    before = registry.manifest(pushed)
    front.behave = lambda request: request.answer(507) if "digest=" in request.path else request.pass_on()
    done = cli("build", spec, "--from", front.name(pushed), "--tag", front.name(pushed), code=3)
    assert "the registry refused" in done.stderr and registry.manifest(pushed) == before


def test_a_name_that_is_not_there(registry, layout, spec):
    assert "there is no image" in cli("check", spec, "--image", registry.new_name(), code=3).stderr


def test_an_unknown_certificate_needs_trust_or_insecure(local, spec, tmp_path):
    tls = {"key": str(tmp_path / "key"), "certificate": str(tmp_path / "certificate")}
    subject = ["-subj", "/CN=tests", "-addext", "subjectAltName=IP:127.0.0.1"]
    run(
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        *subject,
        "-keyout",
        tls["key"],
        "-out",
        tls["certificate"],
    )
    with running_registry(tmp_path, http={"tls": tls}) as host:
        check = ["check", spec, "--image", Registry(host).push(local)]
        assert "is not trusted" in cli(*check, code=3).stderr
        assert "pending" in cli(*check, "--insecure").stdout
        assert "pending" in cli(*check, env={**os.environ, "SSL_CERT_FILE": tls["certificate"]}).stdout


def test_a_redirect_to_plain_http_beyond_loopback_is_not_followed(front, pushed, spec):
    elsewhere = {"Location": "http://storage.invalid/blob?signature=secret"}
    front.behave = lambda request: request.answer(307, headers=elsewhere) if is_blob(request) else request.pass_on()
    said = cli("check", spec, "--image", front.name(pushed), code=3).stderr
    assert "http://storage.invalid, which is not HTTPS" in said and "secret" not in said
