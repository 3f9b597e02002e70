"""one_of."""

import pytest
from support.project import contents, patch, states

import imagepatch


def one_of(*alternatives):
    return "- one_of:\n" + "".join(f"    - [{alternative}]\n" for alternative in alternatives)


A, B, C = (f"set_value: {{name: {name}, from: 1, to: 2}}" for name in "ABC")


@pytest.mark.parametrize(
    ("steps", "before", "after"),
    [
        (one_of(A, B), "A = 1\nB = 1\n", "A = 2\nB = 1\n"),
        (one_of(f"{A}, {C}", B), "A = 1\nB = 1\n", "A = 1\nB = 2\n"),
        (one_of(f"{A}, one_of: [[{C}], [{B}]]", C), "A = 1\nB = 1\n", "A = 2\nB = 2\n"),
        (one_of(C, A) + one_of(C, B), "A = 1\nB = 1\n", "A = 2\nB = 2\n"),
        (
            one_of("insert: {at: end, code: print(B)}", "insert: {at: end, code: print(A)}"),
            "A = 1\n",
            "A = 1\nprint(A)\n",
        ),
        (
            one_of("insert: {at: end, code: print(os)}", A) + "- add_import: {code: import os}",
            "A = 1\n",
            "import os\nA = 1\nprint(os)\n",
        ),
        (one_of(f"add_import: {{code: import os}}, {B}", A), "A = 1\n", "A = 2\n"),
        (one_of("replace: {find: abs($X), with: $X}", A), "A = 1\n", "A = 2\n"),
        (one_of(A, "set_value: {name: A, from: 0, to: 1}"), "A = 1\n", "A = 2\n"),
        (one_of(C, A) + "- set_value: {name: A, from: 2, to: 3}", "A = 1\n", "A = 3\n"),
    ],
)
def test_the_first_that_applies_as_a_whole_is_used_once(project, steps, before, after):
    assert project.edit(before, steps) == after


def test_one_that_is_present_comes_before_a_later_one_that_applies(project):
    assert project.outcome("A = 2\nB = 1\n", one_of(A, B)).state == "present"


def test_one_that_needs_what_the_package_lacks_is_passed_over(project):
    project.write({"pkg/old.py": "X = 1\n"})
    steps = one_of("add_import: {code: from pkg.new import X}", "add_import: {code: from pkg.old import X}")
    assert project.edit("", steps) == "from pkg.old import X\n"


def test_the_drift_shows_each(project):
    result = project.outcome("A = 5\n", one_of(A, B, "insert: {at: end, code: print(C)}"))
    assert result.state == "drifted"
    assert all(words in result.message for words in ("A=5", " B", "`C` is not defined"))
    assert len(result.other_conflicts) == 2


def test_an_overlay_of_one_of_its_files_is_noticed(project):
    other = "set_value: {module: pkg.other, name: C, to: 2}"
    project.write({"pkg/mod.py": "B = 1\n", "pkg/other.py": "C = 1\n"})
    project.spec(patch(one_of(A, f"{B}, {other}")))
    project.apply()
    patched = contents(project.tree)
    project.write({"pkg/other.py": "C = 1\n"})
    assert states(project.verify()) == ["pending"]
    assert states(project.apply()) == ["applied"] and contents(project.tree) == patched


def test_regrouping_the_steps_is_an_edit_of_the_patch(project):
    project.source("A = 1\nB = 1\n")
    project.spec(patch(f"- {A}\n- {B}"))
    project.apply()
    project.spec(patch(one_of(A, B)))
    assert states(project.apply()) == ["applied"] and project.module.read_text() == "A = 2\nB = 1\n"


@pytest.mark.parametrize(
    ("steps", "said"),
    [
        ("- one_of: []", "no alternatives"),
        (f"- one_of: [[{A}], []]", "no steps"),
        (f"- one_of: [{A}]", "a list of steps"),
        (f"- one_of: {{{A}}}", "must be a list"),
        (one_of("env: {set: {A: b}}"), "can't hold `env`"),
        (f"- one_of: [[{A}]]\n  module: a", "stands beside `one_of`"),
    ],
)
def test_bad_steps(project, steps, said):
    project.spec(patch(steps))
    with pytest.raises(imagepatch.UsageError, match=said):
        project.load()


def test_one_whose_result_an_earlier_one_would_change_on_the_next_run_is_drift(project):
    assert "applied again" in project.drift("B = 1\n", one_of(A, "insert: {at: end, code: A = 1}"))
