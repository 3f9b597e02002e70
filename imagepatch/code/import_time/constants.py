"""Works out conditions and module names from the constants that they are made of."""

import ast
import functools
import itertools
import math
import operator
import re
from collections.abc import Callable, Sequence
from typing import Any

from imagepatch.code.import_time.flow import Chance
from imagepatch.code.index.code import Code
from imagepatch.code.index.meanings import ClassObject, FunctionObject, Meaning, ModuleObject, Unknown, Value

UNKNOWN = Unknown("it is computed at run time")
# These two stand beside other meanings, and say how far to trust them.
CHANGEABLE = Unknown("other code may have changed it")
UNDECIDED = Unknown("it is one of several, chosen at run time")

Evaluate = Callable[[ast.expr], list[Meaning]]

_MOST_RESULTS = 500
_LONGEST_TEXT = 500
_COMPARISONS: dict[type, Callable[[Any, Any], object]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.In: lambda item, items: item in items,
    ast.NotIn: lambda item, items: item not in items,
}
_TEXT_METHODS = {"endswith", "format", "lower", "removeprefix", "removesuffix", "startswith", "upper"}


def constant(code: Code, value: Any) -> Value:
    return Value(code, ast.Constant(value))


def texts_of(meanings: Sequence[Meaning]) -> list[str]:
    """The strings among the meanings."""
    nodes = [meaning.node for meaning in meanings if isinstance(meaning, Value)]
    return [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]


def literals_of(meanings: Sequence[Meaning]) -> list[Any]:
    """Each meaning as a Python value, or else as UNKNOWN or CHANGEABLE."""
    literals = [_literal(meaning) for meaning in meanings]
    if any(isinstance(meaning, Value) and _is_mutable(meaning.node) for meaning in meanings):
        literals.append(CHANGEABLE)
    if UNDECIDED in meanings:
        return [UNKNOWN]
    return literals or [UNKNOWN]


def _is_mutable(node: ast.expr) -> bool:
    return isinstance(node, ast.List | ast.Set | ast.Dict)


def _literal(meaning: Meaning) -> Any:
    if meaning is CHANGEABLE:
        return meaning
    if isinstance(meaning, FunctionObject | ClassObject | ModuleObject):
        return meaning  # it is true, and not None
    if not isinstance(meaning, Value):
        return UNKNOWN
    node = meaning.node
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.Tuple | ast.List | ast.Set | ast.Dict):
        items = node.keys if isinstance(node, ast.Dict) else node.elts
        values = tuple(item.value for item in items if isinstance(item, ast.Constant))
        if len(values) == len(items):
            return values
    return UNKNOWN


def chances(meanings: Sequence[Meaning], if_unknown: Chance) -> tuple[Chance, Chance]:
    """How likely a value is to be true, and how likely to be false."""
    holds = fails = Chance.NEVER
    for literal in literals_of(meanings):
        if isinstance(literal, Unknown):
            chance = Chance.PERHAPS if literal is CHANGEABLE else if_unknown
            holds, fails = max(holds, chance), max(fails, chance)
        elif literal:
            holds = Chance.COUNTS
        else:
            fails = Chance.COUNTS
    return holds, fails


def folded(code: Code, node: ast.expr, evaluate: Evaluate) -> list[Meaning] | None:
    """The values of an operation. None if the node is not one that is worked out here."""
    if isinstance(node, ast.BoolOp):
        return _short_circuit(node, evaluate)
    operation = _operation(node)
    if operation is None:
        return None
    function, operands = operation
    choices = []
    for operand in operands:
        literals = literals_of(evaluate(operand))
        if all(isinstance(literal, Unknown) for literal in literals):
            return [UNKNOWN]
        choices.append(literals)
    if math.prod(map(len, choices)) > _MOST_RESULTS:
        return [UNKNOWN]
    results = dict.fromkeys(_computed(function, values) for values in itertools.product(*choices))
    return [result if isinstance(result, Unknown) else constant(code, result) for result in results]


def _computed(function: Callable[..., object], values: Sequence[Any]) -> object:
    for marker in (UNKNOWN, CHANGEABLE):
        if any(value is marker for value in values):
            return marker
    try:
        result = function(*values)
    except (TypeError, ValueError, LookupError, AttributeError, OverflowError):
        return UNKNOWN
    if isinstance(result, str | bytes | tuple) and len(result) > _LONGEST_TEXT:
        return UNKNOWN
    return result


def _operation(node: ast.expr) -> tuple[Callable[..., object], Sequence[ast.expr]] | None:
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return operator.not_, [node.operand]
    if isinstance(node, ast.Compare) and len(node.ops) == 1:
        return _COMPARISONS[type(node.ops[0])], [node.left, *node.comparators]
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return operator.add, [node.left, node.right]
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod):
        return _filled_in, [node.left, node.right]
    if isinstance(node, ast.JoinedStr):
        return lambda *parts: "".join(parts), node.values
    if isinstance(node, ast.FormattedValue) and not node.format_spec:
        return str, [node.value]
    if not isinstance(node, ast.Call) or node.keywords:
        return None
    if isinstance(node.func, ast.Attribute) and node.func.attr in _TEXT_METHODS:
        return functools.partial(_text_method, node.func.attr), [node.func.value, *node.args]
    return None


def _text_method(method: str, text: str, *arguments: object) -> object:
    if method == "format" and re.search(r"\{[^}]*[:.[]", text):  # a width could make the text huge
        raise ValueError(text)
    return getattr(str, method)(text, *arguments)


def _filled_in(text: str, value: object) -> str:
    """Only plain `%s`: a width could make the text huge."""
    if text.count("%") != text.count("%s"):
        raise ValueError(text)
    return text % value


def _short_circuit(node: ast.BoolOp, evaluate: Evaluate) -> list[Meaning]:
    """An operand that settles the result outweighs what is unknown of the others: `unknown and False` is false."""
    stops_on = isinstance(node.op, ast.Or)
    found: list[Meaning] = []
    is_undecided = False
    for operand in node.values:
        meanings = evaluate(operand)
        known = [meaning for meaning in meanings if not isinstance(_literal(meaning), Unknown)]
        stopping = [meaning for meaning in known if bool(_literal(meaning)) == stops_on]
        others = [meaning for meaning in meanings if meaning not in known]
        if stopping and len(stopping) == len(known) and all(meaning is CHANGEABLE for meaning in others):
            return meanings
        found += [*stopping, *others]
        is_undecided = is_undecided or len(stopping) == len(known)
        if operand is node.values[-1] and not is_undecided:
            found += known
    return found or [UNKNOWN]
