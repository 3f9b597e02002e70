"""The checks of the manual find wrong examples, wherever they stand."""

import pytest
from support.manual import dockerfile_problems, help_problems, markdown_problems, session_problems
from support.project import patch

# For each place: the check, and a text with COMMAND in that place.
PLACES = {
    "shell block": (markdown_problems, "```sh\nCOMMAND\n```"),
    "later line": (markdown_problems, "```sh\ncd src\n  COMMAND  # why\n```"),
    "continued line": (markdown_problems, "```bash\nA=1 \\\n  COMMAND\n```"),
    "list and pipe": (markdown_problems, "```sh\nmake && COMMAND 2>&1 | tee log\n```"),
    "substitution": (markdown_problems, '```sh\neval "$(COMMAND)"\n```'),
    "quoted script": (markdown_problems, "```sh\nsh -c 'COMMAND > log'\n```"),
    "launcher and path": (markdown_problems, "```sh\nsrun /opt/bin/COMMAND\n```"),
    "node launcher": (markdown_problems, "```sh\nimagepatch-node exec -- COMMAND\n```"),
    "no language": (markdown_problems, "```\nCOMMAND\n```"),
    "block in a list": (markdown_problems, "- Run:\n\n  ```sh\n  COMMAND\n  ```"),
    "console block": (markdown_problems, "```console\n$ COMMAND\nimagepatch says so\n```"),
    "workflow": (markdown_problems, "```yaml\nname: imagepatch and more\nsteps:\n  - run: COMMAND\n```"),
    "span": (markdown_problems, "Run `COMMAND` first."),
    "span in a table": (markdown_problems, "| A |\n|---|\n| `COMMAND` |"),
    "instruction": (dockerfile_problems, "FROM base\nRUN COMMAND"),
    "comment": (dockerfile_problems, "# Run:\n#\n#   COMMAND\nFROM base"),
    "help": (help_problems, "Usage: imagepatch x [OPTIONS]\n\n  Example:\n    COMMAND\n\nOptions:\n  --help"),
}
RIGHT = [
    "imagepatch build efa --from a --tag b --no-mounts",
    "imagepatch explain missing.log --format=json",
    "imagepatch --version",
    "imagepatch-node doctor --format json",
]
WRONG = {
    "imagepatch apply efa --dryrun": "No such option",
    "imagepatch --verison": "No such option",
    "imagepatch check --format xml": "'xml' is not one of",
    "imagepatch explain missing.log --format xml": "'xml' is not one of",
    "imagepatch build efa --from a": "Missing option '--tag'",
    "imagepatch libs --format json": "Missing argument",
    "imagepatch schema more": "unexpected extra argument",
    "imagepatch aply": "no such command",
    "imagepatch-node run -- true": "no such command",
    "imagepatch-node env --format yaml": "doesn't take",
}


@pytest.mark.parametrize("place", PLACES)
def test_in_each_place_only_wrong_commands_are_found(place):
    check, text = PLACES[place]
    for command in RIGHT:
        assert check(text.replace("COMMAND", command)) == []
    for command, words in WRONG.items():
        (problem,) = check(text.replace("COMMAND", command))
        assert words in problem


def test_a_dockerfile_instruction_in_json():
    (problem,) = dockerfile_problems('RUN --mount=a \\\n  ["/bin/sh", "/tool/imagepatch", "apply", "--after-overlai"]')
    assert "No such option" in problem


@pytest.mark.parametrize(
    "span", ["imagepatch build", "imagepatch env --format", "--format json", "--root DIR", "pip install imagepatch ray"]
)
def test_a_span_may_just_name_something(span):
    assert markdown_problems(f"See `{span}`.") == []


@pytest.mark.parametrize(
    "span", ["--dryrun", "--format xml", "env --format xml", "imagepatch env --dry-run", "imagepatch check\n--nope a"]
)
def test_a_span_that_names_something_wrong(span):
    assert len(markdown_problems(f"See `{span}`.")) == 1


def test_a_block_must_have_whole_commands():
    (problem,) = markdown_problems("```sh\nimagepatch build\n```")
    assert "Missing option" in problem


def test_a_console_block_must_show_the_real_exit_code_and_output(project):
    project.source("wait()\n")
    project.spec(patch("- set_argument: {call: wait, name: timeout, to: 600}"))
    check = "$ imagepatch check --path tree >/dev/null\n"
    verify = "$ imagepatch verify --path tree >/dev/null\n"
    assert session_problems(f"{check}{verify}$ echo $?\n1\n", project.folder) == []
    for session, words in [
        (verify, "exits with 1, not 0"),
        (f"{verify}$ echo $?\n2\n", "exits with 1, not 2"),
        (f"{check}$ echo $?\n1\n", "exits with 0, not 1"),
        ("$ imagepatch check --path tree\n1 applied\n", "1 pending"),
    ]:
        (problem,) = session_problems(session, project.folder)
        assert words in problem
