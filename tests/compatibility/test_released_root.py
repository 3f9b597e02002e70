"""What each release wrote into an image is verified, applied to again and reverted by today's code."""

import io
import json
import os
import subprocess
import sys
import tarfile
import zipfile

import pytest
from support.containers import config_of, output_of
from support.native import library
from support.nodes import EXPECTED, cuda_files, hardware
from support.project import REPOSITORY, cli, cli_json, contents, patch, run, stamps, write_files

RELEASES = ["99cd90c", "c9d4f05"]
SITE = "usr/lib/python3.11/site-packages"
RUNTIME = "opt/imagepatch/bin/imagepatch-node"
MODULE = """\
from heavy import Engine
LIMIT = 1
def start(port):
    print(port)
    wait(port, timeout=30)
    return Engine(abs(port))
"""
DIFF = """\
diff --git a/pkg/pins.txt b/pkg/pins.txt
--- a/pkg/pins.txt
+++ b/pkg/pins.txt
@@ -1,2 +1,2 @@
 numpy
-scipy
+scipy<2
diff --git a/pkg/old.txt b/pkg/new.txt
rename from pkg/old.txt
rename to pkg/new.txt
"""
STEPS = {
    "lazy": "- lazy_import: {module: heavy}",
    "argument": "- set_argument: {call: wait, name: timeout, from: 30, to: 600}",
    "value": "- add_import: {code: import os}\n- set_value: {name: LIMIT, to: 2}",
    "guard": "- insert: {in: start, at: start, code: assert port}",
    "quiet": "- delete: {find: print(port)}",
    "square": "- replace: {find: abs($X), with: $X ** 2}",
    "diff": "- diff: {path: fix.patch}",
    "pin": "- text: {file: pkg/pins.txt, find: numpy, with: numpy<2}",
    "site/script": "- add_file: {file: pkg/bin/start.sh, content: start, mode: 0755}",
    "site/cache": "- ldconfig: {add: [/opt/site/lib]}",
    "site/plugin": "- env: {set: {PLUGIN: ofi}, if_exists: [/]}",
}


@pytest.fixture(scope="module", params=RELEASES)
def release(request, tmp_path_factory):
    """Runs the command line of that commit."""
    archive = subprocess.run(["git", "-C", REPOSITORY, "archive", request.param], capture_output=True)
    if archive.returncode:
        pytest.skip("needs the repository's history")
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return lambda *arguments: run(sys.executable, "-m", "imagepatch", *arguments, cwd=folder)


class Image:
    def __init__(self, project):
        self.root = project.folder / "root"
        self.runtime = self.root / RUNTIME
        self.arguments = [project.spec_path, "--root", self.root]
        write_files(project.folder, {"fix.patch": DIFF})
        patches = [patch(steps, name) for name, steps in STEPS.items()]
        project.spec(*patches, rest="use: [verbs, cuda-compat]\n")
        package = {"__init__.py": "", "mod.py": MODULE, "pins.txt": "numpy\nscipy\n", "old.txt": "old\n"}
        write_files(self.root / SITE / "pkg", package)
        write_files(self.root, {"etc/ld.so.conf": "include /etc/ld.so.conf.d/*.conf\n"})
        library(self.root / "usr/lib/x86_64-linux-gnu/libibverbs.so.1")
        run("/sbin/ldconfig", "-r", self.root)
        self.original = self.files()

    def files(self):
        return {name: data for name, data in contents(self.root).items() if "cache" not in name.rpartition("/")[2]}

    def states(self, command, *arguments, code=0):
        report = cli_json(command, *self.arguments, *arguments, code=code)
        return {entry["id"]: entry["state"] for entry in report["patches"]}


@pytest.fixture
def image(project, release):
    if os.geteuid():
        pytest.skip("needs root, for ldconfig -r")
    made = Image(project)
    release("apply", *made.arguments)
    return made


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


def test_a_changed_patch_starts_again_from_the_stored_original(project, image):
    project.spec_path.write_text(project.spec_path.read_text().replace("to: 600", "to: 900"))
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
def test_an_outdated_node_step_is_told_to_rebuild(image, release):
    flags = ["efa", "--root", image.root]
    release("apply", *flags)
    assert "rebuild the image" in cli("verify", *flags, code=1).stdout
    cli("apply", *flags)
    cli("verify", *flags, "--strict")
    cli("revert", "--root", image.root)
    assert image.files() == image.original


def test_a_new_build_on_a_released_image_brings_the_hooks(base, images, release, tmp_path):
    cuda_files(tmp_path / "root")
    plain = images.build(f"FROM {base}\nCOPY root /\nENV CUDA_VERSION=13.2", tmp_path)
    old, new = images.tag(), images.tag()
    packs = ["efa", "cuda-compat"]
    release("build", *packs, "--from", plain, "--tag", old)
    cli("verify", "cuda-compat", "--image", old, "--strict")
    cli("build", *packs, "--from", old, "--tag", new)
    assert cli_json("verify", *packs, "--image", new, "--strict")["notes"] == []
    assert config_of(new)["Config"]["Entrypoint"] == config_of(old)["Config"]["Entrypoint"]
    for kind, expected in EXPECTED.items():
        options = {"entrypoint": "bash", "mounts": hardware(tmp_path, kind)}
        assert output_of(new, "-c", "report", **options)[0] == expected
