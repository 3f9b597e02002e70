"""The manual's steps, specs and Python are run, and its command lines are parsed."""

import re
import shutil
import sys

import pytest
from support.manual import PAGES, code_blocks, dockerfile_problems, help_problems, markdown_problems
from support.project import REPOSITORY, cli, patch, run, write_files
from support.workshop import readme_spec

from imagepatch.cli.main import COMMANDS
from imagepatch.core import codes
from imagepatch.node.commands import USAGE as NODE_USAGE
from imagepatch.spec.steps.base import FileStep
from imagepatch.spec.steps.registry import STEPS, step_class

STEP_AND_DIFF = re.compile(r"```yaml\n(- [^`]*)```\n```diff\n([^`]*)```")
EXAMPLES = [pair for page in PAGES for pair in STEP_AND_DIFF.findall(page.read_text())]


def side(diff, mark):
    return "".join(line[1:] + "\n" for line in diff.splitlines() if line[:1] in ("", " ", mark))


@pytest.mark.parametrize(("steps", "diff"), EXAMPLES, ids=[steps.split()[1] for steps, _ in EXAMPLES])
def test_before_and_after(project, steps, diff):
    named = re.search(r"file: ([\w/.]+)[,}]", steps)
    name = named[1] if named else "pkg/mod.py"
    before, after = side(diff, "-"), side(diff, "+")
    project.write({name: before} if before else {})
    hunk = f"@@ -1,{before.count(chr(10))} +1,{after.count(chr(10))} @@\n{diff}"
    write_files(project.folder, {"fix.patch": f"--- a/{name}\n+++ b/{name}\n{hunk}"})
    project.spec(patch(steps, id="example"))
    assert project.settles(needs_record="remove_file" in steps).get(name, b"").decode() == after


def test_every_step_on_files_has_an_example():
    shown = {name for steps, _ in EXAMPLES for name in re.findall(r"^- (\w+):", steps, re.MULTILINE)}
    assert shown == {name for name in STEPS if issubclass(step_class(name), FileStep)} | {"diff"}


def blocks(wanted_language, start=""):
    found = []
    for page in PAGES:
        for language, code in code_blocks(page.read_text()):
            if language == wanted_language and code.startswith(start):
                found.append(pytest.param(code, id=page.name))
    return found


@pytest.fixture
def demo(project):
    """The README's spec, beside the demo's trees."""
    shutil.copytree(REPOSITORY / "examples/demo", project.folder, dirs_exist_ok=True)
    project.spec_path.write_text(readme_spec())
    return project.folder


# A spec that is saved under a name is used by the commands of its page.
@pytest.mark.parametrize("spec", blocks("yaml", "version"))
def test_whole_specs_load(project, spec):
    project.spec_path.write_text(spec)
    loaded = project.load()
    assert loaded.patches or loaded.goals


MODAL_EXAMPLES = blocks("python", "import modal")


@pytest.mark.parametrize("code", [each for each in blocks("python") if each not in MODAL_EXAMPLES])
def test_python_examples_run(demo, code):
    assert "assert " in code
    run(sys.executable, "-c", code, cwd=demo)


@pytest.mark.parametrize("code", MODAL_EXAMPLES)
def test_the_modal_example_runs_here_and_again_in_a_container_without_imagepatch(demo, bundle, code):
    run(sys.executable, "-c", code, cwd=demo)
    in_container = "import modal, sys; modal.is_local = lambda: False; sys.modules['imagepatch'] = None\n"
    run(sys.executable, "-c", in_container + code, cwd="/")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_command_lines_of_each_page(page):
    assert markdown_problems(page.read_text()) == []


def test_the_command_lines_of_the_example_dockerfile():
    assert dockerfile_problems((REPOSITORY / "Dockerfile.example").read_text()) == []


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help_with_an_example_that_parses(name):
    text = cli(name, "--help").stdout
    assert re.search(rf"Example:\n.*imagepatch {name}\b", text)
    assert help_problems(text) == []


def test_the_help_groups_every_command_as_the_manual_does():
    in_help = {}
    for job, rows in re.findall(r"^(\w.*):\n((?:  \w.*\n)+)", cli("--help").stdout, re.MULTILINE):
        in_help[job] = set(re.findall(r"^  (\w+)", rows, re.MULTILINE))
    table = (REPOSITORY / "docs/commands.md").read_text().partition("\n## ")[0]
    in_manual = {}
    job = None
    for heading, names in re.findall(r"^\|([^|]*)\| (`[^|]*)\|", table, re.MULTILINE):
        job = heading.strip() or job
        in_manual.setdefault(job, set()).update(re.findall(r"`(\w+)`", names))
    assert in_help == in_manual
    assert set().union(*in_help.values()) == set(COMMANDS)


def test_the_help_imports_no_command():
    code = "import sys; from imagepatch.cli.main import main; main(['-h'], standalone_mode=False); print(*sys.modules)"
    modules = run(sys.executable, "-c", code).stdout.split()
    assert [name for name in modules if name.startswith("imagepatch.cli.")] == ["imagepatch.cli.main"]


def test_the_help_of_the_node_runtime():
    assert help_problems(NODE_USAGE) == []


def test_the_stated_exit_codes_are_the_real_ones(demo):
    page = (REPOSITORY / "docs/commands.md").read_text()
    in_table = dict(re.findall(r"^\| (\d+) \| (.*) \|$", page, re.MULTILINE))
    in_help = dict(re.findall(r"(\d+)\s+([^;]+)", cli("--help").stdout.partition("Exit codes:")[2]))
    (demo / "loop/trainer").mkdir(parents=True)
    (demo / "loop/trainer/server.py").symlink_to("server.py")
    situations = {
        "fine": ["--path", "checkout"],
        "drift": ["--path", "diverged"],
        "a bad spec": ["missing.yaml"],
        "the machine": ["--path", "loop"],
    }
    assert len(in_table) == len(situations)
    for meaning, arguments in situations.items():
        code = str(cli("check", *arguments, cwd=demo, code=None).returncode)
        assert in_table[code].lower().startswith(meaning)
        assert " ".join(in_help[code].split()).startswith(meaning)


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / (target or page.name)
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
            assert not anchor or anchor in anchors, (page.name, anchor)


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[.*?\]\(docs/(.*?)\)", PAGES[0].read_text(), re.MULTILINE)
    assert sorted(listed) == [page.name for page in PAGES[1:]]


def test_the_manual_gives_every_code_of_drift():
    accepted, _, firm = (REPOSITORY / "docs/drift.md").read_text().partition("they can't be accepted")
    row = re.compile(r"^\| `([a-z-]+)` \| (.*) \|$", re.MULTILINE)
    assert (dict(row.findall(accepted)), dict(row.findall(firm))) == (codes.ACCEPTABLE, codes.FIRM)
