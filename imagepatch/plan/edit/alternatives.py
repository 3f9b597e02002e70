"""Chooses among the alternatives of each `one_of`, by trying them and taking the edits back."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from imagepatch.core.drift import Drift
from imagepatch.core.trees.overlay import Overlay
from imagepatch.plan.edit.file_steps import FilePlanner, Placed
from imagepatch.plan.gate.run import findings
from imagepatch.plan.gate.syntax import check_syntax
from imagepatch.plan.outcome import Outcome
from imagepatch.spec.model import Patch
from imagepatch.targets.view import View


@dataclass
class Route:
    """Steps of which none is an alternative to another."""

    steps: list[Placed] = field(default_factory=list)
    by_record: bool = False  # the files alone don't show that they are in place
    passed_over: list[Drift] = field(default_factory=list)  # to report too, if these steps drift


@dataclass
class _Attempt:
    route: Route
    number: int  # of the alternative, from 1
    writes: bool = False
    is_weak: bool = False  # it seems present, with a warning or a doubt that it accepts
    drift: Drift | None = None  # of its own steps
    fault: Drift | None = None  # of its result, which a later `one_of` or patch may still mend

    @property
    def is_sound(self) -> bool:
        return not (self.drift or self.fault or self.is_weak)

    @property
    def is_present(self) -> bool:
        return not self.drift and not self.writes


class Chooser:
    def __init__(self, view: View, planner: FilePlanner, patch: Patch) -> None:
        self._view, self._planner, self._patch = view, planner, patch
        self._overlay = planner.overlay
        self._start = self._overlay.mark()
        self._earlier_changes = self._overlay.changes()
        self._is_intact = planner.recorded.is_intact(patch) or planner.shipped.is_intact(patch)

    def route(self, steps: Sequence[Placed], depth: int = 0, following: Sequence[Placed] = ()) -> Route:
        """Where no alternative fits, it has the first, whose drift then shows. `following` come after the steps."""
        route = Route()
        entries = [list(entry) for _, entry in itertools.groupby(steps, lambda placed: placed.address[: depth + 1])]
        for index, entry in enumerate(entries):
            if len(entry[0].address) <= depth + 1:
                route.steps += entry
                continue
            later = [placed for other in entries[index + 1 :] for placed in other if len(placed.address) == depth + 1]
            with self._trial():
                with contextlib.suppress(Drift):  # planning the route will raise it again
                    self._put(route.steps, Outcome(self._patch), by_content=not route.by_record)
                chosen = self._choose(entry, depth + 1, [*later, *following])
            route.steps += chosen.steps
            route.by_record |= chosen.by_record
            route.passed_over += chosen.passed_over
        return route

    def _choose(self, steps: Sequence[Placed], depth: int, following: Sequence[Placed]) -> Route:
        alternatives = [list(each) for _, each in itertools.groupby(steps, lambda placed: placed.address[depth])]
        routes = [self.route(alternative, depth + 1, following) for alternative in alternatives]
        attempts = [self._try(route, number, following) for number, route in enumerate(routes, 1)]
        if self._is_intact and (applied := self._as_applied(attempts)):
            return applied
        chosen = next((attempt for attempt in attempts if attempt.is_sound), None)
        if chosen:
            return chosen.route
        chosen = next((attempt for attempt in attempts if not attempt.drift), attempts[0])
        if chosen.drift or chosen.fault:
            chosen.route.passed_over += [drift for other in attempts if other is not chosen for drift in _why(other)]
        return chosen.route

    def _as_applied(self, attempts: Sequence[_Attempt]) -> Route | None:
        """Nothing has touched the patch's files since it went in, so one alternative is there."""
        present = [attempt for attempt in attempts if attempt.is_present]
        if present:
            return min(present, key=lambda attempt: attempt.is_weak).route
        for attempt in attempts:
            with self._trial(), contextlib.suppress(Drift):
                if not self._put(attempt.route.steps, Outcome(self._patch), by_content=False):
                    return Route(attempt.route.steps, by_record=True)
        return None

    def _try(self, route: Route, number: int, following: Sequence[Placed]) -> _Attempt:
        attempt, outcome = _Attempt(route, number), Outcome(self._patch)
        with self._trial() as first_check:
            try:
                attempt.writes = self._put(route.steps, outcome, by_content=not route.by_record)
            except Drift as drift:
                attempt.drift = drift
                return attempt
            attempt.is_weak = bool(outcome.warnings or outcome.accepted) and not attempt.writes
            if attempt.writes:
                attempt.fault = self._fault(following, first_check)
        return attempt

    def _fault(self, following: Sequence[Placed], first_check: int) -> Drift | None:
        try:
            self._put(following, Outcome(self._patch), by_content=False)
            for change in self._overlay.changes(since=self._start):
                check_syntax(self._view, change)
            for deferred in self._planner.jobs.deferred[first_check:]:
                deferred.check()
        except Drift as drift:
            return drift
        before = Overlay(self._view.tree, self._earlier_changes)
        found = findings(self._view.on(before), self._overlay.changes(since=self._start))
        return next((finding.as_drift() for finding in found if finding.code not in self._patch.accept), None)

    def _put(self, steps: Sequence[Placed], outcome: Outcome, *, by_content: bool) -> bool:
        """Returns whether anything was written."""
        wrote = False
        for placed in steps:
            wrote |= self._planner.plan(placed, outcome, by_content=by_content and placed.is_in_alternative)
        return wrote

    @contextlib.contextmanager
    def _trial(self) -> Iterator[int]:
        """Gives the index of the first check that is deferred inside it."""
        mark, deferred = self._overlay.mark(), self._planner.jobs.deferred
        first_check = len(deferred)
        try:
            yield first_check
        finally:
            self._overlay.roll_back(mark)
            del deferred[first_check:]


def _why(attempt: _Attempt) -> list[Drift]:
    drift = attempt.drift or attempt.fault
    if not drift:
        return []
    drift.expected += f", for alternative {attempt.number}"
    return [drift, *attempt.route.passed_over]
