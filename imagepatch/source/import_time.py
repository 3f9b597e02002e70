"""What runs, and what is imported, when a module is imported."""

import ast
from collections.abc import Iterator

from imagepatch.source.imports import Import, bound_object, full_name, imported_from
from imagepatch.source.scopes import bound_name, is_type_checking
from imagepatch.source.text import parse
from imagepatch.source.walk import Definition, Function, blocks_of, dotted_name, last_name, own_statements, targets_of

_CONSTRUCTORS = ("__new__", "__init__", "__post_init__")


def is_main_guard(statement: ast.AST) -> bool:
    """Whether it is `if __name__ == "__main__":`, either way round."""
    if not isinstance(statement, ast.If):
        return False
    test = statement.test
    if not isinstance(test, ast.Compare) or not isinstance(test.ops[0], ast.Eq):
        return False
    sides: set[object] = set()
    for side in (test.left, test.comparators[0]):
        if isinstance(side, ast.Name):
            sides.add(side.id)
        elif isinstance(side, ast.Constant):
            sides.add(side.value)
    return sides == {"__name__", "__main__"}


def _executed(body: list[ast.stmt]) -> Iterator[ast.AST]:
    """The nodes that running these statements evaluates, without entering functions."""
    todo: list[ast.AST] = [*reversed(body)]
    while todo:
        node = todo.pop()
        yield node
        if isinstance(node, ast.If) and (is_type_checking(node) or is_main_guard(node)):
            todo += reversed(node.orelse)
        elif isinstance(node, ast.If) and isinstance(node.test, ast.UnaryOp) and _negates_type_checking(node.test):
            todo += reversed(node.body)
        elif isinstance(node, Function | ast.Lambda):
            defaults = [default for default in node.args.kw_defaults if default]
            todo += [*getattr(node, "decorator_list", ()), *node.args.defaults, *defaults]
        else:
            todo += reversed(list(ast.iter_child_nodes(node)))


def _negates_type_checking(test: ast.UnaryOp) -> bool:
    return isinstance(test.op, ast.Not) and last_name(test.operand) == "TYPE_CHECKING"


def _certain(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The simple statements that every run of a function reaches."""
    for statement in body:
        if isinstance(statement, ast.Try | ast.With):
            yield from _certain(statement.body)
        elif not blocks_of(statement):
            yield statement
        if _may_return(statement):
            return


def _may_return(statement: ast.stmt) -> bool:
    if isinstance(statement, Definition):
        return False
    return any(isinstance(inner, ast.Return) for inner in [statement, *own_statements(statement)])


class ImportTime:
    """Follows the module's top level into its own functions, by name.

    `called` maps each function that runs to the top-level line that sets it off. With `entry`, it is about a call of
    that function or class from outside, and not about the top level. Then only what every call runs counts:
    a lazy import behind a condition is the cure, not the fault.
    """

    def __init__(self, tree: ast.Module, entry: str = "") -> None:
        self._tree = tree
        self.called: dict[Function, int] = {}
        self.nodes: list[ast.AST] = []
        self._defined: dict[str, list[Definition]] = {}
        self._instances: dict[str, str] = {}
        self._learn(tree)
        todo: list[tuple[list[ast.stmt], str, int]] = [(parse(f"{entry}()").body if entry else tree.body, "", 0)]
        while todo:
            body, class_name, cause = todo.pop()
            for node in _executed([*_certain(body)] if entry else body):
                self.nodes.append(node)
                for owner, function in self._set_off_by(node, class_name):
                    if function not in self.called:
                        self.called[function] = cause or getattr(node, "lineno", 0)
                        self._learn(function)
                        todo.append((function.body, owner, self.called[function]))

    def _learn(self, scope: ast.AST) -> None:
        for statement in own_statements(scope):
            if isinstance(statement, Definition):
                self._defined.setdefault(statement.name, []).append(statement)
            elif isinstance(statement, ast.Assign | ast.AnnAssign) and isinstance(statement.value, ast.Call):
                for target in targets_of(statement):
                    self._instances[dotted_name(target) or ""] = last_name(statement.value)

    def _set_off_by(self, node: ast.AST, class_name: str) -> Iterator[tuple[str, Function]]:
        if isinstance(node, ast.Call):
            yield from self._callees(node.func, class_name)
        elif isinstance(node, Definition):
            for decorator in node.decorator_list:
                yield from self._callees(decorator, class_name)
                if isinstance(decorator, ast.Call):  # a factory: the function that it returns runs too
                    for _, factory in self._callees(decorator.func, class_name):
                        yield from (("", s) for s in own_statements(factory) if isinstance(s, Function))
            if isinstance(node, ast.ClassDef):
                for base in node.bases:
                    yield from self._methods(last_name(base), ("__init_subclass__",))
                for keyword in node.keywords:
                    yield from self._methods(last_name(keyword.value), _CONSTRUCTORS)

    def _callees(self, callee: ast.expr, class_name: str) -> Iterator[tuple[str, Function]]:
        if isinstance(callee, ast.Name):
            yield from (("", node) for node in self._defined.get(callee.id, ()) if isinstance(node, Function))
            yield from self._methods(class_name if callee.id == "cls" else callee.id, _CONSTRUCTORS)
            yield from self._methods(self._instances.get(callee.id, ""), ("__call__",))
        elif isinstance(callee, ast.Attribute):
            receiver = last_name(callee.value)
            if receiver == "super":
                for node in self._defined.get(class_name, ()):
                    for base in getattr(node, "bases", ()):
                        yield from self._methods(last_name(base), (callee.attr,))
            else:
                owner = class_name if receiver in ("self", "cls") else self._instances.get(receiver, receiver)
                yield from self._methods(owner, (callee.attr,))

    def _methods(self, class_name: str, names: tuple[str, ...]) -> Iterator[tuple[str, Function]]:
        todo, seen = [class_name], {class_name}
        while todo:
            for node in self._defined.get(todo.pop(), ()):
                if isinstance(node, ast.ClassDef):
                    yield from ((class_name, s) for s in node.body if isinstance(s, Function) and s.name in names)
                    bases = {last_name(base) for base in node.bases} - seen
                    todo += sorted(bases)
                    seen |= bases

    def foreign_calls(self, package: str) -> Iterator[tuple[str, int]]:
        """The full name of each imported thing that is called, with the line."""
        origins = {}
        for statement in [*own_statements(self._tree), *self.nodes]:
            if isinstance(statement, Import):
                for alias in statement.names:
                    origins[bound_name(alias)] = bound_object(statement, alias, package)
        for node in self.nodes:
            callees = [node.func] if isinstance(node, ast.Call) else getattr(node, "decorator_list", [])
            for callee in callees:
                root, dot, rest = (dotted_name(callee) or "").partition(".")
                if root in origins:
                    yield origins[root] + dot + rest, callee.lineno

    def imports(self, package: str) -> Iterator[tuple[str, int]]:
        """Each module that may be loaded, with its line. `from a import b` gives both `a` and `a.b`."""
        for node in self.nodes:
            if isinstance(node, ast.ImportFrom):
                yield imported_from(node, package), node.lineno
            if isinstance(node, Import):
                yield from ((full_name(node, alias, package), node.lineno) for alias in node.names)
            elif isinstance(node, ast.Call) and last_name(node.func) in ("import_module", "__import__") and node.args:
                name = getattr(node.args[0], "value", None)
                if isinstance(name, str):
                    relative = ast.ImportFrom(name.lstrip("."), [], len(name) - len(name.lstrip(".")))
                    yield imported_from(relative, package), node.lineno
