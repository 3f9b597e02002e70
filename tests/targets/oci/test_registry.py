"""Logins, redirects and failures, against a real registry."""

import json
import os
import random
import resource
import signal
import subprocess
import sys
import threading
import time
import urllib.parse

import pytest
from support.oci import PYTHON, package
from support.project import cli, cli_json, contents, patch, run, write_files
from support.registries import BASIC, PASSWORD, USER, Front, Registry, running_registry, skopeo

import imagepatch
from imagepatch.targets.oci.address import registry_address
from imagepatch.targets.oci.registry.connections import proxy_for
from imagepatch.targets.oci.registry.credentials import find_credentials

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
    monkeypatch.setattr("imagepatch.targets.oci.registry.retry.time", type("Clock", (), {"sleep": taken.append}))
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


@pytest.fixture
def tls(tmp_path):
    """From an authority without a key usage, as `openssl req` makes it."""
    new = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"]
    run(*new, "-subj", "/CN=authority", "-keyout", "ca.key", "-out", "ca.crt", cwd=tmp_path)
    signed = ["-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "subjectAltName=IP:127.0.0.1"]
    run(*new, *signed, "-subj", "/CN=tests", "-keyout", "own.key", "-out", "own.cert", cwd=tmp_path)
    return {"key": str(tmp_path / "own.key"), "certificate": str(tmp_path / "own.cert")}


def test_an_unknown_certificate_needs_trust_or_insecure(local, spec, tmp_path, tls):
    with running_registry(tmp_path, http={"tls": tls}) as host:
        check = ["check", spec, "--image", Registry(host).push(local)]
        assert "is not trusted" in cli(*check, code=3).stderr
        assert "pending" in cli(*check, "--insecure").stdout
        assert "pending" in cli(*check, env={**os.environ, "SSL_CERT_FILE": str(tmp_path / "ca.crt")}).stdout


def test_an_authority_and_a_clients_certificate_in_certs_d(local, spec, tmp_path, tls):
    with running_registry(tmp_path, http={"tls": {**tls, "clientcas": [str(tmp_path / "ca.crt")]}}) as host:
        folder = tmp_path / "config/containers/certs.d" / host
        write_files(folder, {name: (tmp_path / name).read_text() for name in ("ca.crt", "own.cert", "own.key")})
        assert state(spec, Registry(host).push(local, "--dest-cert-dir", folder)) == "pending"


def test_credentials_never_go_from_https_to_a_plain_realm(front, layout, spec, tmp_path, tls):
    token = {"realm": f"http://{front.host}/token", "service": "s", "issuer": "i", "rootcertbundle": tls["certificate"]}
    front.behave = lambda request: request.answer(401)
    with running_registry(tmp_path, http={"tls": tls}, auth={"token": token}) as host:
        docker_config(auths={host: {"auth": BASIC}})
        done = cli("check", spec, "--image", f"docker://{host}/app", "--insecure", code=3)
    assert "over plain HTTP, so it was not sent" in done.stderr
    assert front.seen and not any("Authorization" in request.headers for request in front.seen)


def test_a_redirect_to_plain_http_beyond_loopback_is_not_followed(front, pushed, spec):
    elsewhere = {"Location": "http://storage.invalid/blob?signature=secret"}
    front.behave = lambda request: request.answer(307, headers=elsewhere) if is_blob(request) else request.pass_on()
    said = cli("check", spec, "--image", front.name(pushed), code=3).stderr
    assert "http://storage.invalid, which is not HTTPS" in said and "secret" not in said


@pytest.mark.parametrize("place", ["REGISTRY_AUTH_FILE", "DOCKER_AUTH_CONFIG", "runtime", "config", "enroot"])
def test_credentials_that_other_tools_keep(private_registry, local, spec, tmp_path, monkeypatch, place):
    host, name = private_registry.host, private_registry.push(local)
    path = tmp_path / place / "containers/auth.json"
    if place == "enroot":
        monkeypatch.setenv("TOKEN", PASSWORD)
        write_files(tmp_path, {"config/enroot/.credentials": f"machine 127.0.0.1 login {USER} password $TOKEN\n"})
    else:
        skopeo("login", "--tls-verify=false", "--authfile", path, "-u", USER, "-p", PASSWORD, f"{host}/team")
    if place.isupper():
        monkeypatch.setenv(place, path.read_text() if place == "DOCKER_AUTH_CONFIG" else str(path))
    assert state(spec, name) == "pending"


def test_the_narrowest_namespace_and_the_hubs_other_names(layout):
    keys = ["example.org", "example.org/team", "example.org/team/other", "https://index.docker.io/v1/"]
    docker_config(auths={key: {"username": key, "password": "x"} for key in keys})
    names = ["example.org/teams/app", "example.org/team/app", "registry-1.docker.io/app", "registry.hub.docker.com/app"]
    assert [find_credentials(registry_address(name)).user for name in names] == [*keys[:2], keys[3], keys[3]]


@pytest.mark.parametrize(
    ("origin", "is_direct"),
    [
        ("https://10.1.2.3:5000", True),
        ("https://11.0.0.1", False),
        ("https://[fd00::1]", True),
        ("https://a.corp", True),
    ],
)
def test_no_proxy_takes_address_ranges(monkeypatch, origin, is_direct):
    monkeypatch.setenv("https_proxy", "http://proxy.invalid")
    monkeypatch.setenv("no_proxy", "10.0.0.0/8, fd00::/8,*.corp")
    assert proxy_for(origin) == ("" if is_direct else "http://proxy.invalid")


def with_tokens(front, grants):
    """`grants` is asked about each request for a token."""

    def behave(request):
        if request.path.startswith("/token"):
            request.answer(grants(request), b'{"token": "granted"}')
        elif request.headers.get("Authorization") == "Bearer granted":
            request.pass_on()
        else:
            request.answer(401, headers={"WWW-Authenticate": f'Bearer realm="http://{front.host}/token"'})

    front.behave = behave


def test_an_identity_token_where_the_service_takes_only_get(front, pushed, spec):
    docker_config(auths={front.host: {"username": USER, "identitytoken": PASSWORD}})
    with_tokens(front, lambda request: 200 if request.headers.get("Authorization") == f"Basic {BASIC}" else 405)
    assert state(spec, front.name(pushed)) == "pending"


def test_after_a_refused_mount_only_our_own_scope_is_asked_for(registry, front, pushed, spec):
    with_tokens(front, lambda request: 403 if urllib.parse.unquote(request.path).count("scope=") > 1 else 200)
    tag = registry.new_name()
    assert "copying layer" in cli("build", spec, "--from", front.name(pushed), "--tag", front.name(tag)).stderr
    assert state(spec, tag) == "present"


def test_an_upload_whose_answer_is_lost_is_not_sent_again(registry, front, local, spec):
    def behave(request):
        answer = request.ask_registry()
        request.answer(*((504,) if len(request.body) > len(NOISE) else answer))

    front.behave = behave
    cli("build", spec, "--from", local, "--tag", front.name(registry.new_name()))
    assert sum(len(request.body) > len(NOISE) for request in front.seen) == 1


@pytest.mark.parametrize("is_in_place", [False, True])
def test_a_tag_that_was_not_written_is_not_built(registry, front, pushed, spec, is_in_place):
    def behave(request):
        if request.command == "PUT" and "/manifests/" in request.path:
            request.answer(200, b"<html>Sign in</html>", {"Content-Type": "text/html"})
        else:
            request.pass_on()

    front.behave, tag = behave, pushed if is_in_place else registry.new_name()
    done = cli("build", spec, "--from", pushed, "--tag", front.name(tag), code=3)
    assert "the manifest was accepted, but" in done.stderr and "built" not in done.stdout


def test_a_rate_limit_is_reported_with_its_reason(front, pushed, spec):
    refusals = [(429, b'{"errors": [{"message": "100 pulls in 6 hours\\n::error"}]}')]
    front.behave = lambda request: request.answer(*(refusals.pop() if refusals else request.ask_registry()))
    said = cli("check", spec, "--image", front.name(pushed)).stderr
    assert "limits our rate: 429 100 pulls in 6 hours ::error; trying again in 0.25 s" in said


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (b"SSH-2.0-OpenSSH\r\n", "not valid HTTP"),
        (b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nnonsense\r\n", "not valid HTTP"),
        (b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<html>", "an HTML page"),
        (b"HTTP/1.1 200 OK\r\n\r\nblocked", "is not JSON"),
        (b"HTTP/1.1 307 Go\r\nLocation: http://[\r\n\r\n", "its Location"),
        (b"HTTP/1.1 401 No\r\nWWW-Authenticate: Bearer service=s\r\n\r\n", "its token realm"),
    ],
)
def test_a_malformed_reply_is_called_that(front, pushed, spec, pauses, reply, cause):
    front.behave = lambda request: request.wfile.write(reply) if "/manifests/" in request.path else request.pass_on()
    with pytest.raises(imagepatch.MachineError, match=f"malformed reply.*{cause}"):
        state(spec, front.name(pushed))


@pytest.mark.parametrize("is_cached", [False, True])
def test_too_many_open_files_are_called_that(layout, spec, is_cached):
    check = ["check", spec, "--image", layout.image(PYTHON, package(), *({str(number): ""} for number in range(40)))]
    if is_cached:
        cli(*check)
    said = cli(*check, code=3, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (30, 30))).stderr
    assert "Too many open files" in said and "ulimit -n" in said


@pytest.mark.parametrize(
    ("number", "tag", "is_cached"),
    [(signal.SIGINT, "oci:out", False), (signal.SIGTERM, "oci:out", True), (signal.SIGTERM, "oci-archive:out", True)],
)
def test_a_signal_ends_a_stalled_run_and_leaves_no_partial_file(front, pushed, spec, tmp_path, number, tag, is_cached):
    has_stalled, may_go_on = threading.Event(), threading.Event()

    def behave(request):
        status, body, headers = request.ask_registry()
        request.answer(status, body, headers, cut_at=2_000_000)
        if len(body) > len(NOISE):
            has_stalled.set()
            may_go_on.wait()

    if is_cached:
        cli("check", spec, "--image", pushed)
    front.behave = behave
    (tmp_path / "run/tmp").mkdir(parents=True)
    with subprocess.Popen(
        [sys.executable, "-m", "imagepatch", "build", spec, "--from", front.name(pushed), "--tag", tag],
        cwd=tmp_path / "run",
        env={**os.environ, "TMPDIR": str(tmp_path / "run/tmp")},
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        try:
            assert has_stalled.wait(60)
            if not is_cached:
                assert any("has stalled" in line for line in process.stderr)
            process.send_signal(number)
            assert process.wait() == -number
        finally:
            may_go_on.set()
    left = [path for path in (*contents(tmp_path / "run"), *contents(tmp_path / "cache")) if "sha256" not in str(path)]
    assert sorted(map(os.path.basename, left)) == (
        ["index.json", "oci-layout"] if is_cached and tag == "oci:out" else []
    )
