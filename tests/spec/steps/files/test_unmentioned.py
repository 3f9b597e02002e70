"""A pattern ignores what it doesn't mention, and `replace` keeps it."""

import pytest


@pytest.mark.parametrize(
    ("source", "find", "new", "expected"),
    [
        ("A: int = 1\n", "A = 1", "A = 2", "A: int = 2\n"),
        ("async def f(x):\n    return 1\n", "def f(x): return 1", "def f(x): return 2", "async def f(x):"),
        ("def f(x: int) -> int:\n    return 1\n", "def f(x): return 1", "def f(x): return 2", "def f(x: int) -> int:"),
        ("@staticmethod\ndef f(x):\n    return 1\n", "def f(x): return 1", "def f(x): return 2", "@staticmethod\n"),
    ],
)
def test_replace_keeps_it(project, source, find, new, expected):
    result = project.edit(source, f"- replace: {{find: '{find}', with: '{new}'}}")
    assert expected in result and "2" in result and "1" not in result


def test_what_is_mentioned_must_match(project):
    assert project.outcome("A: int = 1\n", "- replace: {find: 'A: str = 1', with: A = 2}").state == "drifted"


@pytest.mark.parametrize("head", ["class A:", "class A(dict, metaclass=type):"])
def test_a_run_stands_for_any_bases(project, head):
    result = project.edit(f"{head}\n    pass\n", "- insert: {after: 'class A($$$_): $$$_', code: B = A}")
    assert result.rstrip().endswith("B = A")
