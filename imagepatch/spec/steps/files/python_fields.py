"""The kinds of spec value that hold Python."""

import ast

from imagepatch.code.match.metavariables import ANONYMOUS
from imagepatch.code.match.pattern import Pattern, PatternError
from imagepatch.core.fields import DOTTED_NAME, TEXT, Invalid, Kind


def _pattern(text: str) -> Pattern:
    try:
        return Pattern(text)
    except PatternError as error:
        raise Invalid(
            str(error), "write a whole expression or whole statements, best in a `|` block; for less, use `text`"
        ) from None


def _expression(text: str) -> Pattern:
    try:
        pattern = Pattern(text)
    except PatternError as error:
        raise Invalid(str(error), "YAML takes one pair of quotes, so a Python string needs two: '\"text\"'") from None
    if not pattern.expression or isinstance(pattern.expression, ast.Starred):
        raise Invalid(f"is not an expression: {pattern}")
    return pattern


def _value(text: str) -> Pattern:
    pattern = _expression(text)
    if pattern.metavariables:
        raise Invalid(f"can't hold a capture: {pattern}", "use a `replace` step")
    return pattern


PATTERN = Kind(_pattern, TEXT.schema, "python")
EXPRESSION = Kind(_expression, TEXT.schema, "python")
VALUE = Kind(_value, TEXT.schema, "python")
REGIONS = DOTTED_NAME.listed()
IN_DOC = "Look only in this function or class (`Class.method`), or in these."


def check_captures(given: Pattern | None, used: Pattern, key: str) -> None:
    """Refuse a metavariable in `used` that `given` doesn't fill."""
    captured = given.metavariables if given else {}
    for name, size in used.metavariables.items():
        if name == ANONYMOUS or captured.get(name) != size:
            sign = "$$$" if size == "run" else "$"
            raise Invalid(f"uses {sign}{name}, which nothing captures", key=key)
