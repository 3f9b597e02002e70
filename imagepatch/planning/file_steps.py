"""Plans a patch's steps on files, in one Python environment."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from imagepatch.core.drift import Absent, Drift
from imagepatch.fs.file import File, read_file
from imagepatch.fs.tree import Tree
from imagepatch.planning.locate import Candidate, alternatives, not_found
from imagepatch.planning.outcome import Outcome
from imagepatch.planning.stack import Action, Stack
from imagepatch.planning.workspace import Workspace
from imagepatch.pyenv.environment import Environment
from imagepatch.pyenv.modules import Modules
from imagepatch.spec.model import Patch, PlacedStep
from imagepatch.steps.base import Context, FileStep


class FilePlanner:
    """`patches` are all those of the run. `start` is the tree before any of them is planned."""

    def __init__(self, workspace: Workspace, start: Tree, environment: Environment, patches: Sequence[Patch]) -> None:
        self.workspace = workspace
        self.modules = Modules(workspace, environment)
        self._start, self._patches = start, patches
        self._index = {patch.id: index for index, patch in enumerate(patches)}

    def plan(self, patch: Patch, number: int, outcome: Outcome) -> bool:
        """Put one step in place, in the files that hold its code. Returns False if it already was."""
        placed = patch.steps[number]
        step = placed.step
        assert isinstance(step, FileStep)
        groups = self._groups(placed)
        if not any(groups):
            raise not_found(self.modules, placed.location)
        only = sum(map(len, groups)) == 1
        misses: list[Absent] = []
        for group in groups:
            if not only:
                group = [candidate for candidate in group if self._may_hold(patch, number, candidate)]
            results = self._plan_group(patch, number, group, only, misses, outcome)
            for candidate, file in results.items():
                outcome.files[candidate.path] = self.modules.root_of(candidate.path)
                self._warn_of_copies(placed, candidate, outcome)
                if file:
                    self.workspace.put(candidate.path, file)
            if results:
                return any(results.values())
        if not misses:  # a glance ruled out every file; a proper look at the first words the report
            self._plan_group(patch, number, next(filter(None, groups))[:1], False, misses, Outcome(patch))
        miss = next((miss for miss in misses if miss.line), misses[0]) if misses else Absent("the code", "none")
        if any(name.endswith(".**") for name in placed.location.module) and not miss.line:
            miss = Absent(miss.expected, f"none in {' or '.join(placed.location.module)}", fix=miss.fix, key=miss.key)
        raise miss

    def _groups(self, placed: PlacedStep) -> list[list[Candidate]]:
        groups = list(alternatives(self.modules, placed.location))
        existing = [[candidate for candidate in group if self.workspace.is_file(candidate.path)] for group in groups]
        if any(existing) or not placed.location.file:
            return existing
        # A later step may have deleted or renamed the file.
        missing = groups[0][0]
        step = placed.step
        keep = isinstance(step, FileStep) and (step.creates_files or self._stack.is_shared(missing.path))
        return [[missing]] if keep else []

    def _may_hold(self, patch: Patch, number: int, candidate: Candidate) -> bool:
        placed = patch.steps[number]
        assert isinstance(placed.step, FileStep)
        file = read_file(self.workspace, candidate.path)
        if placed.step.anchored:
            return placed.step.may_hold(file.data or b"") or self._stack.has_beneath(
                self._action(patch, number, candidate)
            )
        guides = [
            index
            for index, other in enumerate(patch.steps)
            if other.location == placed.location and isinstance(other.step, FileStep) and other.step.anchored
        ]
        return not guides or any(self._holds(patch, index, candidate) for index in guides)

    def _holds(self, patch: Patch, number: int, candidate: Candidate) -> bool:
        try:
            if self._may_hold(patch, number, candidate):
                self._plan_file(self._action(patch, number, candidate))
                return True
        except Drift as drift:
            return not isinstance(drift, Absent)
        return False

    def _plan_group(
        self, patch: Patch, number: int, group: list[Candidate], only: bool, misses: list[Absent], outcome: Outcome
    ) -> dict[Candidate, File | None]:
        """The new content of each file that holds the code; None where the step is in place."""
        results: dict[Candidate, File | None] = {}
        miscounted: dict[Candidate, Drift] = {}
        for candidate in group:
            action = self._action(patch, number, candidate, outcome.warn)
            try:
                trusted = (only or len(patch.steps) == 1) and self._is_recorded(patch, action)
                results[candidate] = None if trusted else self._plan_file(action)
            except Absent as miss:
                misses.append(miss)
            except Drift as drift:
                if not drift.sites:
                    raise
                miscounted[candidate] = drift
        # In `pkg.**`, a count may be that of each module, or that of them all.
        total = sum(drift.sites for drift in miscounted.values())
        for candidate, miscount in miscounted.items():
            action = self._action(patch, number, candidate, outcome.warn)
            if results.keys() - miscounted.keys() or total != getattr(action.step, "count", None):
                raise miscount
            results[candidate] = self._plan_file(action._replace(step=dataclasses.replace(action.step, count="all")))  # type: ignore[type-var]
        return results

    def _is_recorded(self, patch: Patch, action: Action) -> bool:
        """Whether the file is, byte for byte, what we wrote with this very patch in it. That saves parsing it."""
        history = self.workspace.histories.get(action.context.path)
        layers = history.layers if history else ()
        at = next((i for i, layer in enumerate(layers) if layer[:2] == (patch.id, patch.fingerprint)), None)
        if at is None or not self.workspace.is_as_recorded(action.context.path):
            return False
        if history and history.latest.mode != read_file(self.workspace, action.context.path).mode:
            return False
        return not action.step.overwrites or all(layer.patch in self._index for layer in layers[at:])

    def _plan_file(self, action: Action) -> File | None:
        step, context = action.step, action.context
        file = read_file(self.workspace, context.path)
        try:
            if self._stack.has_beneath(action):
                return None
            if file.data is None and not step.creates_files:
                raise Absent("the file", "none", fix="correct `file`", key="file")
            result = step.plan(file, context)
            if result == file:
                return None
            self._check_settled(action, file, result)
        except RecursionError:
            raise Drift(
                "code that can be compared", "code nested too deeply", fix="use a `text` or `diff` step"
            ) from None
        except Drift as drift:
            drift.path = drift.path or context.path
            raise
        return result

    def _check_settled(self, action: Action, before: File, after: File) -> None:
        """A step that would act again on its own result would act on every run."""
        try:
            if action.step.is_in_place(after, action.context._replace(warn=lambda _: None)):
                return
            found = "that it would change its own result again"
        except Drift as drift:
            found = f"that on its own result it would find {drift.found}"
        if action.context.path.endswith(".py") and after.data is not None:
            from imagepatch.source.proof import prove_compiles

            prove_compiles(before.data, after.data)
        raise Drift("a step that is done after one run", found, fix="make the new code easier to tell from the old")

    def _warn_of_copies(self, placed: PlacedStep, candidate: Candidate, outcome: Outcome) -> None:
        if candidate.path.endswith(".py") and not any(file.startswith("/") for file in placed.location.file):
            for other in self.modules.hidden_copies(candidate.module, candidate.path):
                if self.modules.canonical(other) != candidate.path:
                    outcome.warn(f"it hides another copy, which is not patched: {self.workspace.shown(other)}")

    def _action(
        self, patch: Patch, number: int, candidate: Candidate, warn: Callable[[str], None] = lambda _: None
    ) -> Action:
        def neighbours(words: Sequence[str]) -> Iterator[tuple[str, str, bytes]]:
            for module in self.modules.walk(candidate.module.partition(".")[0]):
                if module.source and module.name != candidate.module and self.workspace.is_file(module.source):
                    data = self.workspace.read(module.source)
                    if all(word.encode() in data for word in words):
                        yield module.name, module.package, data

        step = patch.steps[number].step
        assert isinstance(step, FileStep)
        context = Context(
            patch.id, number + 1, *candidate, neighbours, warn, lambda path: read_file(self.workspace, path)
        )
        return Action((self._index[patch.id], number), step, context)

    @cached_property
    def _stack(self) -> Stack:
        modules = Modules(self._start, self.modules.environment)
        actions = (
            self._action(patch, number, candidate)
            for patch in self._patches
            for number, placed in enumerate(patch.steps)
            if isinstance(placed.step, FileStep)
            for group in alternatives(modules, placed.location)
            for candidate in group
        )
        return Stack(self._start, actions)
