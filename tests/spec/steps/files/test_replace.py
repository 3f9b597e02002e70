"""The replace step."""

import json

import pytest
from support.project import patch

NAMES = "from x import *\n"


def step(find, new, **more):
    return "- replace: " + json.dumps({"find": find, "with": new, **more})


@pytest.mark.parametrize(
    ("find", "new", "before", "after"),
    [
        ("f('a')", "g()", 'y = f(\n  "a",\n)  # c', "y = g()  # c"),
        ("abs($X)", "$X * 2", "abs(a + b)", "(a + b) * 2"),
        ("abs($X)", "$X * 2", "abs(a.b)", "a.b * 2"),
        ("abs($X)", "$X + 2", "y = 3 * abs(a)", "y = 3 * (a + 2)"),
        ("abs($X)", "$X.real", "abs(1)", "(1).real"),
        ("abs($X)", "$X * 2", "abs(a +\n    b)", "(a +\n    b) * 2"),
        ("abs($X)", "$X * 2", "abs(\n  a  # why\n)", "(a  # why\n) * 2"),
        ("f($$$A)", "g($$$A)", "f(\n    (a),  # one\n    k=2,\n)", "g(\n    (a),  # one\n    k=2,\n)"),
        ("f($$$A)", "f($$$A, z=1)", "f()", "f(z=1)"),
        ("f($$$A)", "f($$$A, z=1)", "f(a, k=2,)", "f(a, k=2, z=1)"),
        ("f($$$A)", "f($$$A, z=1)", "f(\n    a,  # one\n)", "f(\n    a,  # one\n    z=1)"),
        ("f($$$A)", "g(0, $$$A)", "f()", "g(0)"),
        ("(4, $$$B)", "(5, $$$B)", "y = (4,)", "y = (5,)"),
        ("f($$$A)", "($$$A, 5)", "y = f()", "y = (5,)"),
        ("f($$$A)", "(5, $$$A,)", "y = f()", "y = (5,)"),
        ("f($$$A)", "g(0, $$$A)", "f(x for x in y)", "g(0, (x for x in y))"),
        ("f($$$A, k=1, $$$B)", "f($$$A, k=2, $$$B)", "f(a, k=1, m=3)", "f(a, k=2, m=3)"),
        ("f($$$A, k=1, $$$B)", "f($$$A, k=2, $$$B)", "f(k=1)", "f(k=2)"),
        ("f($$$A, z=1)", "f($$$A)", "f(a, z=1)", "f(a)"),
        ("[$$$A, 'x']", "[$$$A, 'x', 'y']", "[1, 2, 'x']", "[1, 2, 'x', 'y']"),
        ("$O.load()", "$O.load().cpu()", "m = a.b.load()", "m = a.b.load().cpu()"),
        ("f('$HOME')", "f('$USER')", "f('$HOME')", "f('$USER')"),
        ("x = 1\ny = 2", "x, y = 1, 3", "x = 1; y = 2; z = 3", "x, y = 1, 3\nz = 3"),
        ("go()", "if a:\n    go()", "if b: pass\nelse: go()", "if b: pass\nelse:\n    if a:\n        go()"),
        (
            "go($$$A)",
            "with a:\n    go($$$A)",
            "# above\ngo(\n    1,\n)  # noqa",
            "# above\nwith a:\n    go(\n        1,\n    )  # noqa",
        ),
        (
            "if a: $$$B",
            "with c: $$$B",
            "if a:\n    # one\n    b = '''\n x'''  # two\n",
            "with c:\n    # one\n    b = '''\n x'''  # two\n",
        ),
        (
            "if a:\n  $$$B",
            "try:\n  if b:\n    $$$B\nfinally:\n  pass",
            "if a:\n\tq = '''\n\tx'''\n\tr()",
            "try:\n\tif b:\n\t\tq = '''\n\tx'''\n\t\tr()\nfinally:\n\tpass",
        ),
        (
            "def f($$$P):\n  $$$B",
            "async def f($$$P):\n  $$$B",
            "def f(a, *, b=(1,)):\n    go()",
            "async def f(a, *, b=(1,)):\n    go()",
        ),
        ("from m import a, b", "from n import a, b", "from m import (b, a)", "from n import a, b"),
    ],
)
def test_rewrites(project, find, new, before, after):
    assert project.edit(NAMES + before, step(find, new), needs_record=new == "$X.real") == NAMES + after


@pytest.mark.parametrize(
    ("find", "new", "before", "after"),
    [
        ("[1]", "y", "if[1]:pass", "if y:pass"),
        ("f($X, $X)", "g($X)", "f(a, b); f(c, (c))", "f(a, b); g(c)"),
        ("jit($X)", "$X", "m = jit(a)", "m = a"),
    ],
)
def test_rewrites_that_only_the_record_can_prove(project, find, new, before, after):
    assert project.edit(NAMES + before, step(find, new), needs_record=True) == NAMES + after


def test_a_site_inside_another(project):
    assert project.edit(NAMES + "f(f(1))", step("f($X)", "g($X)", count=2)) == NAMES + "g(g(1))"


def test_a_result_that_stands_elsewhere_fails_the_count(project):
    assert "narrow it" in project.drift(NAMES + "old()\nnew()\n", step("old()", "new()"))


def test_statements_cannot_replace_part_of_one(project):
    assert "whole statement" in project.drift("y = f()\n", step("f()", "if 1:\n    f()"))


def test_removing_a_definition_that_is_still_used_is_refused(project):
    assert "`a` is not defined" in project.drift("a = 1\ndef f():\n    return a\n", step("a = 1", "b = 1"))


@pytest.mark.parametrize(
    "steps",
    [
        [
            step("wait(timeout=30)", "mid(timeout=30)"),
            step("mid($$$A)", "last($$$A)"),
            step("last(timeout=$T)", "end()"),
        ],
        ["- set_argument: {call: wait, name: timeout, from: 30, to: 600}", step("wait($$$A)", "retry(wait, $$$A)")],
        [
            "- set_argument: {call: wait, name: timeout, from: 30, to: 600}",
            "- set_argument: {call: wait, name: timeout, from: 600, to: 900}",
        ],
        ["- insert: {at: end, code: log(1)}", "- set_argument: {call: log, name: u, to: 2}"],
        ["- insert: {after: wait(timeout=30), code: log()}", "- delete: {find: wait($$$_)}"],
        ["- add_file: {file: pkg/new.py, content: T = 1}", "- set_value: {module: pkg.new, name: T, to: 2}"],
        ["- insert: {at: end, code: log(1)}", step("log($X)", "try:\n    note($X)\nfinally:\n    pass")],
        [
            step("wait(timeout=30)", "from heavy import a, b"),
            "- lazy_import: {module: heavy, error: No.}",
        ],
    ],
)
def test_patches_stacked_on_the_same_lines(project, steps):
    project.source(NAMES + "def f():\n    return b, a\nwait(timeout=30)\n")
    project.spec(*(patch(text, id=f"p{number}") for number, text in enumerate(steps)))
    project.settles()


@pytest.mark.parametrize(
    ("find", "new", "source"),
    [
        ("assert v >= 1", "pass", "assert v >= 2\nif v: pass"),
        ("a.ok and a.fast", "a.ok", "a.ok and a.fast2"),
        ("a.check()\na.y()", "a.y()", "a.check(1)\na.y()"),
    ],
)
def test_a_result_that_could_be_there_anyway_is_unproven(project, find, new, source):
    assert project.objection(source, step(find, new)).code == "unproven"


def test_inside_an_f_string_the_other_quote_is_used(project):
    assert project.edit(NAMES + 'f"{x.dev}"', step("x.dev", 'x.get("dev")')) == NAMES + """f"{x.get('dev')}\""""


@pytest.mark.parametrize(
    ("before", "find", "new", "after"),
    [
        ("a = 1  # one\n# why\nb = 2  # two\n", "a = 1\nb = 2", "a = 1\nb = 3", "a = 1  # one\n# why\nb = 3  # two\n"),
        ("a = 1  # one\r\nb = 2\r\n", "a = 1\nb = 2", "a = 1\nc = 0\nb = 3", "a = 1  # one\r\nc = 0\r\nb = 3\r\n"),
        ("a = 1  # one\nb = 2  # two\nc = 3\n", "a = 1\nb = 2\nc = 3", "b = 2\nc = 4", "# one\nb = 2  # two\nc = 4\n"),
        (
            "y = [\n    0,\n    max(1,  # why\n        2),\n]\n",
            "max(1, 2)",
            "abs(3)",
            "# why\ny = [\n    0,\n    abs(3),\n]\n",
        ),
        ("if 1:  # why\n    a = 1\n", "if 1:\n    a = 1", "if 2:\n    a = 1", "if 2:  # why\n    a = 1\n"),
        ("max(\n    1,  # one\n    2,  # two\n)\n", "max(1, 2)", "max(1, 2, 3)", "# two\nmax(1, 2, 3)  # one\n"),
    ],
)
def test_every_comment_is_kept(project, before, find, new, after):
    assert project.edit(before, step(find, new)) == after
