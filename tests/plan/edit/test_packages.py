"""The steps `install` and `uninstall`, in a real venv."""

import hashlib
import os
import shutil
import sys
import tracemalloc
import zipfile

import pytest
from support.oci import PYTHON, Layout
from support.project import cli, patch, run, states, write_files
from support.wheels import Installation, make_wheel, step

import imagepatch

OLD = {
    "pkg/__init__.py": "",
    "pkg/mod.py": "VERSION = 1\nTIMEOUT = 5\n",
    "pkg/same.py": "RETRIES = 1\n",
    "pkg/gone/__init__.py": "",
    "@info/entry_points.txt": "[console_scripts]\nold-tool = pkg.mod:main\n",
    "@data/data/share/pkg/old.txt": "old",
}
NEW = {
    "pkg/__init__.py": "",
    "pkg/mod.py": "VERSION = 2\nTIMEOUT = 30\ndef main():\n    print(TIMEOUT)\n",
    "pkg/same.py": "RETRIES = 1\n",
    "pkg/fresh/faulty.py": "print(undefined)\n",
    "pkg/fresh/python2.py": "print 'x'\n",
    "@info/entry_points.txt": "[console_scripts]\ntool = pkg.mod:main\n",
    "@data/scripts/script": "#!python\nprint('script')\n",
    "@data/headers/pkg.h": "",
    "@data/data/share/new/a,b.txt": "new",
    "@data/platlib/beside.py": "",
}
UPGRADE = step("install: {wheel: pkg-2.0-py3-none-any.whl}")
FIX = patch("- set_value: {name: TIMEOUT, to: 600}", id="fix")
SAME = patch("- set_value: {name: RETRIES, to: 3}", id="same", target="module: pkg.same")


@pytest.fixture
def venv(project):
    venv = Installation(project)
    venv.add(venv.wheel("pkg", "1.0", OLD))
    venv.new = venv.wheel("pkg", "2.0", NEW)
    return venv


@pytest.fixture
def index(project, monkeypatch):
    """The project's folder stands for the package index."""
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(project.folder))
    monkeypatch.setenv("XDG_CACHE_HOME", str(project.folder / "cache"))


def test_it_leaves_what_pip_leaves(project, venv):
    def listed():
        rows = (venv.site / "pkg-2.0.dist-info/RECORD").read_text().splitlines()
        return sorted(row.rsplit(",", 2)[0] for row in rows)

    venv.prints("import pkg.gone, pkg.mod")
    project.spec(UPGRADE)
    assert project.apply().ok
    ours, our_rows = venv.snapshot(), listed()
    assert not (venv.site / "pkg/gone").exists() and venv.untrue_rows() == ""
    assert run(venv.folder / "bin/tool").stdout + run(venv.folder / "bin/script").stdout == "30\nscript\n"
    assert project.revert().ok
    pip = [sys.executable, "-m", "pip", "--python", venv.python, "install", "--no-index", "--no-compile"]
    run(*pip, venv.new, preexec_fn=lambda: os.umask(0o022))
    pips = venv.snapshot()
    assert ours.keys() == pips.keys() and our_rows == listed()
    differing = {path.rpartition("/")[2] for path in ours if ours[path] != pips[path]}
    assert differing <= {"INSTALLER", "RECORD", "direct_url.json", "tool"}
    assert states(project.verify()) == ["present"]


@pytest.mark.parametrize("order", [(UPGRADE, FIX, SAME), (FIX, SAME, UPGRADE)])
def test_other_patches_edit_the_new_version_and_only_their_edits_are_judged(project, venv, order):
    def check():
        assert venv.prints("from pkg import mod, same; print(mod.VERSION, mod.TIMEOUT, same.RETRIES)") == "2 600 3"
        assert venv.untrue_rows() == ""

    project.spec(*order)
    venv.settles(check)


def test_a_harmful_edit_to_the_new_version_is_blamed_on_its_own_patch(project, venv):
    project.spec(UPGRADE, patch("- set_value: {name: TIMEOUT, to: LIMIT}", id="fix"))
    assert (venv.drift().id, venv.drift().code) == ("fix", "undefined-name")


def test_a_patch_installs_and_edits_whole_or_not_at_all(project, venv):
    steps = "- install: {wheel: pkg-2.0-py3-none-any.whl}\n- set_value: {name: TIMEOUT, from: %d, to: 600}"
    project.spec(patch(steps % 30, extra="requires: pkg<2"))
    venv.settles(lambda: run(venv.python, "-c", "from pkg import mod; assert mod.TIMEOUT == 600"))
    project.spec(patch(steps % 7, extra="on_drift: warn"))
    before = venv.snapshot()
    assert states(project.apply()) == ["drifted"] and venv.snapshot() == before


def test_a_file_that_the_new_version_brings_can_be_removed(project, venv):
    project.spec(UPGRADE, step("remove_file: {file: pkg/fresh/faulty.py}", id="less"))
    venv.settles(lambda: run("test", "!", "-e", venv.site / "pkg/fresh/faulty.py"))


def test_conditions_see_the_new_version(project, venv):
    for_old = patch("- set_value: {name: VERSION, to: 0}", id="old", extra="requires: pkg<2")
    for_new = patch("- set_value: {name: TIMEOUT, to: 600}", id="fix", extra="requires: pkg>=2")
    project.spec(UPGRADE, for_old, for_new)
    assert states(project.apply()) == ["applied", "skipped", "applied"]


def test_an_upgrade_beneath_applied_patches_and_then_another(project, venv):
    before = venv.snapshot()
    project.spec(FIX, SAME, patch("- set_value: {name: VERSION, to: 0}", id="dropped"))
    assert project.apply().ok
    venv.wheel("pkg", "3.0", {**OLD, "pkg/mod.py": "VERSION = 3\nTIMEOUT = 1\n"})
    for version in ("2", "3"):
        project.spec(UPGRADE.replace("2.0", f"{version}.0"), FIX, SAME)
        result = project.apply(strict=True)
        assert result.ok, result.patches
        assert not result.leftovers and set(states(project.verify())) == {"present"}
        assert (
            venv.prints("from pkg import mod, same; print(mod.VERSION, mod.TIMEOUT, same.RETRIES)")
            == f"{version} 600 3"
        )
        assert venv.untrue_rows() == "" and len(list(venv.site.glob("*.dist-info"))) == 1
    assert not (venv.site / "pkg/fresh").exists()
    assert project.revert("fix").ok and venv.untrue_rows() == ""
    assert project.revert().ok and venv.snapshot() == before


def test_another_specs_patch_is_not_undone_unasked(project, venv):
    project.spec(FIX)
    assert imagepatch.apply(imagepatch.load(project.spec_path.rename(project.folder / "other.yaml")), project.target).ok
    project.spec(UPGRADE)
    assert venv.drift().code == "cancels-patch"


@pytest.mark.parametrize("how", ["revert", "prune"])
def test_the_install_alone_can_go(project, venv, how):
    project.spec(UPGRADE, SAME)
    assert project.apply().ok
    project.spec(SAME)
    assert (project.revert("new") if how == "revert" else project.apply(prune=True)).ok
    assert venv.prints("from pkg import mod, same; print(mod.VERSION, same.RETRIES)") == "1 3"
    assert venv.untrue_rows() == "" and not (venv.site / "pkg-2.0.dist-info").exists()


def test_a_changed_file_is_put_right_but_not_after_an_overlay(project, venv):
    project.spec(UPGRADE)
    assert project.apply().ok
    write_files(venv.site, {"pkg/mod.py": "VERSION = 'mine'\n"})
    assert not project.verify().ok
    (overlaid,) = project.apply(after_overlay=True).patches
    assert "an overlay has replaced" in overlaid.warnings[0] and "mine" in (venv.site / "pkg/mod.py").read_text()
    assert states(project.apply()) == ["applied"] and venv.untrue_rows() == ""


def test_the_code_alone_shows_an_install(project, venv):
    project.spec(UPGRADE, FIX)
    assert project.apply().ok
    shutil.rmtree(project.state)
    assert states(project.verify()) == ["present", "present"]


@pytest.mark.parametrize("mode", ["symlink", "hardlink"])
def test_uvs_cache_is_never_written_through(project, mode):
    venv = Installation(project)
    venv.add(venv.wheel("pkg", "1.0", OLD), flags=[f"--link-mode={mode}"])
    venv.wheel("pkg", "2.0", NEW)
    project.spec(UPGRADE, FIX)

    def check():
        assert {path.read_text() for path in (project.folder / "uv").rglob("pkg/mod.py")} == {OLD["pkg/mod.py"]}

    venv.settles(check)


def test_uninstall_keeps_what_another_package_owns_too(project, venv):
    venv.add(venv.wheel("other", "1.0", {"pkg/same.py": OLD["pkg/same.py"]}))
    venv.prints("import pkg.gone, pkg.mod")
    project.spec(step("uninstall: {package: PKG}"))

    def check():
        assert sorted(path.name for path in venv.site.glob("pkg*/*") if path.name != "__pycache__") == ["same.py"]
        assert not (venv.folder / "bin/old-tool").exists() and not (venv.folder / "share/pkg").exists()

    venv.settles(check)


def test_an_uninstalled_package_is_gone_for_python_and_for_later_patches(project, venv):
    write_files(venv.site, {"pkg/__pycache__/orphan.cpython-39.pyc": ""})
    project.spec(step("uninstall: {package: pkg}"), patch("- set_value: {name: A, to: 1}", extra="optional: true"))
    assert states(project.apply()) == ["applied", "skipped"]
    assert venv.prints("import importlib.util; print(importlib.util.find_spec('pkg'))") == "None"


def test_a_mistyped_name_is_drift(project, venv):
    project.spec(step("uninstall: {package: pgk}"))
    assert (venv.drift().code, venv.drift().hint) == ("unproven", "did you mean `pkg`?")
    project.spec(step("uninstall: {package: pgk}", extra="optional: true"))
    assert states(project.apply()) == ["skipped"]


def test_a_file_of_another_package_is_overwritten_only_if_that_goes(project, venv):
    venv.wheel("fork", "1.0", {"pkg/mod.py": "FORK = 1\n"})
    fork = step("install: {wheel: fork-1.0-py3-none-any.whl}")
    project.spec(fork)
    assert venv.drift().code == "shared-file"
    project.spec(fork, step("uninstall: {package: pkg}", id="old"))
    venv.settles(lambda: run(venv.python, "-c", "from pkg.mod import FORK"))


@pytest.mark.parametrize(
    ("app", "new", "words"),
    [
        ("pkg<2", "", "app 1.0 needs pkg<2, and 2.0 would be installed"),
        ("pkg", "dep>=1", "pkg 2.0 needs dep>=1, which would not be installed"),
        ("pkg[Fast_Path]", "dep; extra == 'fast-path'", "pkg[fast-path] 2.0 needs dep,"),
        ("pkg", "dep; sys_platform == 'linux' and python_version >= '3.8'", "needs dep"),
        ("pkg", "dep; extra == 'fast'", ""),
        ("pkg<2; sys_platform == 'win32'", "dep; python_version < '3.8'", ""),
        ("pkg<1", "", ""),
    ],
)
def test_a_requirement_that_would_newly_be_broken(project, venv, app, new, words):
    venv.add(venv.wheel("app", "1.0", {}, metadata=f"Requires-Dist: {app}"))
    venv.wheel("pkg", "2.0", NEW, metadata=f"Requires-Dist: {new}" if new else "")
    project.spec(UPGRADE)
    if words:
        drift = venv.drift()
        assert words in drift.found and drift.code == "broken-requirement"
        project.spec(step("install: {wheel: pkg-2.0-py3-none-any.whl}", extra=drift.accept))
    assert states(project.apply()) == ["applied"]


def test_requirements_are_judged_on_the_end_result(project, venv):
    venv.add(venv.wheel("app", "1.0", {}, metadata="Requires-Dist: pkg==1.0"))
    venv.wheel("app", "2.0", {}, metadata="Requires-Dist: pkg==2.0")
    project.spec(step("uninstall: {package: pkg}"))
    assert venv.drift().code == "broken-requirement"
    project.spec(UPGRADE, step("install: {wheel: app-2.0-py3-none-any.whl}", id="app"))
    venv.settles()


@pytest.mark.parametrize(
    "options",
    [{"tag": "cp39-cp39-manylinux2014_x86_64"}, {"tag": "py3-none-win32"}, {"metadata": "Requires-Python: <3.9"}],
)
def test_a_wheel_for_another_python_or_platform(project, venv, options):
    project.spec(step(f"install: {{wheel: {venv.wheel('pkg', '2.0', NEW, **options).name}}}"))
    assert venv.drift().code == "wrong-platform"


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"pkg-1.0.dist-info/direct_url.json": '{"dir_info": {"editable": true}}'}, "an editable install"),
        ({"pkg-1.0.dist-info/INSTALLER": "rpm\n"}, "the system's package manager"),
        ({"pkg-0.9.egg-info/PKG-INFO": "Version: 0.9\n"}, "no RECORD"),
        ({"pkg-1.0.dist-info/RECORD": "../../../../imagepatch.yaml,,\n"}, "its RECORD lists"),
        ({"pkg/fresh": ""}, "a file"),
    ],
)
def test_what_cannot_be_replaced(project, venv, files, words):
    for name in files:
        (venv.site / name).unlink(missing_ok=True)
    write_files(venv.site, files)
    project.spec(UPGRADE)
    assert words in venv.drift().found


def test_a_copy_ahead_on_the_path_is_drift(project, venv, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(project.tree))
    project.spec(UPGRADE)
    assert venv.drift().code == "hidden-copy"


def test_two_steps_that_would_undo_each_other(project, venv):
    project.spec(step("uninstall: {package: pkg}", id="old"), UPGRADE)
    assert venv.drift().code == "not-settled"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("install: {package: pkg>=2}", "doesn't name one release"),
        ("install: {wheel: none.whl}", "can't read none.whl"),
        ("install: {wheel: imagepatch.yaml}", "not named as a wheel"),
        (f"install: {{wheel: pkg-2.0-py3-none-any.whl, sha256: {'a' * 64}}}", "which has"),
        ("install: {wheel: cut-1-py3-none-any.whl}", "not a valid wheel"),
        ("install: {wheel: stray-1-py3-none-any.whl}", "has no place"),
        ("install: {wheel: entry-1-py3-none-any.whl}", "entry points"),
        ("one_of: [[uninstall: {package: pkg}]]", "can't hold"),
    ],
)
def test_bad_input(project, venv, text, words):
    (project.folder / "cut-1-py3-none-any.whl").write_bytes(venv.new.read_bytes()[:300])
    venv.wheel("stray", "1", {"../stray.py": ""})
    venv.wheel("entry", "1", {"@info/entry_points.txt": "[console_scripts]\na = b\n"})
    project.spec(step(text))
    with pytest.raises(imagepatch.UsageError, match=words):
        project.apply()


def test_a_release_is_downloaded_once_and_held_to_its_hash(project, venv, index):
    def forget_the_wheel():
        shutil.rmtree(project.folder / "cache")
        venv.new.unlink()

    project.spec(step(f"install: {{package: pkg==2.0, sha256: {'a' * 64}}}"))
    with pytest.raises(imagepatch.UsageError, match="the spec asks for aaa"):
        project.apply()
    project.spec(
        step(f"install: {{package: PKG==2.0, sha256: {hashlib.sha256(venv.new.read_bytes()).hexdigest()}}}"), FIX
    )
    venv.settles(forget_the_wheel)


def test_each_environment_that_has_the_package_gets_the_new_one(project, venv):
    second, without = Installation(project, "second"), Installation(project, "without")
    second.add(project.folder / "pkg-1.0-py3-none-any.whl")
    project.spec(UPGRADE, FIX)
    project.target = imagepatch.Target(pythons=[str(venv.python)], state=project.state)
    assert "second" in project.apply().patches[0].warnings[0]
    project.target = imagepatch.Target(
        pythons=[str(each.python) for each in (venv, second, without)], state=project.state
    )
    assert states(project.apply()) == ["applied", "applied"]
    assert run(second.folder / "bin/tool").stdout == "600\n" and not list(without.site.glob("pkg*"))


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
    assert "installs or removes a package" in cli(*command, code=2, **here).stderr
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
    assert "pip download" in cli("dockerfile", code=2, cwd=project.folder).stderr
    cli("build", "--from", layout.address(), "--tag", layout.address("new"), cwd=project.folder)
    root = layout.unpacked("new")
    assert (root / site / "pkg/fast.so").read_bytes().endswith(b"cp311-cp311-manylinux2014_aarch64")
    assert (root / "usr/bin/tool").read_text().startswith("#!/usr/bin/python3\n")
    assert sorted(os.listdir(root / site)) == ["beside.py", "pkg", "pkg-2.0.dist-info"]
    cli("revert", "--root", root)
    assert os.listdir(root / site / "pkg") == ["gone"] and (root / site / "pkg/gone/old.so").read_bytes() == b"\0" * 99
