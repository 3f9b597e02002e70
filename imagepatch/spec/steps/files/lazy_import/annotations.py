"""Checks that nothing reads an annotation at run time once it names something that is not imported."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from imagepatch.code.import_time import callees
from imagepatch.code.import_time.arguments import Invocation, identity
from imagepatch.code.import_time.values import Values
from imagepatch.code.index.code import Code
from imagepatch.code.index.meanings import ClassObject, External, FunctionObject, Instance, Meaning
from imagepatch.code.syntax.scopes import Use, has_lazy_annotations
from imagepatch.code.syntax.text import brief
from imagepatch.code.syntax.walk import Definition, Function, ancestors, last_name, last_part, nodes_on, position
from imagepatch.spec.steps.base import Context
from imagepatch.spec.steps.files.lazy_import.exports import modules_matching
from imagepatch.spec.steps.files.lazy_import.refusals import refuse

# These never evaluate annotations. Any other decorator, base class or metaclass might.
_BLIND_DECORATORS = """
    abstractmethod asynccontextmanager cache cached_property classmethod contextmanager dataclass deleter enable_grad
    final inference_mode lru_cache no_grad overload override property remote setter staticmethod total_ordering wraps
""".split()
_BLIND_BASES = "ABC ABCMeta Exception Generic Module NamedTuple Protocol TypedDict object".split()
# These evaluate the annotations of what they are given, by their last names.
_EVALUATORS = """
    ArgumentParser CLI HfArgumentParser TrlParser TypeAdapter add_arguments add_class_arguments beartype class_schema
    cli convert create_model from_dict get_type_hints register structure structured typechecked validate_arguments
    validate_call
""".split()
# These only hand the annotations over, so they notice nothing if those were strings before.
_VIEWERS = ("fields", "get_annotations", "getfullargspec", "signature")
_VIEWED = ("__annotations__", "__dataclass_fields__")
_MOST_CALLS = 4  # between the class and its reader


class Annotations:
    """Each function or class is checked once."""

    def __init__(self, own: Code, context: Context) -> None:
        self._own = own
        self._context = context
        self._is_lazy = has_lazy_annotations(own.tree)
        self._uses_by_definition: dict[tuple[int, int], Use] = {}
        self._names: dict[str, None] = {}  # of the top-level definitions around them
        self._followed: set[object] = set()
        self._was_evaluated = False

    def add(self, use: Use) -> None:
        definition: Any = use.annotated if isinstance(use.annotated, Function) else use.scope.node
        if isinstance(use.annotated, ast.AnnAssign) and not isinstance(definition, ast.ClassDef):
            return
        self._was_evaluated = self._was_evaluated or not (self._is_lazy or use.typing_only)
        if position(definition) in self._uses_by_definition:
            return
        if reader := next(self._declared_readers(definition, set()), None):
            source = self._own.source
            raise refuse(source, use.node.id, use.node, f"{brief(source.segment(reader))} may read this annotation")
        self._uses_by_definition[position(definition)] = use
        around = [node for node in ancestors(self._own.tree, definition) if isinstance(node, Definition)]
        self._names[[*around, definition][0].name] = None

    def _declared_readers(self, definition: Any, seen: set[str]) -> Iterator[ast.expr]:
        for decorator in definition.decorator_list:
            if last_name(decorator) not in _BLIND_DECORATORS or self._is_from_pydantic(decorator):
                yield decorator
        for base in [
            *getattr(definition, "bases", ()),
            *(keyword.value for keyword in getattr(definition, "keywords", ())),
        ]:
            name = last_name(base)
            local = next((site.node for site in self._own.globals.get(name, ())), None)
            has_hook = any(
                getattr(each, "name", "") in ("__init_subclass__", "__new__") for each in getattr(local, "body", ())
            )
            if isinstance(local, ast.ClassDef) and name not in seen and not has_hook:
                yield from self._declared_readers(local, seen | {name})
            elif name not in _BLIND_BASES:
                yield base

    def _is_from_pydantic(self, decorator: ast.expr) -> bool:
        if "pydantic" not in self._own.source.text:
            return False
        function = decorator.func if isinstance(decorator, ast.Call) else decorator
        meanings = Values(self._context.index, self._own).meanings(self._own, function)
        return any(isinstance(meaning, External) and meaning.name.startswith("pydantic.") for meaning in meanings)

    def check_readers(self) -> None:
        """Looks for code that hands one of the annotated things to a reader, here and in the package."""
        if not self._uses_by_definition:
            return
        names = "|".join(self._names)
        self._check_module(self._own, f"{names}|cls|self")
        handed = rf"[(,=\[:|]\s*(\w+\.)*({names})\b|\b({names})(\.__| as )"
        for other in modules_matching(self._context, [rf"{name}\b" for name in self._names], [handed]):
            self._check_module(other, names)

    def _check_module(self, code: Code, names: str) -> None:
        """`names` is a regular expression. Only the statements that spell one, or a name made from one, are read."""
        values = Values(self._context.index, code, stand_in=self._own)
        text = code.source.text
        renamed = re.findall(rf"\b(?:{names}) as (\w+)", text)
        derived = re.findall(rf"(?m)^\s*(?:class )?(\w+)(?: = |\().*\b(?:{names})\b", text)
        wanted = {*names.split("|"), *renamed, *derived}
        lines = [code.source.line_of(word.start()) for word in re.finditer(r"\w+", text) if word[0] in wanted]
        lines += [line for word in ("get_type_hints", *_VIEWED) for line in code.source.lines_with(word)]
        for node in nodes_on(code.tree, sorted(lines)):
            self._check_node(values, code, node, depth=0)

    def _check_node(self, values: Values, code: Code, node: ast.AST, depth: int) -> None:
        if isinstance(node, ast.Attribute) and node.attr in _VIEWED and self._was_evaluated:
            self._refuse_if_annotated(values, code, node, values.meanings(code, node.value))
        elif isinstance(node, ast.ClassDef):
            self._check_model(values, code, node)
        elif isinstance(node, ast.Call) and (node.args or node.keywords):
            self._check_call(values, code, node, depth)

    def _check_model(self, values: Values, code: Code, cls: ast.ClassDef) -> None:
        """pydantic reads the annotations of a model's bases, and those of the dataclasses in its fields."""
        order = values.classes.mro(ClassObject(code, cls))
        if any(isinstance(base, External) and base.name.startswith("pydantic") for base in order):
            fields = [member.annotation for member in cls.body if isinstance(member, ast.AnnAssign)]
            for part in [*cls.bases, *fields]:
                self._refuse_if_annotated(values, code, part, _named_in(values, code, part))

    def _check_call(self, values: Values, code: Code, call: ast.Call, depth: int) -> None:
        parts = [*call.args, *(keyword.value for keyword in call.keywords)]
        given = [meaning for part in parts for meaning in _named_in(values, code, part)]
        if not self._annotation_use(values, given):
            if last_name(call) == "get_type_hints" and code is self._own and not depth and not given:
                self._context.warn(f"line {call.lineno} reads annotations, and it is not known whose")
            return
        for callee in values.meanings(code, call.func):
            for invocation in callees.invocations(values, callee, values.arguments(code, call)):
                if isinstance(invocation.callee, FunctionObject) and depth < _MOST_CALLS:
                    self._check_callee(values, invocation, depth + 1)
            if not isinstance(callee, FunctionObject) and self._is_reader(code, call, callee):
                self._refuse_if_annotated(values, code, call, given)

    def _is_reader(self, code: Code, call: ast.Call, callee: Meaning) -> bool:
        name = last_part(callee.name) if isinstance(callee, External) else last_name(call)
        if name == "register":
            return "singledispatch" in code.source.text and len(call.args) == 1
        if name in ("cli", "convert", "from_dict", "structure", "ArgumentParser") and not isinstance(callee, External):
            return False
        if name in _EVALUATORS or any(keyword.arg == "eval_str" for keyword in call.keywords):
            return True
        looks_at_types = re.search(r"\.(type|annotation|return_annotation|annotations)\b", code.source.text)
        return self._was_evaluated and name in _VIEWERS and (name == "get_annotations" or bool(looks_at_types))

    def _check_callee(self, values: Values, invocation: Invocation, depth: int) -> None:
        function = invocation.callee
        assert isinstance(function, FunctionObject)
        key = identity(function), position(function.node)
        if key in self._followed or not values.bind(invocation):
            return
        self._followed.add(key)
        for node in ast.walk(function.node):
            self._check_node(values, function.code, node, depth)

    def _annotation_use(self, values: Values, meanings: list[Meaning]) -> Use | None:
        """The use in the annotations of one of these, or of what they inherit."""
        for meaning in meanings:
            owners: list[Any] = []
            if isinstance(meaning, FunctionObject):
                owners = [meaning]
            elif isinstance(meaning, ClassObject | Instance):
                cls = meaning.of if isinstance(meaning, Instance) else meaning
                owners = [base for base in values.classes.mro(cls) if isinstance(base, ClassObject)]
            for owner in owners:
                if owner.code.name == self._own.name and position(owner.node) in self._uses_by_definition:
                    return self._uses_by_definition[position(owner.node)]
        return None

    def _refuse_if_annotated(self, values: Values, code: Code, reader: ast.expr, meanings: list[Meaning]) -> None:
        if use := self._annotation_use(values, meanings):
            place = f"line {reader.lineno}" if code is self._own else f"line {reader.lineno} of {code.name}"
            reason = f"{brief(code.source.segment(reader))}, on {place}, reads this annotation"
            raise refuse(self._own.source, use.node.id, use.node, reason)


def _named_in(values: Values, code: Code, node: ast.expr) -> list[Meaning]:
    """The classes, instances and functions that an expression names, also in `(A, B)`, `list[A]` and `type(a)`."""
    inner: list[ast.expr] = []
    if isinstance(node, ast.Tuple | ast.List):
        inner = node.elts
    elif isinstance(node, ast.Subscript):
        inner = [node.slice]
    elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        inner = [node.left, node.right]
    elif isinstance(node, ast.Call) and last_name(node) == "type":
        inner = node.args
    elif isinstance(node, ast.Attribute) and node.attr == "__class__":
        inner = [node.value]
    elif isinstance(node, ast.Name | ast.Attribute | ast.Call):
        found = values.meanings(code, node)
        return [meaning for meaning in found if isinstance(meaning, ClassObject | Instance | FunctionObject)]
    return [meaning for part in inner for meaning in _named_in(values, code, part)]
