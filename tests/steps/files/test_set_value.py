"""The set_value step."""

import pytest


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
