"""The delete step."""

import pytest

MARK = "# imagepatch: removed by case"


@pytest.mark.parametrize(
    ("fields", "before", "after"),
    [
        ("", "def f():\n    print(1)  # noisy\n", f"def f():\n    pass  {MARK}\n"),
        (
            ", in: f",
            "def f():\n    a = 1\n    print(\n        1)\nprint(2)\n",
            f"def f():\n    a = 1\n    {MARK}\nprint(2)\n",
        ),
        (", count: 2", "if 1: print(1); print(2)\n", f"if 1:\n    {MARK}\n    pass  {MARK}\n"),
        ("", "print(1); a = 1", f"{MARK}\na = 1"),
    ],
)
def test_delete(project, fields, before, after):
    assert project.edit(before, f"- delete: {{find: print($_){fields}}}") == after


def test_delete_does_not_take_absence_or_another_steps_mark_for_done(project):
    steps = "- delete: {find: print(1)}\n- delete: {find: print(2)}"
    assert "found none" in project.drift("print(1)\n", steps)
    assert "`os` is not defined" in project.drift("import os\ndef f(): os.x\n", "- delete: {find: import os}")


def test_a_variable_that_an_inner_function_reads_is_not_deleted(project):
    source = "def f():\n    x = 1\n    y = 2\n    z = 3\n\n    def g():\n        return x\n"
    assert "`x` is not defined" in project.drift(source, "- delete: {find: x = 1}")
