"""What the steps `install` and `uninstall` plan, in a real venv."""

import hashlib
import os
import shutil
import sys

import pytest
from support.project import patch, run, states, write_files
from support.wheels import FIX, NEW, OLD, UPGRADE, Installation, step

import imagepatch

SAME = patch("- set_value: {name: RETRIES, to: 3}", id="same", target="module: pkg.same")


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


def test_a_package_does_not_go_back_while_another_patch_needs_it(project, venv):
    venv.wheel("app", "1.0", {}, metadata="Requires-Dist: pkg>=2")
    app = step("install: {wheel: app-1.0-py3-none-any.whl}", id="app")
    project.spec(UPGRADE, app)
    assert project.apply().ok
    (refused,) = project.revert("new").patches
    assert (refused.found, refused.hint) == ("that app 1.0 needs pkg>=2, and 1.0 would be installed", "revert app too")
    project.spec(app)
    assert "needs pkg>=2" in project.apply(prune=True).leftovers[0].message
    assert (venv.site / "pkg-2.0.dist-info").exists()
    result = project.revert()
    assert result.ok and not result.notes


def test_revert_names_a_requirement_that_no_patch_has_brought(project, venv):
    venv.add(venv.wheel("app", "1.0", {}, metadata="Requires-Dist: pkg>=2"))
    project.spec(UPGRADE)
    assert project.apply().ok
    result = project.revert()
    assert result.ok and "app 1.0 needs pkg>=2, and 1.0 would be installed" in result.notes[0]


def test_pips_own_names_for_commands_and_headers(project, venv):
    commands = "[console_scripts]\npip = a:b\npip3 = a:b\npip3.7 = a:b\n"
    wheel = venv.wheel("My_Pip", "1.0", {"@info/entry_points.txt": commands, "@data/headers/a.h": ""})
    project.spec(step(f"install: {{wheel: {wheel.name}}}"))
    assert project.apply().ok
    assert {path.name for path in venv.folder.glob("bin/pip*")} == {"pip", "pip3", f"pip3.{sys.version_info.minor}"}
    assert [path.parent.name for path in venv.folder.rglob("a.h")] == ["my-pip"]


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
