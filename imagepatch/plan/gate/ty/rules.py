"""Which of ty's complaints stand for a failure at run time. They were chosen by their false alarms on real commits."""

import re
from typing import NamedTuple

from imagepatch.plan.gate.ty.program import Diagnostic


class Rule(NamedTuple):
    code: str
    error: str  # the exception that Python would raise
    only: str = ""  # a regular expression for the messages that count


_CALL = Rule("bad-call", "TypeError")
_OPERATION = Rule("bad-operation", "TypeError")
# With a union or a variable of a type, the operation fails for only some of the values, which the code may rule out.
_ON_ONE_TYPE = _OPERATION._replace(only=r"^(?!.*(`[^`]*([|&]|Unknown`|object`)|may not))")

RULES = {
    "missing-argument": _CALL,
    "no-matching-overload": _CALL,
    "parameter-already-assigned": _CALL,
    "positional-only-parameter-as-kwarg": _CALL,
    "too-many-positional-arguments": _CALL,
    "unknown-argument": _CALL,
    "unresolved-reference": Rule("undefined-name", "NameError"),
    "import-not-found": Rule("missing-import", "ModuleNotFoundError"),
    "missing-module-member": Rule("missing-import", "ImportError"),
    "missing-attribute": Rule("missing-attribute", "AttributeError", only=r"has no (attribute|member)"),
    "missing-slot": Rule("missing-attribute", "AttributeError"),
    "unused-coroutine": Rule("never-runs", ""),
    "redundant-condition": Rule("never-runs", "", only=r"type `CoroutineType"),
    "invalid-await": _ON_ONE_TYPE,
    "invalid-context-manager": _ON_ONE_TYPE,
    "invalid-exception-caught": _ON_ONE_TYPE,
    "invalid-raise": _ON_ONE_TYPE,
    "not-callable": _ON_ONE_TYPE,
    "not-iterable": _ON_ONE_TYPE,
    "not-subscriptable": _ON_ONE_TYPE,
    "unsupported-operator": _ON_ONE_TYPE,
    "invalid-assignment": _OPERATION._replace(only=r"values to unpack|read-only|`Literal\[\d+\]` on .* `_Environ"),
    "division-by-zero": Rule("bad-operation", "ZeroDivisionError"),
    "index-out-of-bounds": Rule("bad-operation", "IndexError"),
    "abstract-class-instantiation": _OPERATION,
    "conflicting-metaclass": _OPERATION,
    "duplicate-base": _OPERATION,
    "inconsistent-mro": _OPERATION,
    "invalid-dataclass-field-order": _OPERATION,
    "invalid-frozen-dataclass-subclass": _OPERATION,
    "invalid-named-tuple": _OPERATION,
    "unavailable-implicit-super-arguments": _OPERATION,
}
SYNTAX = "invalid-syntax"  # ty always reports it


def rule_for(diagnostic: Diagnostic) -> Rule | None:
    """None if the complaint is only about types."""
    if diagnostic.rule == SYNTAX:
        return Rule("newer-python" if "was added in" in diagnostic.message else "syntax-error", "")
    rule = RULES.get(diagnostic.rule)
    return rule if rule and re.search(rule.only, diagnostic.message) else None
