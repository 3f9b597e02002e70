"""Reads the manual's examples, and says what is wrong with the commands in them."""

import dataclasses
import json
import re
import subprocess

import click
from markdown_it import MarkdownIt

from imagepatch.cli.main import COMMANDS, main
from support.command_lines import command_named, options_named, shell_problems
from support.project import REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
FLAGS_OF_OTHER_PROGRAMS = {"--security-opt", "--read-only", "--user", "--container-env"}  # docker run, and pyxis
YAML_PROSE = re.compile(r"^[ -]*(name|description|why|impact|error):.*", re.MULTILINE)


def code_blocks(markdown):
    """The language and the code of each block."""
    tokens = MarkdownIt().parse(markdown)
    return [(token.info.strip(), token.content) for token in tokens if token.type in ("fence", "code_block")]


def _code_spans(markdown):
    spans = []
    for token in MarkdownIt().enable("table").parse(markdown):
        spans.extend(child.content for child in token.children or () if child.type == "code_inline")
    return spans


def markdown_problems(markdown):
    """What is wrong with the command lines in a page's blocks and inline spans."""
    problems = []
    for language, code in code_blocks(markdown):
        problems += _block_problems(language, code)
    for span in _code_spans(markdown):
        problems += _span_problems(span)
    return problems


def _block_problems(language, code):
    if language == "python":  # these are run
        return []
    if language == "console":
        return shell_problems("\n".join(exchange.command for exchange in exchanges(code)))
    if language == "dockerfile":
        return dockerfile_problems(code)
    if language == "yaml":
        return shell_problems(YAML_PROSE.sub("", code))
    return shell_problems(code)


def dockerfile_problems(text):
    """In its instructions, in the indented commands of its comments, and in their spans."""
    return shell_problems(re.sub(r"^#  +", "", text, flags=re.MULTILINE)) + _quoted_problems(text)


def help_problems(text):
    prose, _, example = text.partition("Example:")
    return _quoted_problems(prose) + shell_problems(example.partition("Options:")[0])


def _quoted_problems(text):
    problems = []
    for span in re.findall(r"`([^`]+)`", text):
        problems += _span_problems(" ".join(span.split()))
    return problems


def _span_problems(span):
    """A span may only name a command, a flag, or a command's flag. Anything more must be a whole command line."""
    if re.match(r"--[a-z]", span):
        return _flag_problems(span, [main, *map(command_named, COMMANDS)])
    if re.match(rf"({'|'.join(COMMANDS)}) --[a-z]", span):
        span = f"imagepatch {span}"
    named = re.fullmatch(r"imagepatch (?P<command>\w+)( (?P<flag>--[\w-]+))?", span)
    if not named or named["command"] not in COMMANDS:
        return shell_problems(span)
    if named["flag"]:
        return _flag_problems(named["flag"], [command_named(named["command"])])
    return []


def _flag_problems(span, commands):
    flag, _, value = span.replace("=", " ", 1).partition(" ")
    if flag in FLAGS_OF_OTHER_PROGRAMS:
        return []
    options = options_named(flag, commands)
    if not options:
        return [f"{span}: no such option; if it is another program's, add it to FLAGS_OF_OTHER_PROGRAMS"]
    is_placeholder = value.isupper()
    if value and not is_placeholder and not any(_accepts(option, value) for option in options):
        return [f"{span}: '{value}' is not one of its choices"]
    return []


def _accepts(option, value):
    return not isinstance(option.type, click.Choice) or value in option.type.choices


@dataclasses.dataclass
class Exchange:
    """A command in a console block. Its exit code is 0, unless `$ echo $?` follows and shows another."""

    command: str
    output: str | None  # None if the manual doesn't show it
    code: int = 0

    @property
    def shows_json(self):
        return self.output is not None and self.output.startswith("{")


def exchanges(session):
    found = []
    for entry in re.split(r"^\$ ", session.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
        command, _, output = entry.partition("\n")
        if command == "echo $?":
            found[-1].code = int(output)
        else:
            found.append(Exchange(command, output))
    return found


def script_commands(script):
    """The commands of an `sh` block, each of which must exit with 0."""
    lines = [line.strip() for line in script.replace("\\\n", " ").splitlines()]
    return [Exchange(line, None) for line in lines if line and not line.startswith("#")]


def session_problems(session, folder):
    """Runs a console block in the folder. Says where an exit code or the output is not as shown."""
    problems = []
    for shown in exchanges(session):
        problems += exchange_problems(shown, run_exchange(shown, folder))
    return problems


def run_exchange(shown, folder, launcher=()):
    """A JSON sample shows only standard output. Any other shows what a terminal would."""
    errors = subprocess.PIPE if shown.shows_json else subprocess.STDOUT
    # `eval` would hide the exit code of the command whose output it takes.
    script = re.sub(r'^eval "(\$\(.*\))"$', r'lines=\1 && eval "$lines"', shown.command)
    command = [*launcher, "bash", "-o", "pipefail", "-c", script]
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=errors, text=True, timeout=300)


def exchange_problems(shown, done):
    if done.returncode != shown.code:
        printed = done.stdout + (done.stderr or "")
        return [f"{shown.command}: exits with {done.returncode}, not {shown.code}; show `$ echo $?`\n{printed}"]
    if shown.output is None:
        return []
    if shown.shows_json:
        is_as_shown = json_matches(json.loads(shown.output), json.loads(done.stdout))
    else:
        is_as_shown = text_matches(shown.output, done.stdout)
    return [] if is_as_shown else [f"{shown.command}: prints\n{done.stdout}"]


def text_matches(shown, real):
    """A line of only `...` stands for any lines. Within a line, `...` stands for any part of it."""
    pattern = ""
    for line in shown.splitlines(keepends=True):
        if line == "...\n":
            pattern += r"(?:.*\n)*"
        else:
            pattern += ".*".join(re.escape(part) for part in line.split("..."))
    return re.fullmatch(pattern, real) is not None


def json_matches(shown, real):
    """An object must show every field. "..." stands for any value, and at the end of a list for any further items."""
    if shown == "...":
        return True
    if type(shown) is not type(real):
        return False
    if isinstance(shown, dict):
        return shown.keys() == real.keys() and all(json_matches(shown[key], real[key]) for key in shown)
    if isinstance(shown, list):
        if shown[-1:] == ["..."]:
            shown = shown[:-1]
            real = real[: len(shown)]
        return len(shown) == len(real) and all(map(json_matches, shown, real))
    if isinstance(shown, str):
        return text_matches(shown, real)
    return shown == real
