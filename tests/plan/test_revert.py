"""Changing a spec after it was applied, and revert."""

import pytest
from support.project import contents, patch, stamps, states

import imagepatch

SOURCE = "def f(x):\n    wait(timeout=30, tries=1)\n"


def timeout(value):
    return patch(f"- set_argument: {{call: wait, name: timeout, from: 30, to: {value}}}", "timeout")


TRIES = patch("- set_argument: {call: wait, name: tries, from: 1, to: 5}", "tries")


def guard(test):
    return patch(f'- insert: {{in: f, at: start, code: "if {test}: return"}}', "guard")


@pytest.fixture(autouse=True)
def applied(project):
    project.source(SOURCE)
    project.spec(timeout(600), guard("x"), TRIES)
    assert project.apply().ok


def test_a_changed_spec_starts_again_from_the_original(project):
    project.spec(timeout(900), guard("not x"), TRIES)
    assert "spec has changed" in project.verify().patches[0].message
    assert states(project.apply()) == ["applied", "applied", "present"]
    assert project.module.read_text() == "def f(x):\n    if not x: return\n    wait(timeout=900, tries=5)\n"
    assert project.revert().ok
    assert project.module.read_text() == SOURCE
    assert not project.state.exists()


def test_patches_of_other_specs_stay(project):
    project.spec(timeout(900))
    project.apply()
    assert project.module.read_text() == "def f(x):\n    if x: return\n    wait(timeout=900, tries=5)\n"


def test_a_change_that_only_warns_leaves_the_old_version(project):
    before = stamps(project.folder / "tree")
    project.spec(timeout("undefined"), guard("x"), TRIES)
    assert states(project.apply(after_overlay=True)) == ["drifted", "present", "present"]
    assert stamps(project.folder / "tree") == before


def test_a_patch_that_moves_to_another_module_leaves_the_first(project):
    project.write({"pkg/other.py": SOURCE})
    project.spec(timeout(600).replace("pkg.mod", "pkg.other"))
    project.apply()
    assert "timeout=30" in project.module.read_text() and "timeout=600" in (project.tree / "pkg/other.py").read_text()


@pytest.mark.parametrize(
    "order", [("timeout", "guard", "tries"), ("guard", "tries", "timeout"), ("tries", "timeout", "guard")]
)
def test_revert_one_at_a_time(project, order):
    undo = {"timeout": ("600", "30"), "tries": ("=5", "=1"), "guard": ("    if x: return\n", "")}
    for id in order:
        wanted = project.module.read_text().replace(*undo[id])
        assert states(project.revert(id)) == ["reverted"]
        assert project.module.read_text() == wanted
    assert wanted == SOURCE


def test_revert_never_puts_old_code_over_an_overlay(project):
    project.source("# theirs\n" + SOURCE)
    assert "has changed since" in project.cli("revert", code=1).stdout
    assert set(states(project.revert(keep_changed=True))) == {"skipped"}
    assert project.module.read_text() == "# theirs\n" + SOURCE
    assert not project.state.exists()


def test_after_an_overlay_the_original_is_the_overlay(project):
    project.source("# theirs\n" + SOURCE)
    project.apply()
    project.revert()
    assert project.module.read_text() == "# theirs\n" + SOURCE


@pytest.mark.parametrize(
    ("lower", "upper"),
    [
        ("- add_import: {code: import os}", "- insert: {at: end, code: os.getpid()}"),
        ("- insert: {at: end, code: print(1)}", "- replace: {find: print(1), with: print(2)}"),
    ],
)
def test_revert_refuses_what_a_later_patch_needs(project, lower, upper):
    project.spec(patch(lower, "lower"), patch(upper, "upper"))
    project.apply()
    before = contents(project.tree)
    assert "upper" in project.revert("lower").patches[0].hint
    assert contents(project.tree) == before
    assert project.revert("lower", "upper").ok


def test_an_unknown_id_is_bad_usage(project):
    with pytest.raises(imagepatch.UsageError, match="did you mean `guard`"):
        project.revert("gaurd")


def test_a_changed_spec_on_a_changed_file_replaces_the_earlier_version(project):
    project.source(project.module.read_text() + "# by hand\n")
    project.spec(guard("not x"))
    assert project.apply().ok
    text = project.module.read_text()
    assert text.count("    if ") == 1 and "not x" in text and text.endswith("# by hand\n")
