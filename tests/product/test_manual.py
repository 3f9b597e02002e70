"""The manual's examples are run."""

import re
import shlex
import shutil
import sys

import pytest
from support.project import REPOSITORY, cli, patch, run, write_files

from imagepatch.cli.main import COMMANDS, main
from imagepatch.steps.base import FileStep
from imagepatch.steps.registry import STEPS, step_class

PAGES = {path: path.read_text() for path in [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]}
EXAMPLES = [pair for text in PAGES.values() for pair in re.findall(r"```yaml\n(- [^`]*)```\n```diff\n([^`]*)```", text)]


def side(diff, mark):
    return "".join(line[1:] + "\n" for line in diff.splitlines() if line[:1] in ("", " ", mark))


@pytest.mark.parametrize(("steps", "diff"), EXAMPLES, ids=[steps.split()[1] for steps, _ in EXAMPLES])
def test_before_and_after(project, steps, diff):
    named = re.search(r"file: ([\w/.]+),", steps)
    name = named[1] if named else "pkg/mod.py"
    before, after = side(diff, "-"), side(diff, "+")
    project.write({name: before} if before else {})
    hunk = f"@@ -1,{before.count(chr(10))} +1,{after.count(chr(10))} @@\n{diff}"
    write_files(project.folder, {"fix.patch": f"--- a/{name}\n+++ b/{name}\n{hunk}"})
    project.spec(patch(steps, id="example"))
    assert project.settles()[name].decode() == after


def test_every_step_on_files_has_an_example():
    shown = {name for steps, _ in EXAMPLES for name in re.findall(r"^- (\w+):", steps, re.MULTILINE)}
    assert shown == {name for name in STEPS if issubclass(step_class(name), FileStep)} | {"diff"}


def blocks(language, start=""):
    found = (
        (path, code)
        for path, text in PAGES.items()
        for code in re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
    )
    return [pytest.param(code, id=path.name) for path, code in found if code.startswith(start)]


@pytest.fixture
def demo(project):
    """The README's spec, beside the demo's trees."""
    shutil.copytree(REPOSITORY / "examples/demo", project.folder, dirs_exist_ok=True)
    project.spec_path.write_text(blocks("yaml", "version")[0].values[0])
    return project.folder


@pytest.mark.parametrize("spec", blocks("yaml", "version"))
def test_whole_specs_load(project, spec):
    project.spec_path.write_text(spec)
    assert project.load().patches


@pytest.mark.parametrize("code", blocks("python"))
def test_python_examples_run(demo, code):
    assert "assert " in code
    run(sys.executable, "-c", code, cwd=demo)


@pytest.mark.parametrize("session", blocks("console"))
def test_console_examples_print_what_they_show(demo, session):
    for command, output in re.findall(r"^\$ imagepatch (.*)\n((?:[^$].*\n)*)", session, re.MULTILINE):
        assert cli(*command.split(), cwd=demo, code=None).stdout == output


@pytest.mark.parametrize("lines", blocks("sh", "imagepatch"))
def test_shell_examples_use_flags_that_exist(lines):
    for name, *arguments in (
        shlex.split(line, comments=True)[1:] for line in lines.splitlines() if line.startswith("imagepatch ")
    ):
        assert main.get_command(None, name).make_context(name, arguments).params


def test_each_command_has_help_with_an_example_that_parses():
    for name in COMMANDS:
        (example,) = re.findall(rf"Example:\n.*imagepatch {name}\b([^\n&>)]*)", cli(name, "--help").stdout)
        assert not main.get_command(None, name).make_context(name, shlex.split(example), resilient_parsing=True).args


def test_links_lead_somewhere():
    for path, text in PAGES.items():
        for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
            page = (path.parent / target) if target else path
            headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
            assert not anchor or anchor in [heading.lower().replace(" ", "-") for heading in headings], (
                path.name,
                anchor,
            )
