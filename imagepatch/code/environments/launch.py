"""Works out which Pythons a command starts, and what each puts first on its path. Nothing is run."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from imagepatch.code.environments.interpreter import which
from imagepatch.code.shell import Variables
from imagepatch.core.trees.tree import Tree

_PYTHON = re.compile(r"python(3(\.\d+t?)?)?")
_SHELLS = ("sh", "bash", "dash", "ash", "zsh")
# They run the rest of their arguments.
_WRAPPERS = frozenset(
    "catatonit dumb-init env exec gosu imagepatch-node mpiexec mpirun nice nohup numactl srun stdbuf su-exec "
    "taskset time timeout tini".split()
)
# They choose an environment in ways that we don't follow.
_MANAGERS = frozenset("conda hatch mamba micromamba pdm pipenv pixi poetry pyenv uv".split())
_OPTIONS_WITH_VALUE = ("-W", "-X", "--check-hash-based-pycs")
_SHEBANG = re.compile(rb"#![ \t]*([^\r\n]*)")
_ASSIGNMENT = re.compile(r"(\w+)=(.*)", re.DOTALL)
_DEEPEST = 6  # scripts that start scripts


class Launch(NamedTuple):
    python: str  # empty for a command that may start any
    first_folder: str  # as in sys.path[0]; empty if there is none
    variables: Mapping[str, str]
    workdir: str


class _Process(NamedTuple):
    variables: Mapping[str, str]
    workdir: str
    depth: int = 0

    def path(self, given: str) -> str:
        return posixpath.normpath(posixpath.join(self.workdir, given))

    def unknown(self) -> Launch:
        """Whoever starts Python in there most likely does so in its working directory."""
        return Launch("", self.workdir, self.variables, self.workdir)


def launches(tree: Tree, command: Sequence[str], variables: Mapping[str, str], workdir: str) -> list[Launch]:
    """At least one. A command that starts no Python, such as a shell, is there to have others run in it."""
    process = _Process(variables, workdir or "/")
    return list(_of_command(tree, list(command), process)) or [process.unknown()]


def _of_command(tree: Tree, words: list[str], process: _Process) -> Iterator[Launch]:
    while words and (assignment := _ASSIGNMENT.fullmatch(words[0])):
        process = process._replace(variables={**process.variables, assignment[1]: assignment[2]})
        words = words[1:]
    if not words or process.depth > _DEEPEST:
        return
    name, program = posixpath.basename(words[0]), _program(tree, words[0], process)
    if _PYTHON.fullmatch(name):
        yield from _of_python(tree, program, words[1:], process)
    elif name in _SHELLS:
        yield from _of_shell(tree, words[1:], process)
    elif name in _MANAGERS:
        yield process.unknown()
    elif name in _WRAPPERS or name.startswith("tini-"):
        yield from _of_command(tree, _wrapped(tree, words[1:], process), process)
    elif tree.is_file(program) and (shebang := _SHEBANG.match(tree.read(program, 512))):
        interpreter = shebang[1].decode(errors="replace").split()
        yield from _of_command(tree, [*interpreter, program, *words[1:]], process._replace(depth=process.depth + 1))


def _program(tree: Tree, word: str, process: _Process) -> str:
    return process.path(word) if "/" in word else which(tree, word, process.variables) or ""


def _wrapped(tree: Tree, arguments: list[str], process: _Process) -> list[str]:
    """From the first word that is neither an option nor its value."""
    for index, word in enumerate(arguments):
        is_named = posixpath.basename(word) in (*_SHELLS, *_WRAPPERS) or _PYTHON.fullmatch(posixpath.basename(word))
        if not word.startswith("-") and (is_named or "=" in word or tree.is_file(_program(tree, word, process))):
            return arguments[index:]
    return []


def _of_python(tree: Tree, python: str, arguments: list[str], process: _Process) -> Iterator[Launch]:
    flags, rest = _python_options(arguments)
    variables = dict(process.variables)
    if flags & {"I", "E"}:
        variables = {name: value for name, value in variables.items() if not name.startswith("PYTHON")}
    if flags & {"I", "s"}:
        variables["PYTHONNOUSERSITE"] = "1"
    is_script = bool(rest) and not flags & {"m", "c"} and rest[0] != "-"
    folders = [_folder_of(tree, process.path(rest[0])) if is_script else process.workdir]
    if flags & {"I", "P"} or variables.get("PYTHONSAFEPATH"):
        folders = [""]
    # A launcher such as torchrun starts the same Python again, with the script or the module that it is given.
    for word in rest[1:]:
        if word.endswith(".py") and tree.is_file(process.path(word)):
            folders.append(_folder_of(tree, process.path(word)))
        elif word in ("-m", "--module"):
            folders.append(process.workdir)
    yield from (Launch(python, folder, variables, process.workdir) for folder in dict.fromkeys(folders))


def _python_options(arguments: list[str]) -> tuple[set[str], list[str]]:
    """The letters of the interpreter's own options, and the words from the script, module or code on."""
    flags: set[str] = set()
    while arguments and arguments[0].startswith("-") and arguments[0] != "-":
        option, *arguments = arguments
        if option in _OPTIONS_WITH_VALUE:
            arguments = arguments[1:]
        elif letters := re.match(r"-([^-WXmc]*)(?:([mc])(.*))?", option, re.DOTALL):
            flags.update(letters[1], letters[2] or "")
            if letters[2]:
                return flags, [letters[3], *arguments] if letters[3] else arguments
    return flags, arguments


def _folder_of(tree: Tree, script: str) -> str:
    return tree.real(script) if tree.is_dir(script) else posixpath.dirname(tree.real(script))


def _of_shell(tree: Tree, arguments: list[str], process: _Process) -> Iterator[Launch]:
    has_text = False
    while arguments and arguments[0].startswith("-"):
        option, *arguments = arguments
        has_text = has_text or bool(re.fullmatch(r"-\w*c\w*", option))
        if re.fullmatch(r"-\w*o", option):
            arguments = arguments[1:]
    if not arguments:
        yield process.unknown()
        return
    shell = _Shell(tree, process)
    if has_text:
        yield from shell.run(arguments[0], arguments[2:], process.depth)
    else:
        yield from shell.run(tree.text(process.path(arguments[0])), arguments[1:], process.depth)


class _Shell:
    def __init__(self, tree: Tree, process: _Process) -> None:
        self._tree, self._workdir, self._variables = tree, process.workdir, Variables()
        for name, value in {**process.variables, "PWD": process.workdir}.items():
            self._variables.export(name, value)

    def run(self, script: str, arguments: Sequence[str], depth: int) -> Iterator[Launch]:
        if depth > _DEEPEST:
            return
        for words in self._variables.programs(script, arguments):
            process = _Process(self._variables.exported(), self._workdir, depth + 1)
            if len(words) > 1 and words[0] == "cd":
                self._workdir = process.path(words[1])
                self._variables.export("PWD", self._workdir)
            elif len(words) > 1 and words[0] in ("source", "."):
                yield from self._source(process.path(words[1]), words[2:] or arguments, process)
            else:
                yield from _of_command(self._tree, words, process)

    def _source(self, path: str, arguments: Sequence[str], process: _Process) -> Iterator[Launch]:
        folder, name = posixpath.split(path)
        if name != "activate":
            yield from self.run(self._tree.text(path), arguments, process.depth)
        elif self._tree.is_file(f"{posixpath.dirname(folder)}/pyvenv.cfg"):
            self._variables.export("PATH", f"{folder}:{process.variables.get('PATH', '')}")
        else:  # conda's
            yield process.unknown()


def has_top_module(tree: Tree, folder: str, name: str) -> bool:
    """A bare folder is a namespace package, unless it is the checkout of a project of that name."""
    stem = posixpath.join(folder, name)
    if not name.isidentifier():
        return False
    if tree.is_file(f"{stem}.py") or tree.is_file(f"{stem}/__init__.py"):
        return True
    return tree.is_dir(stem) and tree.names(stem).isdisjoint(("pyproject.toml", "setup.py", ".git"))
