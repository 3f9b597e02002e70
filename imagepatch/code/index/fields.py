"""The constructors that dataclasses and named tuples get from their fields."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from imagepatch.code.index.classes import Base
from imagepatch.code.index.meanings import ClassObject, External, Value
from imagepatch.code.index.resolver import Resolver
from imagepatch.code.index.signatures import Parameter, lacking, passed_by_name
from imagepatch.code.syntax.walk import last_name, own_statements


class _Field(NamedTuple):
    default: Value | None
    is_keyword_only: bool
    is_passed: bool


def dataclass_decorator(resolver: Resolver, cls: ClassObject) -> ast.expr | None:
    for decorator in cls.node.decorator_list:
        meaning = resolver.meaning(cls.code, decorator.func if isinstance(decorator, ast.Call) else decorator)
        if last_name(decorator) == "dataclass" or meaning == External("dataclasses.dataclass"):
            return decorator
    return None


def option(call: ast.expr | None, name: str, default: bool) -> bool:
    """A flag that a decorator or `field` is given."""
    value = passed_by_name(call, name) if isinstance(call, ast.Call) else None
    return bool(value.value) if isinstance(value, ast.Constant) else default


def is_named_tuple(cls: ClassObject) -> bool:
    return "NamedTuple" in map(last_name, cls.node.bases)


def field_parameter(resolver: Resolver, cls: ClassObject, name: str) -> Parameter:
    """For a dataclass or a named tuple. Its position counts `self`."""
    order: Sequence[Base] = [cls] if is_named_tuple(cls) else resolver.classes.mro(cls)
    fields: dict[str, _Field] = {}
    for base in reversed(order):
        if isinstance(base, ClassObject) and (is_named_tuple(base) or dataclass_decorator(resolver, base)):
            for field_name, field in _own_fields(base, dataclass_decorator(resolver, base)):
                inherited = fields[field_name].default if field_name in fields else None
                fields[field_name] = field._replace(default=field.default or inherited)
    # A base that we can't read may put fields of its own first.
    is_sure = all(isinstance(base, ClassObject) or _is_builtin(base) for base in order)
    passed = {field_name: field for field_name, field in fields.items() if field.is_passed}
    if name not in passed:
        return lacking(cls.node.name, list(passed))._replace(is_sure=is_sure)
    positional = ["", *[field_name for field_name, field in passed.items() if not field.is_keyword_only]]
    position = positional.index(name) if name in positional else None
    return Parameter("named", cls.node.name, position, passed[name].default, is_sure=is_sure)


def annotated_default(order: Sequence[Base], name: str) -> Value | None:
    """The default of a field, in the many libraries whose classes are written like dataclasses."""
    for base in order:
        if isinstance(base, ClassObject) and (field := dict(_own_fields(base, None)).get(name)):
            return field.default
    return None


def _is_builtin(base: Base) -> bool:
    return isinstance(base, External) and base.name.startswith("builtins.")


def _own_fields(cls: ClassObject, decorator: ast.expr | None) -> Iterator[tuple[str, _Field]]:
    is_keyword_only = option(decorator, "kw_only", False)
    for statement in own_statements(cls.node):
        if not isinstance(statement, ast.AnnAssign) or not isinstance(statement.target, ast.Name):
            continue
        kind = _kind_of(statement.annotation)
        if kind == "KW_ONLY":
            is_keyword_only = True
            continue
        value = statement.value
        call = value if isinstance(value, ast.Call) and last_name(value).lower() == "field" else None
        default = _default_in(call) if call else value
        field = _Field(
            default=Value(cls.code, default) if default else None,
            is_keyword_only=option(call, "kw_only", is_keyword_only),
            is_passed=kind != "ClassVar" and option(call, "init", True),
        )
        yield statement.target.id, field


def _kind_of(annotation: ast.expr) -> str:
    if isinstance(annotation, ast.Constant):
        return str(annotation.value).partition("[")[0].rpartition(".")[2]
    return last_name(annotation)


def _default_in(field: ast.Call) -> ast.expr | None:
    factory = passed_by_name(field, "default_factory")
    if factory:
        return factory.body if isinstance(factory, ast.Lambda) else field
    return field.args[0] if field.args else passed_by_name(field, "default")
