"""Patches of other specs, and patches that were renamed, in the same files."""

import json

import pytest
from support.project import contents, patch, states, write_files

import imagepatch

FUNCTION = "def f(log):\n    return log\n"


def apply(project, name, *patches):
    write_files(project.folder, {name: "version: 1\npatches:\n" + "".join(patches)})
    return imagepatch.apply(imagepatch.load(project.folder / name), project.target)


def verify(project, name):
    (result,) = imagepatch.verify(imagepatch.load(project.folder / name), project.target).patches
    return result


def text(old, new, id):
    return patch(f"- text: {{find: '{old}', with: '{new}'}}", id)


def append(number, id, at="start"):
    return patch(f"- insert: {{in: f, at: {at}, code: log.append({number})}}", id)


def accepting(entry, code):
    return entry.replace("    steps:", f"    accept: [{code}]\n    steps:")


def value(name, to, id="shared"):
    return patch(f"- set_value: {{name: {name}, to: {to}}}", id)


@pytest.mark.parametrize(("back", "state"), [("A = 1", "drifted"), ("A = 2", "drifted"), ("# gone", "drifted")])
def test_a_patch_that_another_spec_has_undone_is_not_present(project, back, state):
    project.source("A = 1\n")
    apply(project, "ours.yaml", text("A = 1", "A = 5", "ours"))
    theirs = text("A = 5", back, "theirs")
    (result,) = apply(project, "theirs.yaml", theirs).patches
    assert result.code == "cancels-patch" and "it undoes ours" in result.found
    assert apply(project, "theirs.yaml", accepting(theirs, "cancels-patch")).ok
    assert verify(project, "ours.yaml").state == state


def test_a_patch_that_another_spec_has_commented_out_is_not_present(project):
    project.source(FUNCTION)
    apply(project, "ours.yaml", append(1, "ours"))
    assert apply(
        project, "theirs.yaml", accepting(text("log.append(1)", "# log.append(1)", "theirs"), "cancels-patch")
    ).ok
    assert verify(project, "ours.yaml").state == "pending"


def test_a_patch_that_another_spec_has_built_on_is_present(project):
    project.source("print(1)\n")
    apply(project, "ours.yaml", patch("- replace: {find: print(1), with: repr(1)}", "ours"))
    apply(project, "theirs.yaml", patch("- replace: {find: repr(1), with: 'repr(1, 2)'}", "theirs"))
    result = verify(project, "ours.yaml")
    assert (result.state, result.warnings) == ("present", ())


def test_an_insert_that_another_spec_has_pushed_away_is_present(project):
    project.source(FUNCTION)
    apply(project, "ours.yaml", append(1, "ours"))
    apply(project, "theirs.yaml", *(append(number, f"theirs{number}") for number in range(2, 9)))
    result = verify(project, "ours.yaml")
    assert (result.state, result.warnings) == ("present", ())


@pytest.mark.parametrize("theirs", ["theirs.yaml", "team/ours.yaml"])
def test_two_specs_with_one_id_leave_each_other_in(project, theirs):
    project.source("A = 1\nB = 1\n")
    apply(project, theirs, value("A", 5))
    assert "has the same id" in apply(project, "ours.yaml", value("B", 5)).patches[0].warnings[0]
    assert verify(project, theirs).state == "present"
    apply(project, "ours.yaml", value("B", 6))
    assert project.module.read_text() == "A = 5\nB = 6\n"
    assert project.revert("shared").ok and project.module.read_text() == "A = 1\nB = 1\n"


@pytest.mark.parametrize("moved", ["elsewhere/ours.yaml", "renamed.yaml"])
@pytest.mark.parametrize("is_copy", [True, False])
def test_a_spec_that_has_moved_still_replaces_its_patch(project, moved, is_copy):
    project.source(FUNCTION)
    apply(project, "ours.yaml", append(1, "ours"))
    if not is_copy:
        (project.folder / "ours.yaml").unlink()
    (result,) = apply(project, moved, append(2, "ours")).patches
    if is_copy and moved == "renamed.yaml":  # nothing tells it from another team's spec
        assert result.code == "earlier-version"
    else:
        assert project.python("from pkg import mod; print(mod.f([]))") == "[2]"


def test_a_renamed_patch_is_known_by_its_new_id(project):
    project.source(FUNCTION)
    apply(project, "ours.yaml", append(1, "old"))
    assert states(apply(project, "ours.yaml", append(1, "new"))) == ["present"]
    assert states(apply(project, "ours.yaml", append(2, "new", at="end"))) == ["applied"]
    assert project.python("from pkg import mod; print(mod.f([]))") == "[2]"
    assert project.revert("new").ok and project.module.read_text() == FUNCTION


def test_a_renamed_patch_beneath_a_strangers_stays_where_it_is(project):
    project.source(FUNCTION)
    apply(project, "ours.yaml", append(1, "old"))
    apply(project, "theirs.yaml", text("append(1)", "append(1 + 1)", "theirs"))
    assert states(apply(project, "ours.yaml", append(1, "new"))) == ["present"]
    (history,) = json.loads((project.state / "record.json").read_text())["files"].values()
    assert [stage["patch"] for stage in history["layers"]] == ["new", "theirs"]


def test_a_renamed_delete_renames_its_comment(project):
    project.source("print(1)\n")
    for id in ("old", "new"):
        assert apply(project, "ours.yaml", patch("- delete: {find: print(1)}", id)).ok
    assert project.module.read_text() == "# imagepatch: removed by new\n"


def test_a_patch_that_is_renamed_and_edited_at_once_does_not_run_twice(project):
    project.source(FUNCTION)
    apply(project, "ours.yaml", append(1, "old"))
    before = contents(project.tree)
    (result,) = apply(project, "ours.yaml", append(2, "new")).patches
    assert result.state == "drifted" and "revert old" in result.hint
    assert contents(project.tree) == before


def test_a_dropped_patch_in_the_same_file_is_named(project):
    project.source("A = 1\nB = 1\n")
    apply(project, "ours.yaml", value("A", 5, "old"))
    assert "old is no longer in the spec" in apply(project, "ours.yaml", value("B", 5, "new")).patches[0].warnings[0]


@pytest.mark.parametrize(
    ("first", "second", "is_cancelled"),
    [
        ("set_value: {name: A, at_least: 900}", "set_value: {name: A, to: 7}", True),
        ("set_value: {name: A, from: 30, to: 900}", "text: {find: '900', with: '7'}", True),
        ("text: {find: A = 30, with: A = 5}", "text: {find: A = 5, with: A = 30}", True),
        ("insert: {at: end, code: print(A)}", "delete: {find: print(A)}", True),
        ("set_value: {name: A, at_least: 900}", "set_value: {name: A, to: 1000}", False),
        ("set_value: {name: A, to: 900}", "set_value: {name: A, from: 900, to: 7}", False),
        ("set_value: {name: A, to: 900}", "replace: {find: '900', with: 'max(900, 1)'}", False),
        ("insert: {at: end, code: print(A)}", "replace: {find: print(A), with: 'print(A, 2)'}", False),
    ],
)
def test_a_patch_that_a_later_one_cancels_is_drift(project, first, second, is_cancelled):
    project.source("A = 30\n")
    first, second = patch(f"- {first}", "first"), patch(f"- {second}", "second")
    project.spec(first, second)
    assert [each.code for each in project.apply().patches] == ["", "cancels-patch" if is_cancelled else ""]
    if is_cancelled:
        project.spec(first, accepting(second, "cancels-patch"))
        assert project.apply().ok
    assert project.verify().ok


def test_from_builds_on_another_specs_value_and_excuses_only_its_own_step(project):
    project.source("A = 30\nB = 1\n")
    assert apply(project, "ours.yaml", value("A", 600, "a"), value("B", 2, "b")).ok
    raising = "- set_value: {name: A, from: 600, to: 900}"
    (result,) = apply(project, "theirs.yaml", patch(raising + "\n- set_value: {name: B, to: 3}", "more")).patches
    assert result.code == "cancels-patch" and "undoes b of" in result.found
    assert apply(project, "theirs.yaml", patch(raising, "more")).ok
    assert states(imagepatch.verify(imagepatch.load(project.folder / "ours.yaml"), project.target)) == ["present"] * 2
