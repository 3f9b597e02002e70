"""Builds, in a real engine."""

import io
import json
import os
import shutil
import subprocess
import tarfile
import zipfile

import pytest
from support.containers import DEMO, SITE, WORKS, config_of, exists, output_of
from support.downloads import conda, wheel
from support.manual import code_blocks
from support.native import PLUGIN, SYSTEM, injected
from support.nodes import hardware
from support.project import REPOSITORY, cli, patch, write_files

SPEC = DEMO / "imagepatch.yaml"


@pytest.fixture(scope="module")
def trainer(base, images):
    """A base that is not root, with a venv, an entrypoint, a command and an untidy loader path."""
    dockerfile = f"""
        FROM {base}
        RUN python3 -m venv --without-pip /opt/venv && echo /app > /opt/venv/lib/python3.11/site-packages/app.pth
        COPY checkout /app
        ENV PATH=/opt/venv/bin:/usr/bin:/bin LD_LIBRARY_PATH=:/b:/a/::/b
        USER 1234:1234
        WORKDIR /tmp
        ENTRYPOINT ["env", "GREETING=hello"]
        CMD ["python3", "-m", "trainer"]
    """
    return images.build(dockerfile, DEMO)


def build(images, *arguments, code=0, **options):
    tag = images.tag()
    return tag, cli("build", *arguments, "--tag", tag, code=code, **options)


@pytest.mark.parametrize("mounts", ["--mounts", "--no-mounts"])
def test_an_overlay_loses_the_patch_and_the_build_restores_it(images, trainer, buildkit, tmp_path, mounts):
    overlay = shutil.copytree(DEMO / "checkout", tmp_path / "my checkout")
    ignore = "**/*.ckpt\ndata\n!data/keep\n"
    write_files(overlay, {".dockerignore": ignore, ".git/HEAD": "", "a/b.ckpt": "", "data/big": "", "data/keep": ""})
    nasty = "a\"b\\ $HOME ${X} $(id) `id` '"
    steps = f"- loader_path: {{prepend: [/a], append: ['/c $d']}}\n- env: {{set: {{NASTY: {json.dumps(nasty)}}}}}"
    write_files(tmp_path, {"env.yaml": "version: 1\npatches:\n" + patch(steps, "env", "")})
    flags = ["--from", trainer, "--overlay", f"{overlay}:/app", mounts]
    tag, _ = build(images, SPEC, tmp_path / "env.yaml", *flags, env=buildkit)
    assert output_of(tag)[0] == WORKS
    before, after = config_of(trainer)["Config"], config_of(tag)["Config"]
    for kept in ("User", "Entrypoint", "Cmd", "WorkingDir"):
        assert after[kept] == before[kept]
    assert {"LD_LIBRARY_PATH=/a:/b:/c $d", f"NASTY={nasty}"} <= set(after["Env"])
    assert after["Labels"]["imagepatch.patches"] == "lazy-fastlink,server-deadline,env"
    listing = output_of(tag, "sh", "-c", "find /app/.git /app/a /app/data /media /tmp -type f 2>/dev/null; true")[0]
    assert listing == "/app/data/keep\n"


def test_a_diverged_overlay_warns_and_a_diverged_base_fails(images, trainer, buildkit):
    arguments = [SPEC, "--from", trainer, "--overlay", f"{DEMO}/diverged:/app"]
    tag, done = build(images, *arguments, env=buildkit)
    assert "drifted  server-deadline" in done.stdout and "Start-up may time out on a loaded cluster." in done.stdout
    for failing in ([*arguments, "--strict"], [SPEC, "--from", tag]):
        untagged, done = build(images, *failing, code=1, env=buildkit)
        assert "nearest is wait_tcp_ready" in done.stderr and not exists(untagged)


def test_changing_only_the_overlay_reuses_the_earlier_layers(images, trainer, buildkit, tmp_path):
    layers = []
    for text in ("1", "2"):
        write_files(tmp_path, {"notes": text})
        tag, _ = build(images, SPEC, "--from", trainer, "--overlay", f"{tmp_path}:/app", env=buildkit)
        layers.append(config_of(tag)["RootFS"]["Layers"])
    shared = len(config_of(trainer)["RootFS"]["Layers"]) + 1
    assert layers[0][:shared] == layers[1][:shared] and layers[0][shared] != layers[1][shared]


def last_two_layers(image):
    with tarfile.open(fileobj=io.BytesIO(subprocess.check_output(["docker", "save", image]))) as saved:
        for name in json.load(saved.extractfile("manifest.json"))[0]["Layers"][-2:]:
            with tarfile.open(fileobj=saved.extractfile(name)) as layer:
                yield {m.name: layer.extractfile(m).read() for m in layer if m.isfile() and ".wh." not in m.name}


def test_the_layer_holds_only_patched_files_and_the_record(base, images, buildkit, bundle, tmp_path):
    zipfile.ZipFile(wheel("verl==0.9.1")).extractall(tmp_path / "site")
    verl = images.build(f"FROM {base}\nCOPY site {SITE}", tmp_path)
    shutil.copytree(bundle, tmp_path / ".imagepatch-bundle")
    dockerfile = f"FROM {verl}\n" + cli("dockerfile", "verl").stdout
    (first, of_the_tests), (second, _) = (
        last_two_layers(images.build(dockerfile, tmp_path, env=buildkit, flags=["--no-cache"])) for _ in range(2)
    )
    assert first == second and not of_the_tests
    assert sorted(name for name in first if not name.startswith("var/lib/imagepatch/")) == [
        f"{SITE[1:]}/verl-0.9.1.dist-info/RECORD",
        f"{SITE[1:]}/verl/checkpoint_engine/mooncake_checkpoint_engine.py",
    ]
    assert sum(map(len, first.values())) < 1_000_000


def test_the_example_dockerfile(base, images, buildkit, bundle, tmp_path):
    cli(
        "dockerfile",
        "examples/image/imagepatch.yaml",
        "--overlay",
        "examples/demo/checkout:/app",
        "--update",
        "Dockerfile.example",
        "--check",
        cwd=REPOSITORY,
    )
    shutil.copytree(bundle, tmp_path / ".imagepatch-bundle")
    shutil.copytree(REPOSITORY / "examples", tmp_path / "examples")
    tag = images.build(
        (REPOSITORY / "Dockerfile.example").read_text(), tmp_path, env=buildkit, flags=["--build-arg", f"BASE={base}"]
    )
    assert output_of(tag)[0] == WORKS
    assert "LD_LIBRARY_PATH=/opt/site/lib" in config_of(tag)["Config"]["Env"]


@pytest.mark.parametrize("version", ["3.10", "3.13"])
def test_other_pythons_whose_packages_are_never_loaded(base, images, tmp_path, version):
    shutil.copytree(
        conda(f"python={version}"),
        tmp_path / "python",
        symlinks=True,
        ignore=shutil.ignore_patterns("share", "include", "site-packages", "*.a"),
    )
    site = tmp_path / f"python/lib/python{version}/site-packages"
    shutil.copytree(DEMO / "checkout", site)
    write_files(site, dict.fromkeys(["click.py", "yaml.py", "libcst.py"], "raise SystemExit('loaded')"))
    image = images.build(
        f"FROM {base}\nCOPY python /opt/python\nENV PATH=/opt/python/bin:/bin "
        f"PYTHONPATH=/opt/python/lib/python{version}/site-packages",
        tmp_path,
    )
    tag, _ = build(images, SPEC, "verbs", "--from", image)
    assert output_of(tag, "python3", "-m", "trainer")[0] == WORKS


def test_the_hosts_libfabric_wins_after_the_efa_pack(base, images, host_stack, tmp_path):
    image = images.build(f"FROM {base}\nENV LD_LIBRARY_PATH={SYSTEM}:/opt/amazon/efa/lib", tmp_path)
    efa = {
        **injected(host_stack, "/opt/amazon/efa/lib", "fabric", "ibverbs", "efa", "rdmacm"),
        PLUGIN: host_stack / "libnccl-net-ofi.so",
        **hardware(tmp_path, "old"),
    }
    load = ["python3", "-c", f"import ctypes, os; ctypes.CDLL('{PLUGIN}'); print(os.environ['NCCL_NET_PLUGIN'])"]
    assert "`FABRIC_1.8' not found" in output_of(image, *load, mounts=efa, code=1)[1]
    tag, _ = build(images, "efa", "--from", image)
    assert output_of(tag, *load, mounts=efa)[0] == "ofi\n"
    plain = ["sh", "-c", f"ldd {SYSTEM}/libfabric.so.1 | cut -d'(' -f1; echo ${{NCCL_NET_PLUGIN-unset}}"]
    assert output_of(tag, *plain)[0] == output_of(image, *plain)[0]


def test_what_is_missing_gets_one_clear_message(base, images, tmp_path):
    no_python = images.build(f"FROM {base}\nRUN rm /usr/bin/python3*", tmp_path)
    for image, variables, words in [
        (base, {"DOCKER_HOST": f"unix://{tmp_path}/none"}, "no Docker engine answers"),
        (base, {"PATH": str(tmp_path)}, "no `docker` command"),
        ("127.0.0.1:1/none", {}, "there is no image"),
        (no_python, {}, "has no python3"),
    ]:
        done = build(images, "efa", "--from", image, code=3, env={**os.environ, **variables})[1]
        assert words in done.stderr and done.stderr.count("error: ") == 1


def test_an_overlay_off_the_import_path_warns_and_belongs_to_a_named_user(base, images):
    image = images.build(f"FROM {base}\nCOPY checkout {SITE}\nUSER nobody", DEMO)
    tag, done = build(images, SPEC, "--from", image, "--overlay", f"{DEMO}/checkout:/app", "--no-mounts")
    assert "the overlay's /app/trainer/server.py is not patched" in done.stdout
    assert output_of(tag, "stat", "-c", "%U:%G", "/app/trainer/server.py")[0] == "nobody:nogroup\n"


def test_a_numeric_users_overlay_gets_that_users_group(base, images):
    image = images.build(f"FROM {base}\nRUN useradd -u 1000 -g 100 ray\nCOPY checkout {SITE}\nUSER 1000", DEMO)
    tag, _ = build(images, SPEC, "--from", image, "--overlay", f"{DEMO}/checkout:/app", "--no-mounts")
    assert output_of(tag, "stat", "-c", "%u:%g", "/app/trainer/server.py")[0] == "1000:100\n"


@pytest.mark.parametrize("route", ["build", "dockerfile"])
def test_files_that_a_spec_names_by_absolute_paths_reach_the_build(base, images, buildkit, bundle, tmp_path, route):
    added = patch(f"- add_file: {{file: /etc/note, source: {tmp_path}/files/note}}", target="")
    specs = {
        "specs/top.yaml": f"version: 1\nuse: [{tmp_path}/used.yaml]\n",
        "used.yaml": f"version: 1\npatches:\n{added}",
    }
    write_files(tmp_path, {"files/note": "hello\n", **specs})
    if route == "build":
        tag, _ = build(images, tmp_path / "specs/top.yaml", "--from", base, env=buildkit)
    else:
        shutil.copytree(bundle, tmp_path / ".imagepatch-bundle")
        lines = cli("dockerfile", "specs/top.yaml", cwd=tmp_path).stdout
        tag = images.build(f"FROM {base}\n{lines}", tmp_path, env=buildkit)
    assert output_of(tag, "cat", "/etc/note")[0] == "hello\n"


def test_the_manuals_line_patches_a_venv_that_a_user_makes_at_run_time(base, images, bundle, tmp_path):
    blocks = code_blocks((REPOSITORY / "docs/specs.md").read_text())
    (line,) = [code for _, code in blocks if "$VENV" in code]
    shutil.copytree(bundle, tmp_path / "opt/imagepatch-bundle")
    shutil.copytree(DEMO / "checkout", tmp_path / "opt/source")
    shutil.copy(SPEC, tmp_path / "opt")
    image = images.build(f"FROM {base}\nCOPY opt /opt\nUSER nobody\nENV VENV=/dev/shm/venv", tmp_path)
    make = "python3 -m venv --without-pip $VENV; cp -r /opt/source/* $VENV/lib/python3.11/site-packages"
    script = f"{make}\n{line}$VENV/bin/python -m trainer"
    assert output_of(image, "bash", "-ec", script, read_only=True)[0].endswith(WORKS)
