"""Which binding each name refers to, by Python's scoping rules."""

import ast
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from imagepatch.source.text import parse
from imagepatch.source.walk import Function, end_position, last_name, position

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_FROM_THE_START = (0, 0)


class Binding(NamedTuple):
    node: Any
    ready: tuple[int, int]  # where the name has its value
    typing_only: bool


class Scope:
    def __init__(self, node: ast.AST, parent: "Scope | None") -> None:
        self.node = node
        self.parent = parent
        self.bindings: dict[str, list[Binding]] = {}
        self.globals: set[str] = set()
        self.nonlocals: set[str] = set()

    def outward(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def owner_of(self, name: str) -> "Scope":
        """The scope whose variable the name is. That is the module if no other has it."""
        *inner, module = self.outward()
        for scope in inner:
            if name in scope.globals:
                break
            if name in scope.bindings and (scope is self or not isinstance(scope.node, ast.ClassDef)):
                return scope
        return module

    @property
    def runs_with(self) -> "Scope":
        """The function, lambda or module whose run executes this scope."""
        return next(s for s in self.outward() if isinstance(s.node, Function | ast.Lambda | ast.Module))


class Use(NamedTuple):
    """One read of a name. If it is in an annotation, `annotated` is the function or assignment that has it."""

    node: ast.Name
    scope: Scope
    annotation: ast.expr | None
    annotated: ast.AST | None
    typing_only: bool
    in_loop: bool


class _Place(NamedTuple):
    scope: Scope
    annotation: ast.expr | None = None
    annotated: ast.AST | None = None
    typing_only: bool = False
    in_loop: bool = False
    ready: tuple[int, int] | None = None


def is_type_checking(statement: ast.AST) -> bool:
    test = statement.test if isinstance(statement, ast.If) else None
    return isinstance(test, ast.Name | ast.Attribute) and last_name(test) == "TYPE_CHECKING"


def has_lazy_annotations(tree: ast.Module) -> bool:
    futures = (s for s in tree.body if isinstance(s, ast.ImportFrom) and s.module == "__future__")
    return any(alias.name == "annotations" for statement in futures for alias in statement.names)


def bound_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def parameters_of(arguments: ast.arguments) -> list[ast.arg]:
    starred = [parameter for parameter in (arguments.vararg, arguments.kwarg) if parameter]
    return [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs, *starred]


class Names:
    """The scopes of a module and every read of a name. `enter` can leave out the bodies of some functions."""

    def __init__(self, tree: ast.Module, enter: Callable[[Function], bool] = lambda _: True) -> None:
        self.module = Scope(tree, None)
        self.uses: list[Use] = []
        self._enter = enter
        self._todo: list[tuple[ast.AST, _Place]] = []
        self._queue(_Place(self.module), *tree.body)
        while self._todo:
            self._visit(*self._todo.pop())

    def _queue(self, place: _Place, *nodes: ast.AST | None) -> None:
        self._todo += [(node, place) for node in reversed(nodes) if node]

    def _bind(self, place: _Place, name: str, node: Any, ready: tuple[int, int] | None = None) -> None:
        scope, ready = place.scope, ready or place.ready or position(node)
        if name in scope.globals:
            scope, ready = self.module, _FROM_THE_START
        if name not in scope.nonlocals:
            scope.bindings.setdefault(name, []).append(Binding(node, ready, place.typing_only))

    def _visit(self, node: Any, place: _Place) -> None:
        if isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Load):
                self.uses.append(Use(node, *place[:-1]))
            else:
                self._bind(place, node.id, node)
        elif isinstance(node, ast.Constant):
            if place.annotation and isinstance(node.value, str):
                self._quoted_annotation(node, place)
        elif isinstance(node, Function | ast.Lambda | ast.ClassDef):
            self._definition(node, place)
        elif isinstance(node, _COMPREHENSIONS):
            inner = place._replace(scope=Scope(node, place.scope), ready=_FROM_THE_START)
            first, *rest = node.generators
            results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
            self._queue(inner, first.target, *first.ifs, *rest, *results)
            self._queue(place, first.iter)
        elif isinstance(node, ast.NamedExpr):
            host = next(s for s in place.scope.outward() if not isinstance(s.node, _COMPREHENSIONS))
            self._bind(place._replace(scope=host), node.target.id, node, _FROM_THE_START)
            self._queue(place, node.value)
        elif isinstance(node, ast.stmt):
            self._statement(node, place)
        else:
            name = getattr(node, "rest", None) or getattr(node, "name", None)  # `except ... as`, and match patterns
            if isinstance(node, ast.alias):
                name = bound_name(node)
            if isinstance(name, str):
                self._bind(place, name, node)
            self._queue(place, *ast.iter_child_nodes(node))

    def _statement(self, node: Any, place: _Place) -> None:
        if isinstance(node, ast.Global | ast.Nonlocal):
            if place.scope.parent:
                (place.scope.globals if isinstance(node, ast.Global) else place.scope.nonlocals).update(node.names)
        elif is_type_checking(node):
            self._queue(place, node.test, *node.orelse)
            self._queue(place._replace(typing_only=True), *node.body)
        elif isinstance(node, ast.AnnAssign):
            self._queue(place._replace(annotation=node.annotation, annotated=node), node.annotation)
            self._queue(place._replace(ready=end_position(node)), node.target, node.value)
        else:
            if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
                self.uses.append(Use(node.target, *place[:-1]))
            if isinstance(node, ast.Assign | ast.AugAssign):
                place = place._replace(ready=end_position(node))
            elif isinstance(node, ast.For | ast.AsyncFor | ast.While):
                place = place._replace(in_loop=True)
            elif hasattr(node, "type_params"):  # a `type` statement: its value is evaluated on demand
                self._queue(place._replace(typing_only=True), node.value)
                self._queue(place, node.name)
                return
            self._queue(place, *ast.iter_child_nodes(node))

    def _definition(self, node: Any, place: _Place) -> None:
        is_lambda = isinstance(node, ast.Lambda)
        inner = _Place(Scope(node, place.scope), typing_only=place.typing_only)
        if not is_lambda:
            self._bind(place, node.name, node, end_position(node))
            for parameter in getattr(node, "type_params", ()):
                self._bind(place, parameter.name, parameter, _FROM_THE_START)
                self._bind(inner, parameter.name, parameter, _FROM_THE_START)
        if isinstance(node, ast.ClassDef):
            self._queue(inner._replace(in_loop=place.in_loop), *node.body)
            self._queue(place, *node.decorator_list, *node.bases, *node.keywords)
            return
        if not is_lambda and not self._enter(node):
            return
        self._queue(inner, *([node.body] if is_lambda else node.body))
        self._queue(place, *getattr(node, "decorator_list", ()), *node.args.defaults, *node.args.kw_defaults)
        parameters = parameters_of(node.args)
        for parameter in parameters:
            self._bind(inner, parameter.arg, parameter, _FROM_THE_START)
        for annotation in [*(parameter.annotation for parameter in parameters), getattr(node, "returns", None)]:
            self._queue(place._replace(annotation=annotation, annotated=node), annotation)

    def _quoted_annotation(self, node: ast.Constant, place: _Place) -> None:
        try:
            names = [n for n in ast.walk(parse(str(node.value).strip())) if isinstance(n, ast.Name)]
        except SyntaxError:
            return
        for name in names:
            self.uses.append(Use(ast.copy_location(name, node), *place._replace(typing_only=True)[:-1]))
