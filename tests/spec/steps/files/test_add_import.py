"""The add_import step."""

import pytest
from support.project import patch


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
    assert "a time that lasts" in project.drift("from time import time\n", "- add_import: {code: import time}")


def test_an_import_and_its_use_in_either_order(project):
    steps = ["- add_import: {code: import os}", "- insert: {at: start, code: os.getpid()}"]
    for order in (steps, steps[::-1]):
        assert project.edit("X = 1\n", "\n".join(order)) == "import os\nos.getpid()\nX = 1\n"


@pytest.mark.parametrize("source", ["SEP = '/'\nimport os\n", "def f():\n    SEP = '/'\nf()\nimport os\n"])
def test_an_import_further_down_is_repeated_in_time(project, source):
    scope = ", in: f" if "def" in source else ""
    steps = ["- add_import: {code: import os}", f"- set_value: {{name: SEP, to: os.sep{scope}}}"]
    for order in (steps, steps[::-1]):
        assert project.edit(source, "\n".join(order)) == "import os\n" + source.replace("'/'", "os.sep")


def test_a_later_patch_gets_the_import_after_what_prepares_it(project):
    project.source("prepare()\nSEP = '/'\nimport heavy\n")
    project.spec(
        patch("- add_import: {code: import heavy}"), patch("- set_value: {name: SEP, to: heavy.sep}", id="use")
    )
    assert project.apply().ok
    assert project.module.read_text() == "prepare()\nimport heavy\nSEP = heavy.sep\nimport heavy\n"
    assert project.verify().ok


def test_an_import_further_down_is_enough_for_a_function(project):
    assert project.outcome("def f(): os.sep\nimport os\nf()\n", "- add_import: {code: import os}").state == "present"
