"""A script with a Python shebang is held to all that a module is."""

import pytest
from support.project import patch, states

BREAK = '- text: {find: port = 80, with: port = int("81"}'


def outcome(project, script, steps):
    project.write({"pkg/launch": script})
    project.spec(patch(steps, target="file: pkg/launch"))
    return states(project.apply())


@pytest.mark.parametrize(
    "shebang",
    ["/usr/bin/python", " /opt/venv/bin/python3.12 -u", "/usr/bin/env -S A=1 python3 -u", "/usr/bin/env -S uv run"],
)
@pytest.mark.parametrize("steps", [BREAK, "- set_value: {name: port, to: undefined}"])
def test_an_edit_must_leave_it_working(project, shebang, steps):
    assert outcome(project, f"#!{shebang}\nport = 80\n", steps) == ["drifted"]


@pytest.mark.parametrize("start", ["#!/bin/sh\n# python3", "#!/usr/bin/python-config", "#!/usr/bin/python\nprint 1"])
def test_other_scripts_and_those_that_never_compiled_are_text(project, start):
    assert outcome(project, f"{start}\nport = 80\n", BREAK) == ["applied"]


def test_a_new_script_must_compile(project):
    project.spec(patch('- add_file: {content: "#!/usr/bin/env python3\\nport = ("}', target="file: pkg/new"))
    assert states(project.apply()) == ["drifted"]
