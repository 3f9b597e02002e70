"""Puts one expression in the place of another, in parentheses only where it needs them."""

import ast
import re

from imagepatch.code.match.matcher import same
from imagepatch.code.syntax.text import Edit, Source, brief, parse
from imagepatch.code.syntax.walk import ancestors
from imagepatch.core.drift import Drift


def _parsed(code: str) -> list[ast.stmt] | None:
    try:
        return parse(code).body
    except SyntaxError:
        return None


def swap_expression(source: Source, node: ast.expr, code: str) -> Edit:
    """The parser decides about parentheses: they are added if the code would mean something else without."""
    enclosing = [parent for parent in ancestors(source.tree, node) if isinstance(parent, ast.expr)]
    f_strings = [parent for parent in enclosing if isinstance(parent, ast.JoinedStr)]
    if f_strings:
        _check_position(source, node)
        code = _requoted(code, outer_quote=source.segment(f_strings[0])[-1])
    outermost = enclosing[0] if enclosing else node
    if _needs_parentheses(source, node, outermost, code):
        code = f"({code})"
    start, end = source.start(node), source.end(node)
    return Edit(start, end, _kept_apart(code, source.text[start - 1 : start], source.text[end : end + 1]))


def _requoted(code: str, outer_quote: str) -> str:
    """Before Python 3.12, an f-string's own quote would end it."""
    other_quote = "'" if outer_quote == '"' else '"'
    if other_quote in code:
        return code
    return code.replace(outer_quote, other_quote)


def _needs_parentheses(source: Source, node: ast.expr, outermost: ast.expr, code: str) -> bool:
    start, end = source.start(node), source.end(node)
    before = source.text[source.start(outermost) : start]
    after = source.text[end : source.end(outermost)]
    with_parentheses = _parsed(f"({before}({code}){after},\n)")
    if with_parentheses is None:
        return False
    # A bare tuple or `yield` is the loosest kind of expression, so any other can take its place.
    is_loosest = outermost is node and isinstance(node, ast.Tuple | ast.Yield) and source.text[start] != "("
    if not is_loosest and not same(_parsed(f"({before}{code}{after},\n)"), with_parentheses):
        return True
    if source.text.endswith("(", 0, start) and source.text.startswith(")", end):
        return False
    # Line breaks and `:=` are valid only inside brackets.
    return _parsed(f"_ = {code}") is None


def _kept_apart(code: str, character_before: str, character_after: str) -> str:
    """The code, with a space on each side where it would run into a word."""
    if re.fullmatch(r"\w[\w\"']", character_before + code[:1]):  # a letter before a quote is a string's prefix
        code = " " + code
    if re.fullmatch(r"\w\w", code[-1:] + character_after):
        code += " "
    return code


def _check_position(source: Source, node: ast.expr) -> None:
    """Before Python 3.12, positions inside some f-strings are wrong."""
    found = _parsed(f"({source.segment(node)})")
    if not found or not same(found, [ast.Expr(node)]):
        raise Drift(
            "code whose place in the file Python can tell",
            f"{brief(ast.unparse(node))} inside an f-string",
            line=node.lineno,
            fix="match the whole string, or run imagepatch on Python 3.12 or newer",
            code="cannot-edit",
        )
