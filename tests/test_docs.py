"""The manual's examples are run."""

import re

import pytest
from support.project import REPOSITORY, patch, write_files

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
