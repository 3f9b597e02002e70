"""Notices a string that has lost its quotes to YAML, and so would become other code."""

import ast
import builtins
import re

from imagepatch.code.match.pattern import Pattern
from imagepatch.code.syntax.arithmetic import number_in
from imagepatch.code.syntax.text import Source, string_literal
from imagepatch.core.drift import Drift
from imagepatch.spec.steps.base import Context

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_NUMBER = re.compile(r"[-+]?\d[\d._]*")
_BARE_WORDS = re.compile(r"\w+(?:[-/.,+|]\w+)+")
_CONSTANT_WORDS = {"true", "false", "none"}


def check_quotes(
    new: Pattern, old: ast.expr | None, source: Source, context: Context, *, line: int, key: str = "to"
) -> None:
    """`old` is the value that `new` replaces or joins. Brackets around `new` say that it is meant as code."""
    text = _string_in(old)
    if _DATE.fullmatch(new.written):
        becomes = "a subtraction"
    elif text is not None and not new.written.startswith("("):
        becomes = _becomes(new, text, source, context)
    else:
        return
    if becomes:
        found = f"that `{key}: {new}` is {becomes} in Python"
        fix = f"write `{key}: {quoted(new.written)}`; if you mean the code, put it in brackets"
        context.object_to(Drift("a string", found, line=line, fix=fix, key=key, code="lost-quotes"))


def quoted(text: str) -> str:
    """As a spec writes a Python string."""
    return "'" + string_literal(text).replace("'", "''") + "'"


def _string_in(node: ast.expr | None) -> str | None:
    if isinstance(node, ast.JoinedStr):
        return ""
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def _becomes(new: Pattern, old: str, source: Source, context: Context) -> str:
    """What the new value is, if it looks like a string without quotes."""
    node = new.expression
    if _NUMBER.fullmatch(new.written) and number_in(node) is not None:
        return "" if new.written == old else "a number"  # if only its type changes, that is the point
    if isinstance(node, ast.Constant):
        is_alike = old.lower() in _CONSTANT_WORDS and new.written.lower() in _CONSTANT_WORDS
        return "a constant" if is_alike else ""
    if isinstance(node, ast.Name):
        return _kind_of_name(node.id, source, context)
    if not _BARE_WORDS.fullmatch(new.written):
        return ""
    if isinstance(node, ast.Attribute):
        return "an attribute" if "." in old and not node.attr.isupper() else ""
    return "a tuple" if isinstance(node, ast.Tuple) else "arithmetic"


def _kind_of_name(name: str, source: Source, context: Context) -> str:
    """A variable may well hold a string, and a name that is not defined fails the checks of the result."""
    known = context.code(source).globals
    for site in known.get(name, ()):
        if isinstance(site.statement, ast.Import):
            return "a module"
        if isinstance(site.statement, ast.FunctionDef | ast.ClassDef):
            return "a function or class"
    if name not in known and hasattr(builtins, name):
        return "a builtin"
    if name not in source.text and "*" in known and not name.isupper():
        return "a name that only a star import could define"
    return ""
