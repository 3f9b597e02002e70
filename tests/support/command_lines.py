"""Finds the calls of imagepatch in shell text, and says what is wrong with each, without running any."""

import copy
import json
import re
import shlex

import click

from imagepatch.cli.main import COMMANDS, main
from imagepatch.node.commands import USAGE as NODE_USAGE

PROGRAMS = ("imagepatch", "imagepatch-node")
NODE_COMMANDS = re.findall(r"^  (\w+) ", NODE_USAGE, re.MULTILINE)
# After one of these words, "imagepatch" is a package or a path, as in `pip install imagepatch ray`.
NOT_A_CALL_AFTER = {"install", "import", "from", "git", "cd", "cp", "COPY"}
SUBSTITUTION = re.compile(r"\$\(([^()]*)\)")
JSON_COMMAND = re.compile(r'\[ *"[^\]]*" *\]')  # as in a Dockerfile's RUN ["a", "b"]
REDIRECTION = re.compile(r""" \d?(>>?|<)&? ?("[^"]*"|'[^']*'|[^\s"']+)""")
MENTION = re.compile(r"\bimagepatch(-node)?\s")


def shell_problems(script):
    """What is wrong with the calls in a script, a Dockerfile or a workflow."""
    problems = []
    for program, *arguments in calls_in(script):
        problem = _problem(program, arguments)
        if problem:
            problems.append(f"{shlex.join([program, *arguments])}: {problem}")
    return problems


def calls_in(script):
    """The words of each call, from the program's name on."""
    calls = []
    for line in script.replace("\\\n", " ").splitlines():
        for words in _simple_commands(line):
            calls.extend(_calls_among(words))
    return calls


def _simple_commands(line):
    """The words of each command between `&&`, `|` and the like, and in `$(...)`, without redirections."""
    line = JSON_COMMAND.sub(lambda found: shlex.join(json.loads(found[0])), line)
    commands = []
    for inner in SUBSTITUTION.findall(line):
        commands.extend(_simple_commands(inner))
    line = SUBSTITUTION.sub("VALUE", line)
    if not MENTION.search(line):
        return commands
    line = REDIRECTION.sub(" ", line)
    lexer = shlex.shlex(line, posix=True, punctuation_chars=";&|()")
    lexer.whitespace_split = True
    commands.append([])
    for word in lexer:
        if word and not word.strip(lexer.punctuation_chars):
            commands.append([])
        else:
            commands[-1].append(word)
    return commands


def _calls_among(words):
    """A call may follow a launcher (`srun`, `python -m`), or be a quoted script (`sh -c`)."""
    calls = []
    for index, word in enumerate(words):
        if word in NOT_A_CALL_AFTER:
            break
        program, arguments = word.rpartition("/")[2], words[index + 1 :]
        if MENTION.search(word):
            calls.extend(calls_in(word))
        elif program in PROGRAMS and arguments:
            calls.append([program, *arguments])
            if program == "imagepatch":  # whereas `imagepatch-node exec` is a launcher itself
                break
    return calls


def _problem(program, arguments):
    if program == "imagepatch-node":
        return _node_problem(*arguments)
    name, *rest = arguments
    try:
        if name.startswith("-"):
            main.make_context(program, arguments)
        elif name in COMMANDS:
            _opening_no_files(command_named(name)).make_context(name, rest, parent=_main_context())
        else:
            return f"no such command `{name}`"
    except click.UsageError as error:
        return error.format_message()
    except click.exceptions.Exit:  # --help or --version
        pass
    return None


def _node_problem(name, *rest):
    if name not in (*NODE_COMMANDS, "-h", "--help"):
        return f"no such command `{name}`"
    if name == "exec":
        has_flag = rest and rest[0].startswith("-") and rest[0] != "--"
        return f"no such option {rest[0]}" if has_flag else None
    if name in ("env", "doctor") and rest in [("--format", "json"), ("--format=json",)]:
        return None
    return f"it doesn't take {shlex.join(rest)}" if rest else None


def _main_context():
    return click.Context(main, **main.context_settings)


def _opening_no_files(command):
    """A copy of the command, since an example's files don't exist."""
    command = copy.copy(command)
    command.params = [copy.copy(param) for param in command.params]
    for param in command.params:
        if isinstance(param.type, click.File):
            param.type = click.STRING
    return command


def command_named(name):
    return main.get_command(_main_context(), name)


def options_named(flag, commands):
    """The options of these commands that the flag stands for."""
    params = [param for command in commands for param in command.get_params(_main_context())]
    return [param for param in params if flag in (*param.opts, *param.secondary_opts)]
