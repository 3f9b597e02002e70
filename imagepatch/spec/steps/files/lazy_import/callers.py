"""Checks that importing this module, or another of its package, would not still run the moved import."""

import ast
from collections.abc import Iterator

from imagepatch.code.import_time.candidates import Suspects
from imagepatch.code.import_time.effort import Effort, too_much_to_follow
from imagepatch.code.import_time.flow import Chance
from imagepatch.code.import_time.run import Event, ImportTime
from imagepatch.code.index.code import Code
from imagepatch.code.syntax.imports import Import, is_within
from imagepatch.code.syntax.walk import Function, ancestors, first_part, last_part
from imagepatch.core.drift import Drift
from imagepatch.spec.steps.base import Context
from imagepatch.spec.steps.files.lazy_import.placement import Imports, Needs
from imagepatch.spec.steps.files.lazy_import.refusals import refuse


class Callers:
    """A call that surely runs is drift, and one that only may run gives a warning."""

    def __init__(self, own: Code, context: Context) -> None:
        self._own = own
        self._context = context
        self._import_time = ImportTime(context.index, stand_in=own)
        self._effort = Effort()
        self._last_read = own.name
        self._events = list(self._import_time.events(own, self._effort))
        self._chances: dict[ast.AST, Chance] = {}
        for event in self._events:
            self._chances[event.node] = max(event.chance, self._chances.get(event.node, Chance.NEVER))

    def is_eager(self, statement: Import) -> bool:
        around = ancestors(self._own.tree, statement)
        if any(isinstance(node, Function) for node in around):
            return self._chances.get(statement) is Chance.COUNTS
        return statement in self._chances or around == [self._own.tree]

    def check_other_imports(self, module: str, known: Imports) -> None:
        """Those that the step can't move: through importlib, or in a function that a later patch may mend."""
        for event in self._events:
            loaded = event.load and event.load.module
            if not loaded or not is_within(loaded, module) or event.node in known:
                continue
            if event.chance is Chance.COUNTS and event.code is self._own:
                raise refuse(self._own.source, module, event.node, "it is also imported by name, at import time")
            found = f"that line {event.line} may still import it"
            fix = "see whether that runs at import time, and if so, patch it too"
            self._context.object_to(
                Drift(f"no import of {module} at import time", found, line=event.line, fix=fix, code="may-import")
            )

    def check_still_lazy(self, module: str, imports: Imports) -> None:
        """For imports that are inside functions already. The module's packages run whenever it is imported."""
        name = self._own.name
        while name := name.rpartition(".")[0]:
            package = self._context.index.module(name)
            if not isinstance(package, Code):
                continue
            for event in self._events_of(package):
                if event.node in imports and not event.load:
                    self._report(event, f"line {event.line} of {name}", module, event.node)

    def check_own(self, needs: Needs) -> None:
        for event in self._events:
            if use := _needed(event, needs):
                self._report(event, f"line {event.line}", use.id, use)

    def check_others(self, needs: Needs) -> None:
        for code in self._suspects({use.id for use in needs.values()}):
            for event in self._events_of(code):
                if last_part(code.name) == "__main__":  # a script, which nothing imports
                    event = event._replace(chance=Chance.PERHAPS)
                if use := _needed(event, needs):
                    self._report(event, f"line {event.line} of {code.name}", use.id, use)
        for name in self._import_time.unread:
            self._context.warn(f"{name} can't be parsed, so it is not known what it does with this module's names")

    def check_all_followed(self, module: str) -> None:
        if self._effort.is_used_up:
            self._context.object_to(too_much_to_follow(module, self._last_read))

    def _events_of(self, code: Code) -> Iterator[Event]:
        self._last_read = code.name
        return self._import_time.events(code, self._effort, needs=Chance.COUNTS)

    def _suspects(self, names: set[str]) -> Iterator[Code]:
        index = self._context.index
        contents = dict(index.contents(first_part(self._own.name)))
        own_module = next((module for module in contents if module.name == self._own.name), None)
        if not own_module:
            return
        contents[own_module] = self._own.source.data
        for module in Suspects(index, contents, self._effort).of_names(own_module, names):
            if module == own_module:
                continue
            code = index.parsed(module, contents[module])
            if isinstance(code, Code):
                yield code
            else:
                self._import_time.unread[code.name] = code

    def _report(self, event: Event, caller: str, name: str, use: ast.AST) -> None:
        functions = [node.name for node in ancestors(self._own.tree, event.node) if isinstance(node, Function)]
        function = functions[-1] if functions else "the block"
        if event.chance is Chance.COUNTS:
            raise refuse(self._own.source, name, use, f"{caller} runs {function} at import time, which uses it")
        if event.is_guess:
            self._context.object_to(too_much_to_follow(name, caller))
        else:
            self._context.warn(f"{caller} may run {function} at import time, which would still import {name}")


def _needed(event: Event, needs: Needs) -> ast.Name | None:
    return None if event.load else needs.get(event.node)
