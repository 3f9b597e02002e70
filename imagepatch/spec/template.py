"""Fills the `${name}` places of a `{template: ...}` value with params."""

import ast
import re
from collections.abc import Callable

from imagepatch.code.syntax.text import INERT, parse, string_literal
from imagepatch.core.fields import Invalid

_PLACE = re.compile(r"(?P<escaped>\$\$\{)|\$\{(?P<name>[^{}]*)\}")
_INERT = re.compile(rf"(?P<prefix>\b[A-Za-z]{{1,2}})?(?P<text>{INERT})", re.DOTALL)
_LOOSE = ast.BinOp | ast.BoolOp | ast.Compare | ast.IfExp | ast.Lambda | ast.Tuple | ast.UnaryOp | ast.Await


def fill_text(template: str, value_of: Callable[[str], str]) -> str:
    return _PLACE.sub(lambda place: "${" if place["escaped"] else value_of(place["name"]), template)


def names_in(template: str) -> list[str]:
    return [place["name"] for place in _PLACE.finditer(template) if not place["escaped"]]


def fill_python(template: str, value_of: Callable[[str], str]) -> str:
    """A value stays one operand in an expression, and stays text in a string or a comment."""
    inert = list(_INERT.finditer(template))

    def filled(place: re.Match[str]) -> str:
        if place["escaped"]:
            return "${"
        value = value_of(place["name"])
        around = next((token for token in inert if token.start() < place.start() < token.end()), None)
        if around is None:
            return value if place.group() == template.strip() else _as_operand(value)
        if around["text"].startswith("#"):
            return " ".join(value.split())
        prefix = (around["prefix"] or "").lower()
        if "f" in prefix and _is_in_field(template[around.start() : place.start()]):
            return _as_operand(value)
        return _in_string(value, prefix, quote=around["text"][0])

    return _PLACE.sub(filled, template)


def _is_in_field(start_of_string: str) -> bool:
    """Whether what follows is code, between an f-string's braces and ahead of any format."""
    text = re.sub(r"\{\{|\}\}", "", _PLACE.sub("", start_of_string))
    return text.count("{") > text.count("}") and ":" not in text.rpartition("{")[2]


def _as_operand(value: str) -> str:
    """Anything that is no expression is a part of a name or a statement, and goes in as it is."""
    try:
        body = parse(value.strip()).body
    except SyntaxError:
        return value
    if len(body) != 1 or not isinstance(body[0], ast.Expr):
        return value
    if "#" in re.sub(r"""(["']).*?\1""", "", value):
        return f"({value}\n)"
    return f"({value})" if isinstance(body[0].value, _LOOSE) else value


def _in_string(value: str, prefix: str, quote: str) -> str:
    if "f" in prefix:
        value = value.replace("{", "{{").replace("}", "}}")
    if "r" not in prefix:
        return string_literal(value)[1:-1].replace("'", "\\'")
    if quote in value or not value.isprintable() or value.endswith("\\"):
        raise Invalid(f"a raw string can't hold {value!r}", "write the string without its `r`")
    return value
