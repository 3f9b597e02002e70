"""An insert that names both of its neighbours."""

import pytest
from support.project import block

STEP = "- insert: {in: f, between: {after: start($$$_), before: run($$$_)}, code: c.limit = 9}"


def function(*lines):
    return "def f(c, start, run):\n" + "".join(f"    {line}\n" for line in lines)


@pytest.mark.parametrize("newcomer", [[], ["c.other = 1"], ["print('limit')"]])
def test_it_goes_under_its_upper_neighbour(project, newcomer):
    after = function("start()", "c.limit = 9", *newcomer, "run()")
    assert project.edit(function("start()", *newcomer, "run()"), STEP) == after


@pytest.mark.parametrize(
    "newcomer", ["c.limit = 1", "c = {}", "if run: del c.limit", "c.reset()", "print(c.limit)", "tune(c)"]
)
def test_new_code_that_bears_on_it_is_drift(project, newcomer):
    assert "line 3: expected nothing between" in project.drift(function("start()", newcomer, "run()"), STEP)


def test_it_is_present_anywhere_in_the_gap_and_drift_elsewhere(project):
    assert project.outcome(function("start()", "print()", "c.limit = 9", "run()"), STEP).state == "present"
    assert "in another place" in project.drift(function("c.limit = 9", "start()", "run()"), STEP)


def test_of_several_pairs_the_one_that_touches_is_taken(project):
    other = ["start(1)", "print()", "run(1)"]
    after = function(*other, "start()", "c.limit = 9", "run()")
    assert project.edit(function(*other, "start()", "run()"), STEP) == after
    assert "found 2" in project.drift(function("start()", "run()", "start()", "run()"), STEP)


def test_one_neighbour_is_enough_once_that_is_accepted(project):
    result = project.objection(function("print()", "begin()", "run()").replace("(c,", "(begin, c,"), STEP)
    assert result.code == "ambiguous"
    assert "begin()\n    c.limit = 9\n    run()" in project.module.read_text()


def test_neighbours_in_the_wrong_order_or_none(project):
    assert "not one above the other" in project.drift(function("run()", "start()"), STEP)
    assert "found none" in project.drift(function("pass"), STEP)


def test_a_field_goes_after_upstreams_new_ones_and_is_not_defined_twice(project):
    step = '- insert: {in: A, between: {after: "a: $_ = $_", before: "def f($$$_): $$$_"}, code: "z: int = 0"}'
    source = block("""
        class A:
            a: int = 1
            b: int = 2
            @property
            def f(self) -> int: ...
    """)
    assert project.edit(source, step) == source.replace("    @", "    z: int = 0\n    @")
    assert "another definition of z" in project.drift(source + "    z: str = ''\n", step)


def test_a_neighbour_that_names_nothing_is_not_enough(project):
    step = STEP.replace("run($$$_)", "return $_")
    assert "found none" in project.drift(function("print()", "return 1"), step)


def test_imports_stay_sorted_and_count_as_done_elsewhere_in_the_block(project):
    step = "- insert: {between: {after: import a, before: import z}, code: import m}"
    assert project.edit("import a\nimport b\nimport x\nimport z\n", step).split()[1::2] == list("abmxz")
    assert project.outcome("import m\nimport a\nimport z\n", step).state == "present"
