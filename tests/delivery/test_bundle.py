"""The bundle, which runs where imagepatch is not installed."""

import json
import shutil
import subprocess

import pytest
from support.downloads import conda
from support.project import cli, cli_json, patch, run, write_files

from imagepatch.delivery.bundle import PYTHONS, pythons_for
from imagepatch.targets.container import _FILE_SERVER, ContainerTree


def test_the_bundle_moves_and_names_a_python_that_it_lacks(bundle, tmp_path):
    assert len(list(bundle.glob("lib/libcst/native.cpython-31[0-5]-*.so"))) == 12
    assert len(list(bundle.glob("lib/libcst/native.cpython-31[45]t-*.so"))) == 4
    moved = shutil.copytree(bundle, tmp_path / "some where")
    assert json.loads(run(moved / "imagepatch", "list", "--format", "json").stdout) == cli_json("list")
    for native in moved.glob("lib/libcst/native.*x86_64*"):
        native.unlink()
    assert "doesn't cover Python 3." in run(moved / "imagepatch", "list", code=3).stderr
    assert "not a bundle" in cli("bundle", tmp_path, code=2).stderr


@pytest.mark.parametrize(
    ("python", "needed"),
    [("3.10", ["3.10"]), ("3.15t", ["3.15t"]), ("3.16", ["3.16"]), ("3.9", PYTHONS), ("3.13t", PYTHONS)],
)
def test_which_pythons_an_image_needs(python, needed):
    assert pythons_for(python) == needed


def test_a_free_threaded_python(bundle, project):
    python = conda("python-freethreading=3.14") / "bin/python3"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([python, "-I", "-S", "-c", _FILE_SERVER], **pipes) as server:
        assert ContainerTree("image", server).python_version == "3.14t"

    venv = project.folder / "venv"
    run(python, "-m", "venv", "--without-pip", venv)
    site = venv / "lib/python3.14t/site-packages"
    write_files(site, {"pkg/__init__.py": "", "pkg/mod.py": "VALUE = dict(a=1)\n"})
    project.spec(patch("- set_argument: {call: dict, name: b, to: 2}"))
    apply = [bundle / "imagepatch", "apply", project.spec_path, "--state", project.state]
    variables = {"PATH": str(venv / "bin"), "IMAGEPATCH_PYTHON": "python3"}
    assert run(*apply, env=variables).stderr == ""
    assert run(venv / "bin/python", "-c", "from pkg.mod import VALUE; print(VALUE['b'])").stdout == "2\n"

    suffix = run(python, "-c", "import sysconfig; print(sysconfig.get_config_var('EXT_SUFFIX'))").stdout.strip()
    write_files(site, {f"pkg/mod{suffix}": ""})
    assert "only the compiled" in run(*apply, env=variables, code=1).stdout
