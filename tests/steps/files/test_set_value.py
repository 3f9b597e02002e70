"""set_value, delete, add_import and add_file."""

import pytest
from support.project import patch, states, write_files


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


@pytest.mark.parametrize(
    ("code", "before", "after"),
    [
        ("import os", '#!/bin/x\n"""Doc."""\nX = 1\n', '#!/bin/x\n"""Doc."""\nimport os\nX = 1\n'),
        ("from a import b, c", "from a import c\n", "from a import b\nfrom a import c\n"),
        ("import os", "def f():\n    import os\n", "import os\ndef f():\n    import os\n"),
        ("import a.b", "import a.c\n", "import a.b\nimport a.c\n"),
        ("from __future__ import annotations", "'Doc.'; X = 1", "'Doc.'\nfrom __future__ import annotations\nX = 1"),
    ],
)
def test_add_import(project, code, before, after):
    assert project.edit(before, f"- add_import:\n    code: {code}") == after


def test_add_import_sees_what_is_there(project):
    assert project.outcome("import sys, os\n", "- add_import: {code: import os}").state == "present"
    assert "another meaning" in project.drift("from time import time\n", "- add_import: {code: import time}")


def test_an_import_and_its_use_in_either_order(project):
    steps = ["- add_import: {code: import os}", "- insert: {at: start, code: os.getpid()}"]
    for order in (steps, steps[::-1]):
        assert project.edit("X = 1\n", "\n".join(order)) == "import os\nos.getpid()\nX = 1\n"


def test_add_file_and_revert_leave_no_folder(project):
    write_files(project.folder, {"blob": b"\0\xff"})
    steps = """
        - add_file: {file: pkg/new/run.sh, source: blob, mode: 0750}
        - add_file: {file: pkg/new/deep/mod.py, content: "T = 1\\n"}
        - set_value: {module: pkg.new.deep.mod, name: T, from: 1, to: 2}
    """
    project.spec(patch(steps, target=""))
    assert states(project.apply()) == ["applied"]
    assert (project.tree / "pkg/new/run.sh").stat().st_mode & 0o777 == 0o750
    assert project.python("from pkg.new.deep.mod import T; print(T)") == "2"
    assert project.revert().ok
    assert not (project.tree / "pkg/new").exists()
    assert project.settles()["pkg/new/run.sh"] == b"\0\xff"


def test_add_file_keeps_other_content_unless_told(project):
    steps = "- add_file: {file: pkg/mod.py, content: X = 2}"
    assert "overwrite" in project.drift("X = 1", steps)
    assert project.edit("X = 1", steps.replace("}", ", overwrite: true}")) == "X = 2"
