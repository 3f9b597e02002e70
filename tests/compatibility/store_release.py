"""Stores what a release writes, for test_released_root.py. It needs root, gcc, Docker and a package index.

    RELEASE=COMMIT pytest --basetemp=/tmp/imagepatch-release tests/compatibility/store_release.py

Each archive has these members:

    imagepatch.yaml, fix.patch   the spec
    original/                    a small root
    patched/                     that root, after `apply` of the spec
    with-efa/                    the same, after `apply efa` too
    built/                       the files that `build efa cuda-compat` adds to an image
    built.json                   that image's entrypoint, variables and labels
"""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from support.containers import config_of
from support.native import library
from support.nodes import cuda_files
from support.project import REPOSITORY, patch, run, write_files

SITE = "usr/lib/python3.11/site-packages"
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


@pytest.fixture
def release(tmp_path):
    """Runs the command line of that commit."""
    source = tmp_path / "source"
    archive = subprocess.check_output(["git", "-C", REPOSITORY, "archive", os.environ["RELEASE"]])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(source, filter="data")
    variables = {**os.environ, "PYTHONPATH": str(source)}
    return lambda *arguments, cwd: run(sys.executable, "-m", "imagepatch", *arguments, cwd=cwd, env=variables)


def write_roots(folder, release):
    patches = "".join(patch(steps, name) for name, steps in STEPS.items())
    spec = f"version: 1\npatches:\n{patches}use: [verbs, cuda-compat]\n"
    write_files(folder, {"imagepatch.yaml": spec, "fix.patch": DIFF})
    root = folder / "root"
    package = {"__init__.py": "", "mod.py": MODULE, "pins.txt": "numpy\nscipy\n", "old.txt": "old\n"}
    write_files(root / SITE / "pkg", package)
    write_files(root, {"etc/ld.so.conf": "include /etc/ld.so.conf.d/*.conf\n"})
    library(root / "usr/lib/x86_64-linux-gnu/libibverbs.so.1")
    run("/sbin/ldconfig", "-r", root)
    shutil.copytree(root, folder / "original", symlinks=True)
    release("apply", "imagepatch.yaml", "--root", "root", cwd=folder)
    shutil.copytree(root, folder / "patched", symlinks=True)
    release("apply", "efa", "--root", "root", cwd=folder)
    root.rename(folder / "with-efa")


def write_build(folder, release, plain, tag):
    release("build", "efa", "cuda-compat", "--from", plain, "--tag", tag, cwd=folder)
    config = config_of(tag)["Config"]
    (folder / "built.json").write_text(json.dumps({key: config[key] for key in ("Entrypoint", "Env", "Labels")}))
    layers_of_base = len(config_of(plain)["RootFS"]["Layers"])
    with tarfile.open(fileobj=io.BytesIO(subprocess.check_output(["docker", "save", tag]))) as saved:
        (manifest,) = json.load(saved.extractfile("manifest.json"))
        for name in manifest["Layers"][layers_of_base:]:
            with tarfile.open(fileobj=saved.extractfile(name)) as layer:
                layer.extractall(folder / "built", filter="tar")
    shutil.rmtree(folder / "built/tmp", ignore_errors=True)  # the tool itself, which a later layer deletes


@pytest.mark.root
def test_store(base, images, release, tmp_path):
    folder = tmp_path / "stored"
    write_roots(folder, release)
    cuda_files(tmp_path / "context/root")
    plain = images.build(f"FROM {base}\nCOPY root /\nENV CUDA_VERSION=13.2", tmp_path / "context")
    write_build(folder, release, plain, images.tag())
    archive = Path(__file__).parent / "releases" / f"{os.environ['RELEASE']}.tar.xz"
    archive.parent.mkdir(exist_ok=True)
    with tarfile.open(archive, "w:xz") as stored:
        stored.add(folder, ".")
