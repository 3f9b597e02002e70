"""What a write keeps: modes, owners, linked originals, and no stale bytecode."""

import os
import py_compile

import pytest
from support.project import cli_json, patch, write_files

SOURCE = "def wait(timeout): return timeout\nVALUE = wait(timeout=30)\n"


@pytest.fixture(autouse=True)
def spec(project):
    project.source(SOURCE)
    project.spec(patch("- set_argument: {call: wait, name: timeout, to: 60}"))


@pytest.mark.root
def test_mode_and_owner_stay(project):
    os.chown(project.module, 1234, 4321)
    project.module.chmod(0o750)
    project.apply()
    status = project.module.stat()
    assert (status.st_uid, status.st_gid, status.st_mode & 0o7777) == (1234, 4321, 0o750)


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_linked_file_becomes_a_private_copy(project, link):
    cached = project.module.rename(project.folder / "cached.py")
    link(cached, project.module)
    project.apply()
    assert cached.read_text() == SOURCE
    assert "60" in project.module.read_text() and not project.module.is_symlink()


def test_a_linked_package_becomes_a_private_one(project):
    project.write({"pkg/other.py": "X = 1\n"})
    cached = (project.tree / "pkg").rename(project.folder / "cache")
    (project.tree / "pkg").symlink_to("../cache")
    project.apply()
    assert (cached / "mod.py").read_text() == SOURCE
    assert project.python("from pkg import mod, other; print(mod.VALUE, other.X)") == "60 1"
    assert project.verify().ok


@pytest.mark.parametrize("mode", list(py_compile.PycInvalidationMode))
def test_stale_bytecode_is_not_used(project, mode):
    py_compile.compile(project.module, invalidation_mode=mode)
    project.apply()
    assert project.python("from pkg import mod; print(mod.VALUE)") == "60"


def test_bytecode_kept_elsewhere_is_not_used(project):
    elsewhere = {"PYTHONPYCACHEPREFIX": str(project.folder / "cache"), "PYTHONDONTWRITEBYTECODE": ""}
    assert project.python("from pkg import mod; print(mod.VALUE)", **elsewhere) == "30"
    project.apply()
    assert project.python("from pkg import mod; print(mod.VALUE)", **elsewhere) == "60"


@pytest.mark.parametrize("destination", ["{outside}", "../../../../../../../../..{outside}"])
def test_links_never_lead_out_of_the_root(project, destination):
    root, outside = project.folder / "root", project.tree / "pkg"
    site = root / "usr/lib/python3.11/site-packages"
    write_files(root, {f"{str(outside)[1:]}/mod.py": SOURCE})
    site.mkdir(parents=True)
    (site / "pkg").symlink_to(destination.format(outside=outside))
    (root / "var").symlink_to(project.folder / "host-var")
    assert cli_json("apply", project.spec_path, "--root", root)["patches"][0]["state"] == "applied"
    assert project.module.read_text() == SOURCE
    assert "60" in (site / "pkg/mod.py").read_text()
    assert not (project.folder / "host-var").exists()
