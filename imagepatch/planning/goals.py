"""The goal `not_imported`: follows import-time imports through the patched code."""

import contextlib
import dataclasses
import re
import sys
from collections import deque
from collections.abc import Iterator, Mapping, Sequence

from imagepatch.core.drift import Drift
from imagepatch.core.results import GoalResult
from imagepatch.planning.outcome import Outcome
from imagepatch.planning.policy import Policy
from imagepatch.pyenv.modules import Module, Modules
from imagepatch.source.import_time import ImportTime
from imagepatch.source.imports import is_within
from imagepatch.source.text import read_source
from imagepatch.spec.model import NotImported

_TOP_LEVEL_IMPORT = re.compile(rb"^(?:import|from) +([\w.]+)", re.MULTILINE)


def goal_result(
    goal: NotImported, environments: Sequence[Modules], outcomes: Mapping[str, Outcome], policy: Policy
) -> GoalResult:
    """The goal must hold in every environment."""
    ours = [outcomes[patch.id] for patch in goal.patches]
    results = []
    for modules in environments:
        packages = _patched_packages(modules, ours)
        may_be_absent = bool(ours) and all(outcome.skipped or outcome.patch.optional for outcome in ours)
        results.append(_check_goal(goal, modules, packages, none_applies=may_be_absent and not packages))
    unmet = [result for result in results if not result.ok]
    if unmet:
        return dataclasses.replace(unmet[0], severity=policy.of_drift(None), origin=goal.origin)
    return dataclasses.replace(results[0], origin=goal.origin)


def _patched_packages(modules: Modules, outcomes: Sequence[Outcome]) -> list[str]:
    names: list[str] = []
    for outcome in outcomes:
        if not outcome.skipped:
            names += [name for placed in outcome.patch.file_steps for name in placed.location.module]
        names += [modules.name_of(path) for path, root in outcome.files.items() if root and path.endswith(".py")]
    packages = {name.partition(".")[0] for name in names}
    return sorted(package for package in packages if modules.find(package))


def _check_goal(goal: NotImported, modules: Modules, packages: list[str], none_applies: bool) -> GoalResult:
    """`packages` are those that the goal's spec patches."""
    wanted = goal.by or tuple(f"{package}.**" for package in packages)
    starts: list[Module] = []
    for name in wanted:
        found = modules.named(name)
        if not found and not none_applies:
            return GoalResult(False, f"can't tell what {name} imports: it is not in {modules.environment.name}")
        starts += found
    if not starts:
        if none_applies:
            return GoalResult(True, f"{goal.module}: nothing to check, since the spec's patches were skipped")
        return GoalResult(False, f"can't tell who must not import {goal.module}: no package is patched, so give `by`")
    search = _Search(goal, modules)
    chain = search.shortest_chain([module for module in starts if not is_within(module.name, goal.module)])
    if chain:
        names = " -> ".join([*(module.name for module, _, _ in chain), chain[-1][2]])
        lines = tuple(search.describe(*link) for link in chain)
        return GoalResult(False, f"{goal.module} is imported at import time: {names}", chain=lines)
    subject = ", ".join(wanted).replace(".**", " (every module)")
    message = f"{goal.module} is not imported by {subject}"
    if search.unparsed:
        message += f"; only top-level lines were read in {', '.join(search.unparsed[:3])}, which can't be parsed"
    return GoalResult(True, message)


class _Search:
    def __init__(self, goal: NotImported, modules: Modules) -> None:
        self._goal, self._modules = goal, modules
        self.unparsed: list[str] = []
        self._calls: dict[str, list[str]] = {}

    def shortest_chain(self, starts: list[Module]) -> list[tuple[Module, int, str]]:
        """Each link is an importer, its line, and what it imports there."""
        word = self._goal.module.rpartition(".")[2].encode()
        direct = {module for module in starts if word in self._data(module)}
        starts.sort(key=lambda module: module not in direct)
        # With every module of the scope at the start, the end of any chain is a chain by itself.
        closed = not self._goal.by and all(any(m.name == name for m in starts) for name in self._goal.within or ["?"])
        reached_by: dict[str, tuple[Module, int, str] | None] = {module.name: None for module in starts}
        todo = deque(self._suspects(starts, direct) if closed else starts)
        while todo:
            module = todo.popleft()
            for name, line in self._imports(module):
                if is_within(name, self._goal.module):
                    chain = [(module, line, name)]
                    while link := reached_by[chain[0][0].name]:
                        chain.insert(0, link)
                    return chain
                for loaded in _with_parents(name):
                    if loaded not in reached_by:
                        reached_by[loaded] = module, line, loaded
                        if self._is_followed(loaded) and (found := self._modules.find(loaded)):
                            todo.append(found)
        return []

    def _suspects(self, modules: list[Module], direct: set[Module]) -> list[Module]:
        """Those that spell the word, or the name of a module that does. Parsing the rest would take seconds."""
        words = {module.name.rpartition(".")[2].encode() for module in direct}
        return [module for module in modules if module in direct or any(map(self._data(module).__contains__, words))]

    def _is_followed(self, name: str) -> bool:
        if self._goal.within:
            return any(is_within(name, package) for package in self._goal.within)
        # The standard library imports only itself.
        stdlib = sys.stdlib_module_names
        return name.partition(".")[0] not in stdlib or self._goal.module.partition(".")[0] in stdlib

    def _data(self, module: Module) -> bytes:
        tree = self._modules.tree
        return tree.read(module.source) if module.source and tree.is_file(module.source) else b""

    def _imports(self, module: Module) -> Iterator[tuple[str, int]]:
        if parent := module.name.rpartition(".")[0]:
            yield parent, 0
        data = self._data(module)
        try:
            running = ImportTime(read_source(data).tree)
        except Drift:
            self.unparsed.append(module.name)
            for match in _TOP_LEVEL_IMPORT.finditer(data):
                yield match[1].decode(), data.count(b"\n", 0, match.start()) + 1
            return
        yield from running.imports(module.package)
        for callee, line in running.foreign_calls(module.package):
            yield from ((name, line) for name in self._imported_by_calling(callee, module))

    def _imported_by_calling(self, callee: str, caller: Module) -> list[str]:
        """Calls are followed within the caller's own package, where a lazy import is easily set off again."""
        owner, _, name = callee.rpartition(".")
        if not is_within(owner, caller.name.partition(".")[0]) or not name.isidentifier():
            return []
        if callee not in self._calls:
            found = self._calls.setdefault(callee, [])
            if module := self._modules.find(owner):
                with contextlib.suppress(Drift):
                    running = ImportTime(read_source(self._data(module)).tree, name)
                    found += [imported for imported, _ in running.imports(module.package)]
                    for inner, _ in running.foreign_calls(module.package):
                        found += set(self._imported_by_calling(inner, module))
        return self._calls[callee]

    def describe(self, module: Module, line: int, name: str) -> str:
        if not line:
            return f"{module.name} is inside the package {name}"
        return f"{self._modules.tree.shown(module.path or '')}:{line} imports {name}"


def _with_parents(name: str) -> list[str]:
    parts = name.split(".")
    return [".".join(parts[:length]) for length in range(len(parts), 0, -1)] if name else []
