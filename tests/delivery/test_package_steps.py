"""How `install` and `uninstall` reach a target: failed and killed writes, memory, images, and the other commands."""

import os
import sys
import tracemalloc
import zipfile

import pytest
from support.oci import PYTHON, Layout
from support.project import cli, run, states
from support.wheels import FIX, NEW, UPGRADE, Installation, make_wheel, step

import imagepatch


def test_a_failed_write_puts_the_old_version_back(project, venv, monkeypatch):
    def unlink(path):
        if str(path).endswith("pkg/gone/__init__.py"):
            raise PermissionError(13, "Permission denied", path)
        real_unlink(path)

    project.spec(UPGRADE)
    before, real_unlink = venv.snapshot(), os.unlink
    monkeypatch.setattr(os, "unlink", unlink)
    with pytest.raises(imagepatch.MachineError):
        project.apply()
    assert venv.snapshot() == before


@pytest.mark.parametrize(
    ("call", "ending"),
    [("chmod", ".imagepatch-tmp"), ("replace", "/METADATA"), ("unlink", "gone/__init__.py"), ("rmdir", "gone")],
)
def test_the_next_run_finishes_one_that_was_killed(project, venv, call, ending):
    project.spec(UPGRADE, FIX)
    before = venv.snapshot()
    code = f"""import os, imagepatch
real = os.{call}
def dying(*arguments):
    if any("site-packages" in str(each) and str(each).endswith({ending!r}) for each in arguments):
        os._exit(9)
    real(*arguments)
os.{call} = dying
imagepatch.apply(imagepatch.load(), imagepatch.Target(pythons=[{str(venv.python)!r}], state="state"))"""
    run(sys.executable, "-c", code, code=9, cwd=project.folder)
    assert project.apply().ok and set(states(project.verify())) == {"present"}
    assert sorted(os.listdir(venv.site)) == ["beside.py", "pkg", "pkg-2.0.dist-info"]
    assert not (venv.site / "pkg/gone").exists() and venv.untrue_rows() == ""
    assert project.revert().ok and venv.snapshot() == before


def test_the_other_commands_skip_it_or_refuse(project, venv):
    project.spec(UPGRADE, FIX)
    flags, here = ["--python", venv.python, "--state", "state"], {"cwd": project.folder}
    checked = cli("check", "--wheel", venv.new, **here).stdout
    assert "only code" in checked
    command = ["run", "--state", "state", "--", venv.python, "-c", "from pkg import mod; print(mod.TIMEOUT)"]
    here["env"] = {**os.environ, "XDG_CACHE_HOME": str(project.folder / "cache")}
    assert "apply --only new" in cli(*command, code=2, **here).stderr
    assert "installs or removes a package" in cli("test", *flags, code=2, **here).stderr
    shown = cli("apply", "--dry-run", *flags, **here).stdout
    assert "+TIMEOUT = 600" in shown and "0 bytes -> 17 bytes" in shown
    cli("apply", "--only", "new", *flags, **here)
    assert cli(*command, **here).stdout == "600\n"
    assert project.apply().ok
    diff = cli("status", "--diff", *flags, **here).stdout
    assert "the package pkg is installed or removed whole" in diff and "-TIMEOUT = 30\n+TIMEOUT = 600" in diff


def test_memory_does_not_grow_with_the_wheel(project):
    def files(version):
        return {
            "pkg/large.so": bytes([version]) * (28 << 20),
            **{f"pkg/{n}.bin": bytes([version, n]) * 400_000 for n in range(36)},
        }

    venv = Installation(project)
    venv.add(venv.wheel("pkg", "1.0", files(1)))
    venv.wheel("pkg", "2.0", files(2))
    project.spec(UPGRADE)
    assert not project.verify().ok  # so that imports don't count
    tracemalloc.start()
    try:
        assert project.apply().ok and project.verify().ok and project.revert().ok
        assert tracemalloc.get_traced_memory()[1] < 28 << 20  # reading an empty file reserves 16 MiB
    finally:
        tracemalloc.stop()
    assert venv.untrue_rows() == ""


def test_an_image_gets_the_wheel_for_its_own_python_and_processor(project, index):
    site = "usr/lib/python3.11/site-packages"
    for tag in (
        "cp311-cp311-manylinux2014_aarch64",
        "cp311-cp311-manylinux2014_x86_64",
        "cp312-cp312-manylinux2014_aarch64",
    ):
        make_wheel(project.folder, "pkg", "2.0", {**NEW, "pkg/fast.so": b"\0" * 20 + tag.encode()}, tag=tag)
    with zipfile.ZipFile(make_wheel(project.folder, "pkg", "1.0", {"pkg/gone/old.so": b"\0" * 99})) as old:
        layer = {f"{site}/{name}": old.read(name) for name in old.namelist()}
    layout = Layout(project.folder / "layout")
    layout.image({**PYTHON, **layer}, architecture="arm64")
    project.spec(step("install: {package: pkg==2.0}"), FIX)
    refused = cli("mounts", "--image", layout.address(), "--output", "out", code=2, cwd=project.folder)
    assert "mounts can't" in refused.stderr
    cli("build", "--from", layout.address(), "--tag", layout.address("new"), cwd=project.folder)
    root = layout.unpacked("new")
    assert (root / site / "pkg/fast.so").read_bytes().endswith(b"cp311-cp311-manylinux2014_aarch64")
    assert (root / "usr/bin/tool").read_text().startswith("#!/usr/bin/python3\n")
    assert sorted(os.listdir(root / site)) == ["beside.py", "pkg", "pkg-2.0.dist-info"]
    cli("revert", "--root", root)
    assert os.listdir(root / site / "pkg") == ["gone"] and (root / site / "pkg/gone/old.so").read_bytes() == b"\0" * 99


def test_a_dockerfiles_step_downloads_its_wheel_and_leaves_no_cache(project, venv, index):
    project.spec(step("install: {package: pkg==2.0}"))
    assert '"--in-build", "--then-verify"' in cli("dockerfile", cwd=project.folder).stdout
    cli("apply", "--in-build", "--then-verify", "--python", venv.python, "--state", "state", cwd=project.folder)
    assert venv.prints("from pkg import mod; print(mod.VERSION)") == "2"
    assert not (project.folder / "cache").exists()
