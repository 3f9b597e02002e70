"""What each release wrote into an image is verified, applied to again and reverted by today's code."""

import json
import os
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from support.containers import config_of, output_of
from support.nodes import EXPECTED, cuda_files, hardware
from support.project import cli, cli_json, contents, run, stamps

RELEASES = Path(__file__).parent / "releases"  # store_release.py writes these, and says what is in them
SITE = "usr/lib/python3.11/site-packages"
RUNTIME = "opt/imagepatch/bin/imagepatch-node"


@pytest.fixture(params=sorted(path.name.removesuffix(".tar.xz") for path in RELEASES.iterdir()))
def release(request, tmp_path):
    """A folder with what that commit wrote."""
    with tarfile.open(RELEASES / f"{request.param}.tar.xz") as files:
        files.extraction_filter = getattr(tarfile, "tar_filter", None)  # Debian 12's Python has no filters
        files.extractall(tmp_path / "release")
    return tmp_path / "release"


def files_in(root):
    return {name: data for name, data in contents(root).items() if "cache" not in name.rpartition("/")[2]}


class Image:
    def __init__(self, release, root):
        self.root = release / root
        self.runtime = self.root / RUNTIME
        self.spec = release / "imagepatch.yaml"
        self.arguments = [self.spec, "--root", self.root]
        self.original = files_in(release / "original")

    def files(self):
        return files_in(self.root)

    def states(self, command, *arguments, code=0):
        report = cli_json(command, *self.arguments, *arguments, code=code)
        return {entry["id"]: entry["state"] for entry in report["patches"]}


@pytest.fixture
def image(release):
    return Image(release, "patched")


def test_it_verifies_applies_again_and_reverts(image):
    written = stamps(image.root)
    for command in ("verify", "apply"):
        assert set(image.states(command, "--strict").values()) == {"present"}
    assert stamps(image.root) == written
    assert "node runtime is from another release" in cli("verify", *image.arguments).stdout
    cli("revert", "--root", image.root)
    assert image.files() == image.original


def test_its_diff_leads_back_to_the_original(image):
    diff = cli("status", "--diff", "--root", image.root).stdout
    assert "# patch argument" in diff
    run("git", "apply", "-R", input=diff, cwd=image.root)
    assert {name: data for name, data in image.files().items() if not name.startswith("var/lib/")} == image.original


def test_it_verifies_without_its_record(image):
    (image.root / "var/lib/imagepatch/record.json").unlink()
    assert set(image.states("verify").values()) == {"present"}


def test_its_patches_come_out_one_at_a_time(image):
    for name in reversed(image.states("verify")):
        cli("revert", name, "--root", image.root)
    assert image.files() == image.original


def test_a_changed_patch_starts_again_from_the_stored_original(image):
    image.spec.write_text(image.spec.read_text().replace("to: 600", "to: 900"))
    assert image.states("apply")["argument"] == "applied"
    assert "wait(port, timeout=900)" in (image.root / SITE / "pkg/mod.py").read_text()


def test_a_new_task_brings_todays_runtime_which_reads_the_old_tasks(image):
    old = image.runtime.read_bytes()
    earlier = list(image.states("verify"))
    image.states("apply", "ucx-devices")
    assert image.runtime.read_bytes() != old
    assert cli_json("verify", *image.arguments, "ucx-devices")["notes"] == []
    code = (
        "import json, sys; sys.path.insert(0, sys.argv[1]); from imagepatch.node import prepare; "
        "print(json.dumps(prepare.prepare(prepare.Folder(sys.argv[2]), {}, lambda line: None, write=False)[0]))"
    )
    assert json.loads(run(sys.executable, "-IS", "-c", code, image.runtime, image.root).stdout)["PLUGIN"] == "ofi"
    cli("revert", *earlier, "--root", image.root)
    cli("verify", "ucx-devices", "--root", image.root)
    cli("revert", "--root", image.root)
    assert image.files() == image.original


@pytest.mark.parametrize("damage", ["cut short", "a changed byte", "another program", "not executable"])
def test_a_damaged_runtime_fails_and_is_mended(image, damage):
    data = image.runtime.read_bytes()
    if damage == "cut short":
        image.runtime.write_bytes(data[: len(data) // 2])
    elif damage == "a changed byte":
        image.runtime.write_bytes(data.replace(b"def decide(", b"def decidE("))
    elif damage == "another program":
        with zipfile.ZipFile(image.runtime, "w") as archive:
            archive.writestr("__main__.py", "")
    else:
        image.runtime.chmod(0o644)
    assert "pending" in image.states("verify", code=1).values()
    image.states("apply")
    assert cli_json("verify", *image.arguments)["notes"] == []
    assert os.access(image.runtime, os.X_OK)


@pytest.mark.parametrize("release", ["99cd90c"], indirect=True)
def test_an_outdated_node_step_is_told_to_rebuild(release):
    image = Image(release, "with-efa")
    flags = ["efa", "--root", image.root]
    assert "rebuild the image" in cli("verify", *flags, code=1).stdout
    cli("apply", *flags)
    cli("verify", *flags, "--strict")
    cli("revert", "--root", image.root)
    assert image.files() == image.original


def lines_for(config):
    """The Dockerfile lines that give an image this config."""
    variables = [
        f"ENV {name}={json.dumps(value)}" for name, _, value in (each.partition("=") for each in config["Env"])
    ]
    labels = [f"LABEL {name}={json.dumps(value)}" for name, value in config["Labels"].items()]
    return [*variables, *labels, f"ENTRYPOINT {json.dumps(config['Entrypoint'])}"]


def test_a_new_build_on_a_released_image_brings_the_hooks(base, images, release, tmp_path):
    cuda_files(release / "cuda")
    config = json.loads((release / "built.json").read_text())
    old = images.build("\n".join([f"FROM {base}", "COPY cuda /", "COPY built /", *lines_for(config)]), release)
    new = images.tag()
    packs = ["efa", "cuda-compat"]
    cli("verify", "cuda-compat", "--image", old, "--strict")
    cli("build", *packs, "--from", old, "--tag", new)
    assert cli_json("verify", *packs, "--image", new, "--strict")["notes"] == []
    assert config_of(new)["Config"]["Entrypoint"] == config_of(old)["Config"]["Entrypoint"]
    for kind, expected in EXPECTED.items():
        options = {"entrypoint": "bash", "mounts": hardware(tmp_path, kind)}
        assert output_of(new, "-c", "report", **options)[0] == expected
