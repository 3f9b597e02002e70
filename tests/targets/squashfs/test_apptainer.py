"""Files that the real Apptainer has built."""

import hashlib
import io
import json
import os
import pwd
import re
import shutil
import tarfile

import pytest
from support.project import cli_json, patch, run
from support.squashed import apptainer, fill, squash

from imagepatch.core.errors import MachineError, UsageError
from imagepatch.spec.image_config import ImageConfig
from imagepatch.targets.squashfs.image import open_squashed

VARIABLES = {
    "PATH": "/opt/venv/bin:/usr/bin",
    "LD_LIBRARY_PATH": "/usr/local/cuda/lib64",
    "NVIDIA_REQUIRE_CUDA": "cuda>=12.8 brand=tesla,driver>=470",
    "ODD": "it's {x} (y) # é",
    "EMPTY": "",
    "HOME": "/home/trainer",
}
ENTRYPOINT = ("/opt/start here.sh", "--")
COMMAND = ("sh", "-c", 'echo "it\'s $HOME" `id` \\$x \\')
DEFINITION = """Bootstrap: docker-archive
From: image.tar
%environment
    export PATH=/opt/tools:$PATH
    export LD_LIBRARY_PATH="/opt/efa/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
    PRIVATE=/opt/private
    export DERIVED=${PRIVATE}/x NVIDIA_REQUIRE_CUDA=
    unset ODD
%runscript
    exec python "$@"
"""
LAUNCH_VARIABLES = re.compile("APPTAINER_.*|SINGULARITY_.*|LANG|PROMPT_COMMAND|PS1|PWD|TERM")


def add(archive, name, data):
    member = tarfile.TarInfo(name)
    member.size, member.mode = len(data), 0o755
    archive.addfile(member, io.BytesIO(data))


def write_docker_archive(path):
    """An image with this machine's `env`."""
    layer = io.BytesIO()
    with tarfile.open(fileobj=layer, mode="w") as archive:
        add(archive, "opt/hello.py", b"print('hello')\n")
        for file in ["/usr/bin/env", *re.findall(r"/\S+", run("ldd", "/usr/bin/env").stdout)]:
            with open(file, "rb") as opened:
                add(archive, file.lstrip("/"), opened.read())
    variables = [f"{name}={value}" for name, value in VARIABLES.items()]
    config = {
        "os": "linux",
        "architecture": {"x86_64": "amd64", "aarch64": "arm64"}[os.uname().machine],
        "config": {"Env": variables, "Entrypoint": ENTRYPOINT, "Cmd": COMMAND, "User": "trainer"},
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(layer.getvalue()).hexdigest()}"]},
    }
    with tarfile.open(path, "w") as archive:
        add(archive, "layer.tar", layer.getvalue())
        add(archive, "config.json", json.dumps(config).encode())
        add(archive, "manifest.json", json.dumps([{"Config": "config.json", "Layers": ["layer.tar"]}]).encode())


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("apptainer")
    write_docker_archive(folder / "image.tar")
    apptainer(folder, "build", "pulled.sif", "docker-archive:image.tar")
    (folder / "derived.def").write_text(DEFINITION)
    return folder


def config_of(path):
    with open_squashed(str(path)) as image:
        assert image.notes == ()
        return image.config


def variables_in_container(folder, name):
    printed = apptainer(folder, "exec", "--cleanenv", "--no-privs", name, "/usr/bin/env", "-0").stdout
    found = dict(entry.split("=", 1) for entry in printed.split("\0") if entry)
    found["LD_LIBRARY_PATH"] = found["LD_LIBRARY_PATH"].removesuffix(":/.singularity.d/libs")
    assert found["HOME"] == pwd.getpwuid(os.getuid()).pw_dir  # whatever the image's USER and HOME
    found["HOME"] = "$HOME"
    return {name: value for name, value in found.items() if not LAUNCH_VARIABLES.fullmatch(name)}


@pytest.mark.downloads
def test_an_image_that_was_pulled(built, tmp_path):
    path = shutil.copy(built / "pulled.sif", tmp_path / "named-wrongly.sqsh")
    with open_squashed(str(path)) as image:
        assert image.tree.read("/opt/hello.py") == b"print('hello')\n"
    variables = {**VARIABLES, "PATH": "/opt/venv/bin:/usr/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/sbin:/bin"}
    config = config_of(path)
    assert config == ImageConfig({**variables, "HOME": "$HOME"}, "", ENTRYPOINT, COMMAND)


@pytest.mark.root
@pytest.mark.downloads
def test_the_variables_are_those_of_a_container(built):
    apptainer(built, "build", "derived.sif", "derived.def")
    for name in ("pulled.sif", "derived.sif"):
        assert config_of(built / name).variables == variables_in_container(built, name)
    derived = config_of(built / "derived.sif")
    assert derived.variables["LD_LIBRARY_PATH"] == "/opt/efa/lib:/usr/local/cuda/lib64"
    assert (derived.entrypoint, derived.command) == (("/.singularity.d/runscript",), ())


@pytest.mark.downloads
def test_an_overlay_is_refused_until_it_is_taken_out(built, tmp_path):
    path = shutil.copy(built / "pulled.sif", tmp_path / "image.sif")
    apptainer(tmp_path, "overlay", "create", "--size", "64", path)
    with pytest.raises(UsageError, match="has an overlay partition") as refusal:
        config_of(path)
    apptainer(tmp_path, "sif", "del", re.search(r"sif del (\d+) COPY", refusal.value.hint)[1], path)
    assert config_of(path) == config_of(built / "pulled.sif")


@pytest.mark.downloads
@pytest.mark.parametrize(
    ("added", "cause"),
    [
        ("--datatype 4 --parttype 2 --partarch 2 --partfs 2", "is ext3"),
        ("--datatype 4 --parttype 2 --partarch 2 --partfs 5", "is encrypted"),
        ("--datatype 4 --parttype 3 --partarch 2 --partfs 1", "has no primary system partition"),
        ("--datatype 10", "is an OCI-SIF file"),
    ],
)
def test_other_kinds_are_refused(tmp_path, added, cause):
    (tmp_path / "object").write_bytes(bytes(4096))
    apptainer(tmp_path, "sif", "new", "image.sif")
    apptainer(tmp_path, "sif", "add", *added.split(), "image.sif", "object")
    with pytest.raises(UsageError, match=re.escape(f"{tmp_path}/image.sif {cause}")):
        config_of(tmp_path / "image.sif")


@pytest.mark.downloads
@pytest.mark.parametrize("size", [50, 5000, 100_000])
def test_a_file_that_is_cut_short(built, tmp_path, size):
    (tmp_path / "image.sif").write_bytes((built / "pulled.sif").read_bytes()[:size])
    with pytest.raises(MachineError, match=f"image.sif is cut short: it ends at byte {size:,}"):
        config_of(tmp_path / "image.sif")


@pytest.mark.downloads
def test_another_version_of_the_format_is_refused(built, tmp_path):
    (tmp_path / "image.sif").write_bytes((built / "pulled.sif").read_bytes().replace(b"MAGIC\00001", b"MAGIC\00002", 1))
    assert "incompatible SIF version" in apptainer(tmp_path, "sif", "list", "image.sif", code=None).stderr
    with pytest.raises(UsageError, match="version of the SIF format"):
        config_of(tmp_path / "image.sif")


def test_a_package_in_the_images_own_home_is_not_the_one_that_runs(project):
    sites = ["root/.local/lib/python3.11/site-packages", "usr/lib/python3.11/site-packages"]
    files = {f"{site}/pkg/{name}": "VALUE = 30\n" for site in sites for name in ("__init__.py", "mod.py")}
    root = fill(project.folder / "root", {**files, "usr/bin/python3": "", ".singularity.d/env/01-base.sh": ""})
    project.spec(patch("- set_value: {name: VALUE, to: 600}"))
    (report,) = cli_json("check", project.spec_path, "--image", squash(root, project.folder / "image.sqsh"))["patches"]
    assert report["files"] == [f"/{sites[1]}/pkg/mod.py"]


def test_code_that_was_not_run_gets_a_note(tmp_path):
    script = "export CACHE=$HOME/cache\n. /opt/venv/bin/activate\n"
    root = fill(tmp_path / "root", {".singularity.d/env/90-environment.sh": script})
    with open_squashed(squash(root, tmp_path / "sandbox.sqsh")) as image:
        assert image.config.variables["CACHE"] == "$HOME/cache"
        (note,) = image.notes
    assert note.startswith("/.singularity.d/env/90-environment.sh:2 is more than an assignment")
