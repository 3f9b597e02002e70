"""Rebases the steps that are no diffs. What a step did to the old version is merged as a diff would be.

That merge says where its site is now, and whether upstream has the change. The step stays if it finds that site.
"""

import contextlib
import re
from collections.abc import Iterator, Sequence

from imagepatch.authoring.update.baseline import Effect
from imagepatch.authoring.update.conflict_copies import copies_for, plain_copy
from imagepatch.authoring.update.new_steps import steps_for
from imagepatch.authoring.update.patch_conflict import ConflictCopy, PatchConflict
from imagepatch.authoring.update.rebase_state import RebaseState
from imagepatch.authoring.update.result import Finding
from imagepatch.authoring.update.step_edits import shown_fix
from imagepatch.authoring.update.step_groups import step_key
from imagepatch.code.align.outline import Text
from imagepatch.code.merge.pieces import Piece
from imagepatch.code.merge.three_way import Merge
from imagepatch.code.merge.verdicts import Clash, Lost, Overlap
from imagepatch.core.drift import Absent, Drift
from imagepatch.core.trees.file import FileChange
from imagepatch.plan.edit.file_steps import Placed
from imagepatch.plan.outcome import Advice

_GUARDS = ("from", "count", "at_least", "position")  # keys whose drift says that upstream has changed its mind
_PLACES_ITS_OWN_CODE = ("lazy_import",)  # by what the file has now, so what it did before is no guide


class NeedsFix(Exception):
    """The patch has to be edited. `clean` has the files that its group of steps was found to merge cleanly."""

    def __init__(self, advice: Advice, placed: Placed, clean: set[str]) -> None:
        super().__init__(advice.words)
        self.advice, self.placed, self.clean = advice, placed, clean


class StepRebaser:
    """`refused` says, for some steps' numbers, why their fix can't be written."""

    def __init__(self, state: RebaseState, refused: dict[int, str]) -> None:
        self._state, self._refused = state, refused
        self._overlay = state.applier.overlay
        self._clean: set[str] = set()

    def rebase(self, group: Sequence[Placed], clean: set[str] | None = None) -> None:
        """Raises NeedsFix, whose `clean` may be given back."""
        conflicts_before = len(self._state.conflicts)
        # A conflict that is being settled may span the steps of several files.
        runs = [group] if self._state.inputs.earlier else self._runs_by_file(group)
        for run in runs:
            self._rebase_run(run, clean)
            clean = None
        self._state.join_conflicts(since=conflicts_before)

    def _runs_by_file(self, group: Sequence[Placed]) -> Iterator[Sequence[Placed]]:
        """No two share a file. Each is done while its syntax trees are still at hand."""
        last_steps = {effect.path: index for index, placed in enumerate(group) for effect in self._effects(placed)}
        start = end = 0
        for index, placed in enumerate(group):
            end = max([end, index, *(last_steps[effect.path] for effect in self._effects(placed))])
            if end == index:
                yield group[start : end + 1]
                start = end + 1

    def _rebase_run(self, group: Sequence[Placed], clean: set[str] | None) -> None:
        state = self._state
        earlier = {placed.number: state.earlier_conflicts([self._key(placed)]) for placed in group}
        if clean is None:
            clean = set() if any(earlier.values()) else self._cleanly_merged_files(group)
        self._clean = clean
        for placed in group:
            for conflict in earlier[placed.number]:
                steps = [other for other in group if conflict in earlier[other.number]]
                if placed is steps[-1]:
                    self._resolve(conflict, steps)
            if not earlier[placed.number]:
                self._rebase_step(placed, [each for each in self._effects(placed) if each.path not in clean])

    def _key(self, placed: Placed) -> str:
        return step_key(self._state.patch, placed)

    def _effects(self, placed: Placed) -> list[Effect]:
        effects = self._state.inputs.old.effects(self._state.patch.id, placed.number)
        return [effect for effect in effects if effect.after is not None]

    def _cleanly_merged_files(self, group: Sequence[Placed]) -> set[str]:
        """Those in which all the steps together give what the merge does. That saves a merge for each step."""
        state, mark = self._state, self._overlay.mark()
        net: dict[str, Effect] = {}
        for placed in group:
            for effect in self._effects(placed):
                net[effect.path] = net.get(effect.path, effect)._replace(after=effect.after)
        merges = {path: state.merge(effect) for path, effect in net.items() if not state.is_as_before(effect)}
        clean = set(net)
        for placed in group:
            changed = set()
            with contextlib.suppress(Drift):
                changed = set(self._texts(state.applier.put([placed]).changes))
            clean -= {effect.path for effect in self._effects(placed)} - changed
        results = self._texts(self._overlay.changes(since=mark))
        self._overlay.roll_back(mark)
        for path, merge in merges.items():
            if path in clean and (merge.conflicts or merge.renames or not merge.has_code_in(results)):
                clean.remove(path)
        return clean

    def _texts(self, changes: Sequence[FileChange]) -> dict[str, Text]:
        names = [(self._state.applier.split(change.path)[1], change.after.data) for change in changes]
        return {name: Text.of(name, data or b"") for name, data in names}

    def _rebase_step(self, placed: Placed, effects: list[Effect]) -> None:
        state, mark = self._state, self._overlay.mark()
        merges = [state.merge(effect) for effect in effects]
        is_upstream = bool(merges) and all(merge.has_code_already for merge in merges)
        if is_upstream and not _may_have_new_sites(placed):
            self._drop(placed, merges)
            return
        try:
            changes, outcome = state.applier.put([placed])
        except Drift as drift:
            if is_upstream or _import_has_gone(placed, merges, drift):
                self._drop(placed, merges)
            else:
                self._repair(placed, effects, str(drift), drift)
            return
        if changes:
            if reason := self._why_wrong(placed, merges, changes):
                self._overlay.roll_back(mark)
                self._repair(placed, effects, reason)
            else:
                self._keep(placed, mark)
        elif merges and not is_upstream and not _has_enough(placed, merges):
            self._repair(placed, effects, "it changes nothing any more, though upstream doesn't have its change")
        elif self._effects(placed):
            self._drop(placed, merges)
        elif outcome.files and not (outcome.warnings or outcome.accepted or outcome.skipped):
            is_our_own_edit = any(change.path in outcome.files for change in self._overlay.changes())
            if not is_our_own_edit:
                self._drop(placed, merges)

    def _why_wrong(self, placed: Placed, merges: Sequence[Merge], changes: Sequence[FileChange]) -> str:
        """For a step that applies."""
        if placed.kind in _PLACES_ITS_OWN_CODE or placed.step.creates_files:
            return ""
        results = self._texts(changes)
        for merge in merges:
            for piece in merge.conflicts:
                if _counts_for(placed, merge, piece):
                    return str(piece.conflict)
            if merge.renames and not _has_renames(merge, results, changes):
                return ", ".join(f"{old} is {new} now" for old, new in merge.renames.items())
            if placed.step.anchored and _misses_its_site(merge, results):
                return "it would change other code than before"
        return ""

    def _keep(self, placed: Placed, mark: int) -> None:
        state, key = self._state, self._key(placed)
        if key in state.inputs.faults:
            state.add_conflict_for_fault([key], state.inputs.faults[key], mark)
        else:
            state.contribute(key, mark)

    def _drop(self, placed: Placed, merges: Sequence[Merge]) -> None:
        state = self._state
        if placed.entry in state.params:
            state.findings.append(Finding("note", f"{_name(placed)}: upstream has it, but it stays for other params"))
            return
        state.no_ops.add(placed.entry)
        if merges and placed.step.anchored:
            state.steps[placed.entry] = []
            state.findings.append(
                Finding("dropped", f"{_name(placed)}: taken upstream", merges[0].base.path, None, "high")
            )

    def _repair(self, placed: Placed, effects: list[Effect], reason: str, drift: Drift | None = None) -> None:
        """By the names and places that the two versions show, or else by new steps for the merged code."""
        state = self._state
        merges = [state.merge(effect) for effect in effects]
        if placed.number in self._refused:
            self._add_conflict(placed, effects, f"{reason}; {self._refused[placed.number]}")
            return
        if advice := shown_fix(state, placed, merges):
            self._raise_if_fix_works(advice, placed, merges)
        is_a_guard = drift is not None and drift.key in _GUARDS
        if len(merges) == 1 and not merges[0].conflicts and not is_a_guard and _is_plain(state, placed):
            self._rewrite(placed, effects[0], merges[0])
            return
        self._add_conflict(placed, effects, f"{reason}; {drift.fix}" if drift and is_a_guard else reason, drift)

    def _raise_if_fix_works(self, advice: Advice, placed: Placed, merges: Sequence[Merge]) -> None:
        fixed = next(other for other in advice.patch.file_steps if other.number == placed.number)
        try:
            changes, _ = self._state.inputs.new.applier(advice.patch, self._overlay.copy()).put([fixed])
        except Drift:
            return
        if changes and not self._why_wrong(fixed, merges, changes):
            raise NeedsFix(advice, placed, self._clean)

    def _rewrite(self, placed: Placed, effect: Effect, merge: Merge) -> None:
        state, mark, conflicts_before = self._state, self._overlay.mark(), len(self._state.conflicts)
        state.put(state.root_for(effect), merge.result(merge.pieces))
        changes = self._overlay.changes(since=mark)
        self._keep(placed, mark)
        if not state.conflicts[conflicts_before:]:
            state.steps[placed.entry] = steps_for(state, changes, [])
            words = f"{_name(placed)}: merged by syntax, and written anew for the new version"
            state.findings.append(Finding("carried", words, next(iter(self._texts(changes)), ""), None, "medium"))

    def _add_conflict(self, placed: Placed, effects: list[Effect], reason: str, drift: Drift | None = None) -> None:
        state, reason = self._state, f"{_name(placed)}: {reason}"
        copies: list[ConflictCopy] = []
        for effect in effects:
            copies += copies_for(self._overlay, state.root_for(effect), state.merge(effect), review=reason)
        if not copies and drift and drift.path and self._overlay.is_file(drift.path):
            copies.append(plain_copy(self._overlay, *state.applier.split(drift.path)))
        state.add_conflict([self._key(placed)], [Finding("conflict", reason, copies[0].path if copies else "")], copies)

    def _resolve(self, conflict: PatchConflict, steps: Sequence[Placed]) -> None:
        """The steps stay as they are written if they give just what the user has."""
        state, mark = self._state, self._overlay.mark()
        as_written = None
        with contextlib.suppress(Drift):
            as_written = state.applier.put(steps).changes
        self._overlay.roll_back(mark)

        def write(changes: Sequence[FileChange]) -> None:
            if changes and changes == as_written:
                return
            params = [name for placed in steps for name in state.params.get(placed.entry, ())]
            new_steps = steps_for(state, changes, params)
            state.steps.update({placed.entry: [] for placed in steps})
            state.steps[steps[-1].entry] = new_steps

        state.resolve(conflict, write)


def _name(placed: Placed) -> str:
    return f"the `{placed.kind}` step on line {placed.origin.line}"


def _counts_for(placed: Placed, merge: Merge, piece: Piece) -> bool:
    """Whether a piece's conflict is one for its step too, which has found a site by its own rules."""
    if isinstance(piece.conflict, Clash):
        return True
    if placed.kind == "insert":
        return piece.home is not None and not _follows(placed)
    return merge.is_code and isinstance(piece.conflict, Overlap) and _names_all_that_it_replaces(placed)


def _names_all_that_it_replaces(placed: Placed) -> bool:
    """Unlike a step that leaves the old code open."""
    find = getattr(placed.step, "find", None)
    return placed.step.names_old_value or (find is not None and "$" not in getattr(find, "written", str(find)))


def _has_renames(merge: Merge, results: dict[str, Text], changes: Sequence[FileChange]) -> bool:
    """Whether a step's code has upstream's new names, and has them only where the merge has."""
    if not merge.conflicts:
        return merge.has_code_in(results)
    words = [re.compile(rb"\b%b\b" % re.escape(name.encode())) for rename in merge.renames.items() for name in rename]
    counts = [
        [len(word.findall(file.data or b"")) for word in words for file in (each.before, each.after)]
        for each in changes
    ]
    return all(count[::2] == count[1::2] for count in counts)


def _follows(placed: Placed) -> bool:
    """Whether the user has let it look for its code in all of the module."""
    return bool(getattr(placed.step, "follow", False)) or not getattr(placed.step, "in_", ())


def _misses_its_site(merge: Merge, results: dict[str, Text]) -> bool:
    """Whether the definitions that hold its code now are all as they were."""
    homes = [piece.home for piece in merge.pieces if piece.state != "upstream" and not isinstance(piece.conflict, Lost)]
    for home in filter(None, homes):
        edited = results[home.text.path].top.named(home.qualified_name) if home.text.path in results else home
        if not edited or (edited.whole_key != home.whole_key) or (edited is not home and not merge.changes_code):
            return False
    return any(homes)


def _import_has_gone(placed: Placed, merges: Sequence[Merge], drift: Drift) -> bool:
    """The functions that needed a lazy import are still in their file, which does without it now."""
    if placed.kind != "lazy_import" or not isinstance(drift, Absent) or drift.line or not merges:
        return False
    pieces = [(merge, piece) for merge in merges for piece in merge.pieces]
    return all(piece.home and piece.home.text.path == merge.base.path for merge, piece in pieces)


def _has_enough(placed: Placed, merges: Sequence[Merge]) -> bool:
    """Upstream has set a value of its own at the step's site, which meets its `at_least`."""
    conflicts = [piece.conflict for merge in merges for piece in merge.pieces if piece.state != "upstream"]
    return bool(getattr(placed.step, "at_least", None)) and all(isinstance(each, Overlap) for each in conflicts)


def _may_have_new_sites(placed: Placed) -> bool:
    has_glob = any("*" in name for name in (*placed.location.module, *placed.location.file))
    return has_glob or getattr(placed.step, "count", 1) == "all" or placed.kind in _PLACES_ITS_OWN_CODE


def _is_plain(state: RebaseState, placed: Placed) -> bool:
    """Whether it says no more than the one edit that it made, so that other steps can take its place."""
    step, has_choice = (
        placed.step,
        len([*placed.location.module, *placed.location.file]) > 1 or placed.is_in_alternative,
    )
    has_own_rule = step.creates_files or getattr(step, "at_least", None) or getattr(step, "count", 1) != 1
    return not (has_choice or has_own_rule or _may_have_new_sites(placed) or placed.entry in state.params)
