"""Generated edits of real modules. They use nothing of imagepatch, so they can judge it."""

import ast
import functools
import importlib
import inspect
import subprocess
from typing import NamedTuple

from hypothesis import strategies as st

MODULES = ["fnmatch", "graphlib", "netrc", "queue", "sched", "shlex", "textwrap"]
modules = st.sampled_from(MODULES).map(lambda name: inspect.getsource(importlib.import_module(name)))


class Edit(NamedTuple):
    """`function` and `statement` count round and round. `mark` makes its new names and values its own."""

    kind: str
    function: int
    statement: int
    mark: int


def functions_in(source):
    tree = ast.parse(source)
    owners = [tree, *(node for node in tree.body if isinstance(node, ast.ClassDef))]
    return [node for owner in owners for node in owner.body if isinstance(node, ast.FunctionDef)]


def edited(source, edits):
    """An edit that has no place leaves the source as it is."""
    for edit in edits:
        functions = functions_in(source)
        function = functions[edit.function % len(functions)]
        lines = source.splitlines(keepends=True)
        sites = list(_sites(function, lines))
        if sites:
            KINDS[edit.kind](lines, function, *sites[edit.statement % len(sites)], edit.mark)
            source = "".join(lines)
    return source


def _sites(function, lines):
    """Each statement that has its lines to itself, with its block."""
    for node in ast.walk(function):
        for name in ("body", "orelse", "finalbody"):
            block = getattr(node, name, None)
            for statement in block if isinstance(block, list) else ():
                line = lines[statement.lineno - 1]
                is_prose = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
                is_own = not line[: statement.col_offset].strip() and not line.lstrip().startswith("elif")
                if is_own and not is_prose and not getattr(statement, "decorator_list", None):
                    yield statement, block


def _span(statement):
    return slice(statement.lineno - 1, statement.end_lineno)


def _inserting(code):
    def insert(lines, function, statement, block, mark):
        lines.insert(statement.lineno - 1, " " * statement.col_offset + code.format(mark) + "\n")

    return insert


def _wrapping(header, footer=()):
    def wrap(lines, function, statement, block, mark):
        indent = " " * statement.col_offset
        inside = ["    " + line if line.strip() else line for line in lines[_span(statement)]]
        lines[_span(statement)] = [f"{indent}{header.format(mark)}\n", *inside, *(f"{indent}{x}\n" for x in footer)]

    return wrap


def _delete(lines, function, statement, block, mark):
    if len(block) > 1:
        del lines[_span(statement)]


def _swap(lines, function, statement, block, mark):
    for following in block[block.index(statement) + 1 :][:1]:
        if lines[following.lineno - 1][: following.col_offset].isspace():
            first, second = lines[_span(statement)], lines[_span(following)]
            lines[_span(following)] = first
            lines[_span(statement)] = second


def _replace(lines, node, code):
    line = lines[node.lineno - 1]
    lines[node.lineno - 1] = line[: node.col_offset] + code + line[node.end_col_offset :]


def _on_one_line(statement, kind):
    in_strings = {part for node in ast.walk(statement) if isinstance(node, ast.JoinedStr) for part in ast.walk(node)}
    nodes = (node for node in ast.walk(statement) if isinstance(node, kind) and node not in in_strings)
    return [node for node in nodes if node.lineno == node.end_lineno == statement.lineno][:1]


def _change_constant(lines, function, statement, block, mark):
    for node in _on_one_line(statement, ast.Constant):
        _replace(lines, node, f"'value {mark}'")


def _add_keyword(lines, function, statement, block, mark):
    for call in _on_one_line(statement, ast.Call):
        if f"key{mark}" not in [keyword.arg for keyword in call.keywords]:
            call.keywords.append(ast.keyword(f"key{mark}", ast.Constant(mark)))
            _replace(lines, call, ast.unparse(call))


def _add_parameter(lines, function, statement, block, mark):
    line, arguments = lines[function.lineno - 1], function.args
    if line.endswith("):\n") and arguments.args and not arguments.kwarg and f"option{mark}" not in line:
        lines[function.lineno - 1] = f"{line[: -len('):') - 1]}, option{mark}=None):\n"


def _end_in_comment(lines, function, statement, block, mark):
    if statement.lineno == statement.end_lineno:
        lines[statement.lineno - 1] = f"{lines[statement.lineno - 1].rstrip()}  # remark {mark}\n"


KINDS = {
    "call": _inserting("globals().update(call{}=1)"),
    "assignment": _inserting("name{0} = {0}"),
    "import": _inserting("import os as os{}"),
    "comment": _inserting("# note {}"),
    "with": _wrapping("with open('lock {}'):"),
    "if": _wrapping("if globals().get('flag {}'):"),
    "try": _wrapping("try:", ["except OSError:", "    raise"]),
    "delete": _delete,
    "swap": _swap,
    "constant": _change_constant,
    "keyword": _add_keyword,
    "parameter": _add_parameter,
    "remark": _end_in_comment,
}


def edits(functions, marks, kinds=tuple(KINDS), most=3):
    pick = st.sampled_from
    one = st.builds(Edit, pick(kinds), pick(functions), st.integers(0, 30), pick(marks))
    return st.lists(one, min_size=1, max_size=most)


@functools.cache
def formatted(source, width=60):
    """With other line breaks, quotes and indentation."""
    settings = ["--config", "format.quote-style='single'", "--config", "indent-width=2", f"--line-length={width}"]
    command = ["ruff", "format", "--isolated", "--no-cache", *settings, "-"]
    return subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout


def tree_of(source):
    """A formatter may indent a docstring anew."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str):
            node.value = ast.Constant(" ".join(node.value.value.split()))
    return ast.dump(tree, indent=1)
