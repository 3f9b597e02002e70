"""Steps that follow their code into another function."""

import pytest
from support.project import patch

MOVED = "def f(x):\n    print(x)\n    return g(x)\ndef g(x):\n    x.open()\n    print(x, 1)\n"
STEPS = [
    "replace: {find: x.open(), with: x.open(wait=False)",
    "delete: {find: x.open()",
    "insert: {between: {after: x.open(), before: print($$$_)}, code: x.wait()",
    "wrap: {first: x.open(), with: 'with x: $$$BODY'",
    "add_item: {to: x.open($$$_), code: wait=False",
    "set_argument: {call: x.open, name: wait, to: False",
]


@pytest.mark.parametrize("step", STEPS)
def test_it_follows_with_a_warning(project, step):
    result = project.edit(MOVED, f"- {step}, in: f, follow: true}}")
    assert result.startswith(MOVED.partition("def g")[0])
    assert "is not in f any more" in project.verify().patches[0].warnings[0]


@pytest.mark.parametrize("step", STEPS)
def test_its_own_function_comes_first_and_two_others_are_drift(project, step):
    twice = MOVED + "def h(x):\n    x.open()\n    print(x, 1)\n"
    assert project.edit(twice, f"- {step}, in: h, follow: true}}").startswith(MOVED)
    project.source(twice.replace("print(x)", "pass"))
    project.spec(patch(f"- {step}, in: f, follow: true}}"))
    assert project.apply().patches[0].state == "drifted"


def test_code_that_has_changed_in_its_place_is_not_looked_for_elsewhere(project):
    step = "- replace: {in: f, follow: true, find: a(1), with: print(55)}"
    assert "the nearest is a(1, 2)" in project.drift("def f(a): a(1, 2)\ndef g(a): a(1)\n", step)
