"""The set_value step."""

import pytest
from support.project import patch


@pytest.mark.parametrize(
    ("fields", "source"),
    [
        ("name: T, from: 30, to: 600", "T: int = 30  # s\ndef f():\n    T = 1\n"),
        ("name: T, to: 600", "class A:\n    T = 30\n"),
        ("name: B.T, to: 600", "class A: T = 1\nclass B: T = 30\n"),
        ("name: T, in: B, to: 600", "T = 1\nclass B: T = 30\n"),
        ("name: t, in: f, at_least: 600", "def f(a, t=30, *, u=1):\n    t = t + 1\n"),
        ("name: t, in: f, to: 600", "def f(*, t: int = 30): pass\n"),
        ("name: t, in: A.f, to: 600", "class A:\n    def f(self):\n        u, t = 1, 30\n"),
        ("name: self.t, in: A.f, to: 600", "class A:\n    def f(self):\n        self.t = 30\n"),
        ("name: T, to: 600, count: 2", "if 1: T = 30\nelse: T = 30\n"),
    ],
)
def test_set_value(project, fields, source):
    assert project.edit(source, f"- set_value: {{{fields}}}") == source.replace("30", "600")


@pytest.mark.parametrize(
    ("source", "state"),
    [
        ("T = 600.0", "present"),
        ("T = 60 * 60", "present"),
        ("T = None", "drifted"),
        ("T = True", "drifted"),
        ("T = 9 ** 9 ** 9", "drifted"),
        ("T = U = 30", "drifted"),
        ("T, U = f()", "drifted"),
        ("T = 1\nT = 2", "drifted"),
    ],
)
def test_at_least_never_lowers_or_guesses(project, source, state):
    assert project.outcome(source, "- set_value: {name: T, at_least: 600}").state == state


def warnings_of(project, source, fields):
    project.source(source)
    project.spec(patch(f"- set_value: {{{fields}}}"))
    (result,) = project.apply().patches
    assert result.state == "applied", result
    return " ".join(result.warnings)


@pytest.mark.parametrize("binding", ["from pkg.conf import T", "from pkg.conf import *", "def T(): pass"])
def test_a_class_constant_is_not_the_modules_name(project, binding):
    project.write({"pkg/conf.py": "T = 1"})
    source = f"{binding}\nclass A:\n    T = 30\n"
    assert "the module gets it from" in project.drift(source, "- set_value: {name: T, to: 600}")
    assert project.edit(source, "- set_value: {name: A.T, to: 600}") == source.replace("30", "600")


@pytest.mark.parametrize(
    ("fields", "source"),
    [
        ("name: T", "T = 30\ndef f(): return T\nfrom pkg.conf import T\n"),
        ("name: T", "T = 600\nfrom pkg.conf import *\n"),
        ("name: T", "class A:\n    T = 30\n    def T(self): pass\n"),
        ("name: t, in: f", "def f(t=30):\n    t = 5\n    return t\n"),
    ],
)
def test_a_value_that_nothing_would_see(project, fields, source):
    project.write({"pkg/conf.py": "T = 1"})
    assert "replaces it" in project.drift(source, f"- set_value: {{{fields}, to: 600}}")


@pytest.mark.parametrize(
    "source",
    [
        "T = 30\nT //= 2\n",
        "try:\n    from conf import T\nexcept ImportError:\n    T = 30\n",
        "T = 30\ndef load():\n    global T\n    T = 1\nload()\n",
        "class A:\n    T = 30\nA.T = 1\n",
        "class A:\n    T = 30\n    def __init__(self):\n        self.T = 1\n",
    ],
)
def test_a_value_that_may_not_last(project, source):
    assert project.objection(source, "- set_value: {name: T, to: 600}").code == "overwritten"


@pytest.mark.parametrize(
    ("fields", "source"),
    [
        ("name: T", "from conf import T\nT = 30\n"),
        ("name: T", "T = 30\ndef configure(t):\n    global T\n    T = t\n"),
        ("name: t, in: f", "def f(t=30):\n    t = t * 2\n"),
        ("name: t, in: f", "def f(x, t=30):\n    if x:\n        t = 2\n"),
    ],
)
def test_a_value_that_lasts(project, fields, source):
    assert not warnings_of(project, source, f"{fields}, to: 600")


def test_a_later_step_may_remove_the_rebinding(project):
    steps = "- set_value: {name: T, to: 600}\n- delete: {find: from conf import T}"
    assert project.edit("T = 30\nfrom conf import T\n", steps).startswith("T = 600\n#")


@pytest.mark.parametrize(("old", "new"), [("2023-11-15", "2024-10-21"), ("1.9", "1.10"), ("0", "0,1"), ("1/2", "1/4")])
def test_a_string_that_would_become_a_number(project, old, new):
    fix = f"""write `to: '"{new}"'`"""
    assert fix in project.drift(f"T = '{old}'", f'- set_value: {{name: T, to: "{new}"}}')
    for source in (f"f(t='{old}')", f"def f(t='{old}'): pass\nf()"):
        assert fix in project.drift(source, f'- set_argument: {{call: f, name: t, to: "{new}"}}')


STRINGS = "import json\nU = 'u'\nT = 'auto'\n"


@pytest.mark.parametrize("new", ["json", "float", "4"])
def test_a_string_that_may_have_lost_its_quotes(project, new):
    assert project.objection(STRINGS, f"- set_value: {{name: T, to: {new}}}").code == "lost-quotes"


@pytest.mark.parametrize("new", ["(4)", "None", "U"])
def test_a_string_that_is_meant_to_become_code(project, new):
    assert not warnings_of(project, STRINGS, f"name: T, to: {new}")


def test_an_empty_module_is_drift(project):
    assert "assignment to T" in project.drift("", "- set_value: {name: T, to: 600}")
