"""Follows names and dotted expressions to what they are bound to, across modules."""

import ast
import builtins
from collections.abc import Callable, Hashable, Iterable

from imagepatch.code.index.classes import Classes
from imagepatch.code.index.code import Code, Unread
from imagepatch.code.index.lookup import sites_of_name
from imagepatch.code.index.meanings import (
    ClassObject,
    External,
    FunctionObject,
    Instance,
    Meaning,
    Missing,
    ModuleObject,
    Super,
    Unknown,
    Value,
)
from imagepatch.code.index.module_reader import ModuleReader
from imagepatch.code.index.sites import END, START, Point, Site, reaching
from imagepatch.code.syntax.imports import bound_object, imported_from
from imagepatch.code.syntax.walk import Function, last_name

_MAX_DEPTH = 40  # of aliases, imports and base classes; well within Python's stack
_MAX_STEPS = 5000  # for one question


class Resolver:
    """Each answer lists all that the thing may be, since code can bind a name in several ways."""

    def __init__(self, index: ModuleReader, own: Code, *, everywhere: bool = False) -> None:
        self._index = index
        self._own = own
        self._everywhere = everywhere
        self._asking: set[Hashable] = set()
        self._steps = 0
        self.classes = Classes(self)

    def module(self, name: str) -> Code | Unread:
        return self._own if name == self._own.name else self._index.module(name)

    def may_give(self, module: str, name: str) -> bool:
        """Whether a star import of the module could bring the name. A glance is enough to say no."""
        if module == self._own.name:
            return True
        return self.follows(module) and self._index.may_export(module, name)

    def follows(self, module: str) -> bool:
        """Whether the module's package is one that we look into."""
        top = module.partition(".")[0]
        if top == self._own.name.partition(".")[0]:
            return True
        return self._everywhere and self._index.modules.find(top) is not None

    def meanings(self, code: Code, node: ast.expr) -> list[Meaning]:
        """What an expression may be, at its place in the tree of `code`. Never empty."""
        return self.evaluate(code, node) or [Unknown("it has no value there")]

    def meaning(self, code: Code, node: ast.expr) -> Meaning:
        """Unknown if there are several."""
        first, *others = self.meanings(code, node)
        return Unknown("it is bound in several ways") if others else first

    def evaluate(self, code: Code, node: ast.expr) -> list[Meaning]:
        """Like `meanings`, but a circle gives nothing."""
        return self.guarded((code.name, ast.Load, *_span(node)), lambda: self._evaluate(code, node))

    def guarded(self, question: Hashable, answer: Callable[[], Iterable[Meaning]]) -> list[Meaning]:
        """A question that leads back to itself adds nothing to its own answer."""
        if question in self._asking:
            return []
        self._steps = self._steps + 1 if self._asking else 0
        if len(self._asking) >= _MAX_DEPTH or self._steps > _MAX_STEPS:
            return [Unknown("it leads through too many names")]
        self._asking.add(question)
        try:
            return list({(type(meaning), meaning): meaning for meaning in answer()}.values())
        finally:
            self._asking.remove(question)

    def _evaluate(self, code: Code, node: ast.expr) -> list[Meaning]:
        if isinstance(node, ast.Name):
            return self._name(code, node)
        if isinstance(node, ast.Attribute):
            return [found for owner in self.evaluate(code, node.value) for found in self.attribute(owner, node.attr)]
        if isinstance(node, ast.Call):
            callees = self.evaluate(code, node.func)
            return [found for callee in callees for found in self.classes.result_of(code, node, callee)]
        if isinstance(node, ast.IfExp):
            return self.evaluate(code, node.body) + self.evaluate(code, node.orelse)
        if isinstance(node, ast.NamedExpr):
            return self.evaluate(code, node.value)
        return [Value(code, node)]

    def _name(self, code: Code, node: ast.Name) -> list[Meaning]:
        lookup = sites_of_name(code, node)
        if lookup.is_global:
            found = self._global(code, node.id, lookup.point, lookup.loop_end, is_own_use=True)
            if not found and hasattr(builtins, node.id):
                return [External(f"builtins.{node.id}")]
            return found or self._from_unread_stars(code, is_own_use=True)
        if not lookup.sites:
            return [Unknown(f"{node.id} is a local variable")]
        return self.bound_at(code, lookup.sites)

    def _global(
        self, code: Code, name: str, point: Point = END, loop_end: Point = START, *, is_own_use: bool = False
    ) -> list[Meaning]:
        sites = list(code.globals.get(name, ()))
        starred: dict[Site, list[Meaning]] = {}
        for star in _stars(code, is_own_use):
            if found := self._through_star(code, star, name):
                starred[star] = found
        sites = sorted([*sites, *starred], key=lambda site: site.ready)
        sites = reaching(sites, point, loop_end=loop_end)
        found = self.bound_at(code, [site for site in sites if site not in starred])
        return found + [meaning for site in sites for meaning in starred.get(site, ())]

    def starred_module(self, code: Code, star: Site) -> Code | Unread | External:
        """What a star import takes its names from."""
        name = _starred_name(code, star)
        return self.module(name) if self.follows(name) else External(name)

    def _through_star(self, code: Code, star: Site, name: str) -> list[Meaning]:
        if not self.may_give(_starred_name(code, star), name):
            return []
        other = self.starred_module(code, star)
        if not isinstance(other, Code) or not other.exports(name):
            return []
        if other.listed is not None:
            return self.attribute(ModuleObject(other.name), name)
        return self.guarded((other.name, "*", name), lambda: self._global(other, name))

    def _from_unread_stars(self, code: Code, *, is_own_use: bool = False) -> list[Meaning]:
        """A name that the module doesn't bind may still come from a star import that we can't follow."""

        def look() -> Iterable[Meaning]:
            for star in _stars(code, is_own_use):
                other = self.starred_module(code, star)
                if not isinstance(other, Code):
                    yield Unknown(f"it may come from `from {other.name} import *`")
                elif other.listed is None:
                    yield from self._from_unread_stars(other)

        return self.guarded((code.name, "*"), look)

    def bound_at(self, code: Code, sites: Iterable[Site]) -> list[Meaning]:
        """What these sites give their name. `@overload` stubs give nothing."""
        return [meaning for site in sites if not site.deletes for meaning in self._bound_at(code, site)]

    def _bound_at(self, code: Code, site: Site) -> list[Meaning]:
        node, statement = site.node, site.statement
        if isinstance(node, Function):
            return [] if "overload" in map(last_name, node.decorator_list) else [FunctionObject(code, node)]
        if isinstance(node, ast.ClassDef):
            return [ClassObject(code, node)]
        if isinstance(statement, ast.Import):
            return [self.imported(bound_object(statement, node, code.package))]
        if isinstance(statement, ast.ImportFrom):
            return self.attribute(self.imported(imported_from(statement, code.package)), node.name)
        if isinstance(node, ast.arg) and isinstance(statement, Function):
            return self.classes.parameter(code, statement, node)
        if isinstance(statement, ast.With | ast.AsyncWith):
            return self.classes.entered(code, statement, node)
        if site.value:
            return self.evaluate(code, site.value)
        return [Unknown(f"line {node.lineno} of {code.name} computes it")]

    def imported(self, name: str) -> Meaning:
        """What an import of the module gives. Nothing is parsed."""
        if not self.follows(name):
            return External(name)
        if name == self._own.name or self._index.modules.find(name):
            return ModuleObject(name)
        return Missing(name)

    def attribute(self, owner: Meaning, name: str) -> list[Meaning]:
        """What `owner.name` may be."""
        if isinstance(owner, ModuleObject):
            return self._in_module(owner.name, name)
        if isinstance(owner, ClassObject | Instance | Super):
            return self.classes.attribute(owner, name)
        if isinstance(owner, External):
            return [External(f"{owner.name}.{name}")]
        if isinstance(owner, Missing | Unknown):
            return [owner]
        if isinstance(owner, Value) and isinstance(owner.node, ast.Constant) and owner.node.value is None:
            return []
        return [Unknown(f"{name} belongs to an object that is made at run time")]

    def _in_module(self, module: str, name: str) -> list[Meaning]:
        code = self.module(module)
        if isinstance(code, Code):
            found = self.guarded((module, name), lambda: self._global(code, name))
            if found:
                return found
        submodule = self.imported(f"{module}.{name}")
        if isinstance(submodule, ModuleObject):
            return [submodule]
        if isinstance(code, Unread):
            is_empty = code.reason in ("missing", "namespace")
            return [Missing(f"{module}.{name}") if is_empty else Unknown(f"{module} is {code.reason}")]
        if (module, name) in self._asking:
            return []
        if "__getattr__" in code.globals:
            return [Unknown(f"{module} has a __getattr__")]
        return self._from_unread_stars(code) or [Missing(f"{module}.{name}")]


def _stars(code: Code, is_own_use: bool) -> list[Site]:
    """One under TYPE_CHECKING tells what a lazy module gives to others. The module's own code gets nothing from it."""
    stars = code.globals.get("*", [])
    if is_own_use:
        return [star for star in stars if not star.typing_only]
    return stars


def _starred_name(code: Code, star: Site) -> str:
    assert isinstance(star.statement, ast.ImportFrom)
    return imported_from(star.statement, code.package)


def _span(node: ast.expr) -> tuple[int | None, ...]:
    return node.lineno, node.col_offset, node.end_lineno, node.end_col_offset
