"""Follows a page of the manual as a reader would: saves its files, and runs its commands in order."""

import dataclasses
import re

from support.downloads import fetch
from support.manual import code_blocks, exchange_problems, exchanges, run_exchange, script_commands

# The commands that a reader of this kind leaves out, with the reason for each.
LEFT_OUT = {
    r"^docker |(--from|--tag) trainer:": "It needs an engine; tests/delivery has the like.",
    r'^(eval ")?srun ': "It needs a cluster.",
    r"\$VENV": "tests/delivery runs this line in a container.",
    r"^pip install": "test_installed.py installs the checkout.",
    r"^make demo": "It has a test of its own.",
    r"^make test": "That is this run.",
    r"doctor --ray": "It has a test of its own, with a cluster.",
}
FILE_NAME = re.compile(r"# ([\w.]+)\n")


def commands_in(language, code):
    if language == "console":
        return exchanges(code)
    return script_commands(code) if language == "sh" else []


def all_commands(markdown):
    return [shown for language, code in code_blocks(markdown) for shown in commands_in(language, code)]


def is_left_out(shown):
    return any(re.search(pattern, shown.command) for pattern in LEFT_OUT)


def follow(markdown, folder):
    """What is wrong with the first command that doesn't go as shown. Later ones may depend on it."""
    for language, code in code_blocks(markdown):
        named = FILE_NAME.match(code)
        if named and language in ("yaml", "dockerfile"):
            (folder / named[1]).write_text(code)
        for shown in commands_in(language, code):
            if is_left_out(shown):
                continue
            if shown.command.startswith("cd "):
                folder = (folder / shown.command.removeprefix("cd ")).resolve(strict=True)
            elif shown.command == "imagepatch bundle":
                fetch("imagepatch", "bundle", cwd=folder)
            elif problems := problems_of(shown, folder):
                return problems
    return []


def problems_of(shown, folder, launcher=()):
    done = run_exchange(shown, folder, launcher)
    if _examines_this_machine(shown):  # which may have faults of its own
        found_an_error = re.search(r'^error  |"severity": "error"', done.stdout, re.MULTILINE)
        shown = dataclasses.replace(shown, code=1 if found_an_error else 0)
    return exchange_problems(shown, done)


def _examines_this_machine(shown):
    return shown.command.startswith("imagepatch doctor") and not re.search("--image|--root", shown.command)
