"""The add_import step."""

import pytest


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
