"""Puts one expression in the place of another, in parentheses only where it needs them."""

import ast
import re

from imagepatch.core.drift import Drift
from imagepatch.source.match import same
from imagepatch.source.text import Edit, Source, brief, parse
from imagepatch.source.walk import ancestors


def _parsed(code: str) -> list[ast.stmt] | None:
    try:
        return parse(code).body
    except SyntaxError:
        return None


def swap_expression(source: Source, node: ast.expr, code: str) -> Edit:
    """The parser decides about parentheses: they are added if the code would mean something else without."""
    start, end = source.start(node), source.end(node)
    chain = ancestors(source.tree, node)
    if string := next((parent for parent in chain if isinstance(parent, ast.JoinedStr)), None):
        _check_position(source, node)
        own = source.segment(string)[-1]
        other = "'" if own == '"' else '"'
        code = code if other in code else code.replace(own, other)  # before Python 3.12, its own quote would end it
    outer = next((parent for parent in chain if isinstance(parent, ast.expr)), node)
    before, after = source.text[source.start(outer) : start], source.text[end : source.end(outer)]
    wrapped = _parsed(f"({before}({code}){after},\n)")
    if outer is node and isinstance(node, ast.Tuple | ast.Yield) and not source.text.startswith("(", start):
        needed = False  # this place already holds the loosest kind of expression
    else:
        needed = wrapped is not None and not same(_parsed(f"({before}{code}{after},\n)"), wrapped)
    if not needed and not (source.text[start - 1 : start] == "(" and source.text[end : end + 1] == ")"):
        # Line breaks and `:=` are valid only inside brackets.
        needed = wrapped is not None and _parsed(f"_ = {code}") is None
    if needed:
        code = f"({code})"
    glued_left = re.fullmatch(r"\w[\w\"']", source.text[start - 1 : start] + code[:1])
    glued_right = re.fullmatch(r"\w\w", code[-1:] + source.text[end : end + 1])
    return Edit(start, end, " " * bool(glued_left) + code + " " * bool(glued_right))


def _check_position(source: Source, node: ast.expr) -> None:
    """Before Python 3.12, positions inside some f-strings are wrong."""
    found = _parsed(f"({source.segment(node)})")
    if not found or not same(found, [ast.Expr(node)]):
        raise Drift(
            "code whose place in the file Python can tell",
            f"{brief(ast.unparse(node))} inside an f-string",
            line=node.lineno,
            fix="match the whole string, or run imagepatch on Python 3.12 or newer",
        )
