"""Which binding each name refers to, by Python's scoping rules."""

import ast
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from imagepatch.code.syntax.text import parse
from imagepatch.code.syntax.walk import Function, Position, end_position, first_part, last_name, position

_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_RunsByItself = Function | ast.Lambda | ast.Module
_NamedClause = ast.ExceptHandler | ast.MatchAs | ast.MatchStar
_FROM_THE_START = (0, 0)  # a position before any use


class Binding(NamedTuple):
    """One place that gives a name a value."""

    node: Any
    ready: Position  # from here on, the name has its value
    typing_only: bool  # only a type checker sees it


class Scope:
    """A module, class, function, lambda or comprehension, with the names that it binds."""

    def __init__(self, node: ast.AST, parent: "Scope | None") -> None:
        self.node = node
        self.parent = parent
        self.bindings: dict[str, list[Binding]] = {}
        self.globals: set[str] = set()
        self.nonlocals: set[str] = set()

    def outward(self) -> Iterator["Scope"]:
        """This scope, and then each one around it."""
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
            if scope is not self and isinstance(scope.node, ast.ClassDef):
                continue  # the scopes inside a class don't see its variables
            if name in scope.bindings:
                return scope
        return module

    @property
    def runs_with(self) -> "Scope":
        """The function, lambda or module whose run executes this scope."""
        scope = self
        while scope.parent and not isinstance(scope.node, _RunsByItself):
            scope = scope.parent
        return scope


class Use(NamedTuple):
    """One read of a name. If it is in an annotation, `annotated` is the function or assignment that has it."""

    node: ast.Name
    scope: Scope
    annotation: ast.expr | None
    annotated: ast.AST | None
    typing_only: bool
    in_loop: bool


class _Place(NamedTuple):
    """What a node takes over from the code around it. The fields are those of `Use` and `Binding`."""

    scope: Scope
    annotation: ast.expr | None = None
    annotated: ast.AST | None = None
    typing_only: bool = False
    in_loop: bool = False
    ready: Position | None = None


def is_type_checking(statement: ast.AST) -> bool:
    """Whether it is `if TYPE_CHECKING:`."""
    if not isinstance(statement, ast.If):
        return False
    return isinstance(statement.test, ast.Name | ast.Attribute) and last_name(statement.test) == "TYPE_CHECKING"


def has_lazy_annotations(tree: ast.Module) -> bool:
    for statement in tree.body:
        if not isinstance(statement, ast.ImportFrom) or statement.module != "__future__":
            continue
        if any(alias.name == "annotations" for alias in statement.names):
            return True
    return False


def bound_name(alias: ast.alias) -> str:
    """The name that an import binds. `import a.b` binds `a`."""
    return alias.asname or first_part(alias.name)


def parameters_of(arguments: ast.arguments) -> list[ast.arg]:
    starred = [parameter for parameter in (arguments.vararg, arguments.kwarg) if parameter]
    return [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs, *starred]


class Names:
    """The scopes of a module and every read of a name. `enter` can leave out the bodies of some outer functions."""

    def __init__(self, tree: ast.Module, enter: Callable[[Function], bool] = lambda _: True) -> None:
        self.module = Scope(tree, None)
        self.uses: list[Use] = []
        self._enter = enter
        self._todo: list[tuple[ast.AST, _Place]] = []  # a stack, since code can nest deeper than Python recurses
        self._queue(_Place(self.module), *tree.body)
        while self._todo:
            self._visit(*self._todo.pop())

    def _queue(self, place: _Place, *nodes: ast.AST | None) -> None:
        """Visit the nodes next, in this order, ahead of all that was queued before."""
        self._todo += [(node, place) for node in reversed(nodes) if node]

    def _bind(self, place: _Place, name: str, node: Any, ready: Position | None = None) -> None:
        scope = place.scope
        ready = ready or place.ready or position(node)
        if name in scope.globals:
            scope = self.module
            ready = _FROM_THE_START  # we can't know when the function runs
        if name not in scope.nonlocals:
            scope.bindings.setdefault(name, []).append(Binding(node, ready, place.typing_only))

    def _read(self, place: _Place, node: ast.Name) -> None:
        use = Use(
            node=node,
            scope=place.scope,
            annotation=place.annotation,
            annotated=place.annotated,
            typing_only=place.typing_only,
            in_loop=place.in_loop,
        )
        self.uses.append(use)

    def _visit(self, node: ast.AST, place: _Place) -> None:
        if isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Load):
                self._read(place, node)
            else:
                self._bind(place, node.id, node)
        elif isinstance(node, ast.Constant):
            if place.annotation and isinstance(node.value, str):
                self._quoted_annotation(node, place)
        elif isinstance(node, ast.stmt):
            self._statement(node, place)
        elif isinstance(node, ast.Lambda):
            self._lambda(node, place)
        elif isinstance(node, _Comprehension):
            self._comprehension(node, place)
        elif isinstance(node, ast.NamedExpr):
            self._walrus(node, place)
        else:
            if name := _name_bound_by(node):
                self._bind(place, name, node)
            self._queue(place, *ast.iter_child_nodes(node))

    def _comprehension(self, node: _Comprehension, place: _Place) -> None:
        inner = place._replace(scope=Scope(node, place.scope), ready=_FROM_THE_START)
        first, *rest = node.generators
        results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        self._queue(inner, first.target, *first.ifs, *rest, *results)
        self._queue(place, first.iter)  # the only part that is evaluated outside

    def _walrus(self, node: ast.NamedExpr, place: _Place) -> None:
        host = place.scope
        while host.parent and isinstance(host.node, _Comprehension):
            host = host.parent
        self._bind(place._replace(scope=host), node.target.id, node, _FROM_THE_START)
        self._queue(place, node.value)

    def _statement(self, node: Any, place: _Place) -> None:
        if isinstance(node, Function):
            self._function(node, place)
        elif isinstance(node, ast.ClassDef):
            self._class(node, place)
        elif isinstance(node, ast.Global | ast.Nonlocal):
            _declare(node, place.scope)
        elif is_type_checking(node):
            self._queue(place, node.test, *node.orelse)
            self._queue(place._replace(typing_only=True), *node.body)
        elif isinstance(node, ast.AnnAssign):
            self._queue(place._replace(annotation=node.annotation, annotated=node), node.annotation)
            self._queue(place._replace(ready=end_position(node)), node.target, node.value)
        elif isinstance(node, ast.Assign | ast.AugAssign):
            if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
                self._read(place, node.target)
            self._queue(place._replace(ready=end_position(node)), *ast.iter_child_nodes(node))
        elif isinstance(node, ast.For | ast.AsyncFor | ast.While):
            self._queue(place._replace(in_loop=True), *ast.iter_child_nodes(node))
        elif hasattr(node, "type_params"):  # a `type` statement, whose class is not there before Python 3.12
            self._queue(place._replace(typing_only=True), node.value)  # it is evaluated on demand
            self._queue(place, node.name)
        else:
            self._queue(place, *ast.iter_child_nodes(node))

    def _define(self, node: Function | ast.ClassDef, place: _Place) -> _Place:
        """Bind a definition's name and type parameters. Returns the place inside it."""
        inner = _place_inside(node, place)
        self._bind(place, node.name, node, end_position(node))
        for parameter in getattr(node, "type_params", ()):  # since Python 3.12
            self._bind(place, parameter.name, parameter, _FROM_THE_START)
            self._bind(inner, parameter.name, parameter, _FROM_THE_START)
        return inner

    def _class(self, node: ast.ClassDef, place: _Place) -> None:
        inner = self._define(node, place)
        self._queue(inner._replace(in_loop=place.in_loop), *node.body)
        self._queue(place, *node.decorator_list, *node.bases, *node.keywords)

    def _function(self, node: Function, place: _Place) -> None:
        inner = self._define(node, place)
        is_closure = place.scope.runs_with is not self.module  # it may read the variables around it
        if not is_closure and not self._enter(node):
            return
        self._queue(inner, *node.body)
        self._queue(place, *node.decorator_list, *node.args.defaults, *node.args.kw_defaults)
        annotations = []
        for parameter in parameters_of(node.args):
            self._bind(inner, parameter.arg, parameter, _FROM_THE_START)
            annotations.append(parameter.annotation)
        for annotation in [*annotations, node.returns]:
            self._queue(place._replace(annotation=annotation, annotated=node), annotation)

    def _lambda(self, node: ast.Lambda, place: _Place) -> None:
        inner = _place_inside(node, place)
        self._queue(inner, node.body)
        self._queue(place, *node.args.defaults, *node.args.kw_defaults)
        for parameter in parameters_of(node.args):
            self._bind(inner, parameter.arg, parameter, _FROM_THE_START)

    def _quoted_annotation(self, node: ast.Constant, place: _Place) -> None:
        try:
            tree = parse(str(node.value).strip())
        except SyntaxError:
            return
        for inner in ast.walk(tree):
            if isinstance(inner, ast.Name):
                self._read(place._replace(typing_only=True), ast.copy_location(inner, node))


def _place_inside(definition: ast.AST, place: _Place) -> _Place:
    return _Place(Scope(definition, place.scope), typing_only=place.typing_only)


def _declare(statement: ast.Global | ast.Nonlocal, scope: Scope) -> None:
    if scope.parent is None:
        return  # at the top level, it changes nothing
    if isinstance(statement, ast.Global):
        scope.globals.update(statement.names)
    else:
        scope.nonlocals.update(statement.names)


def _name_bound_by(node: ast.AST) -> str | None:
    """For the nodes that hold the name as text: imports, `except ... as`, and match patterns."""
    if isinstance(node, ast.expr):
        return None
    if isinstance(node, ast.alias):
        return bound_name(node)
    if isinstance(node, _NamedClause):
        return node.name
    if isinstance(node, ast.MatchMapping):
        return node.rest
    return None
