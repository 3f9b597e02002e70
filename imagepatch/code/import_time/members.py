"""The attributes of classes and instances, given the methods that have run."""

import ast
from collections.abc import Container

from imagepatch.code.import_time.constants import UNKNOWN
from imagepatch.code.index.classes import Base
from imagepatch.code.index.meanings import ClassObject, FunctionObject, Instance, Meaning, Missing, Super
from imagepatch.code.index.resolver import Resolver
from imagepatch.code.index.sites import END, START, Site, reaching, targets_of
from imagepatch.code.syntax.walk import Function, dotted_name, last_name, own_statements

_PROPERTIES = {"property", "cached_property", "classproperty"}


class Members:
    def __init__(self, resolver: Resolver, called: Container[ast.AST]) -> None:
        """`called` has the functions that have run. It grows as more of them do."""
        self._resolver, self._called = resolver, called
        self._orders: dict[ast.ClassDef, list[Base]] = {}
        self._assignments: dict[Function, dict[str, list[Site]]] = {}

    def order(self, cls: ClassObject) -> list[Base]:
        if cls.node not in self._orders:
            self._orders[cls.node] = self._resolver.classes.mro(cls)
        return self._orders[cls.node]

    def ancestry(self, cls: ClassObject) -> list[ClassObject]:
        return [base for base in self.order(cls) if isinstance(base, ClassObject)]

    def in_classes(self, owner: Meaning, name: str) -> list[Meaning]:
        """What the first of the owner's classes binds to the name. Foreign bases are taken to pass a call on."""
        if not isinstance(owner, ClassObject | Instance | Super):
            return []
        receiver = owner.receiver if isinstance(owner, Super) else owner
        order = self.ancestry(receiver.of if isinstance(receiver, Instance) else receiver)
        if isinstance(owner, Super):
            order = order if owner.after in order else self.ancestry(owner.after)
            order = order[order.index(owner.after) + 1 :] if owner.after in order else []
        for base in order:
            sites = base.code.sites(base.node).get(name)
            if not sites:
                continue
            getters = [site for site in sites if is_property(site.node)]
            found = self._resolver.bound_at(base.code, getters or reaching(sites))
            return [each._replace(receiver=receiver) if isinstance(each, FunctionObject) else each for each in found]
        return []

    def of_instance(self, instance: Instance, name: str) -> list[Meaning]:
        found = self.in_classes(instance, name)
        if any(isinstance(each, FunctionObject) and is_property(each.node) for each in found):
            return [UNKNOWN]
        ancestry = self.ancestry(instance.of)
        for base in ancestry:
            for member in base.node.body:
                if isinstance(member, Function) and (member in self._called or member.name == "__init__"):
                    found += self._resolver.bound_at(base.code, self._assigned_in(member).get(name, []))
        return found or [Missing(name) if ancestry == self.order(instance.of) else UNKNOWN]

    def _assigned_in(self, method: Function) -> dict[str, list[Site]]:
        if method not in self._assignments:
            sites = self._assignments[method] = {}
            receiver = method.args.args[0].arg if method.args.args else ""
            for statement in own_statements(method):
                for target in targets_of(statement):
                    if isinstance(target, ast.Attribute) and dotted_name(target.value) == receiver:
                        sites.setdefault(target.attr, []).append(Site(target, statement, START, END))
        return self._assignments[method]


def is_property(node: ast.AST) -> bool:
    return not _PROPERTIES.isdisjoint(map(last_name, getattr(node, "decorator_list", ())))
