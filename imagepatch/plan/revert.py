"""Plans taking patches out again, from the record alone."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set

from imagepatch.core.drift import Drift
from imagepatch.core.errors import MachineError, UsageError, choose_from
from imagepatch.core.record import History
from imagepatch.core.results import PatchResult, Result
from imagepatch.core.trees.overlay import Overlay
from imagepatch.core.trees.tree import is_inside
from imagepatch.plan.check.needed_packages import breakages
from imagepatch.plan.check.still_needed import still_needed
from imagepatch.plan.record.change_set import change_set, recovery_only
from imagepatch.plan.record.claims import notes_on_heirs
from imagepatch.plan.result import Plan, shown_changes
from imagepatch.targets.record.ledger import Ledger
from imagepatch.targets.record.store import Store
from imagepatch.targets.view import View

_FORGOTTEN = "the file has changed since, so it is left as it is, with or without the patch, and forgotten"


def plan_revert(ids: Sequence[str], view: View, *, keep_changed: bool) -> Plan:
    """Without ids, all the recorded patches that the view covers."""
    _refuse_unusable(view.store)
    if not ids:
        _refuse_unknown_patches(view)
    histories = {
        path: history
        for path, history in view.store.record.files.items()
        if not view.is_narrowed or view.covers(history.root, path)
    }
    chosen = _chosen(ids, histories, view)
    reversal = _Reversal(view, keep_changed=keep_changed)
    wanted = set(chosen)
    for path, history in histories.items():
        if here := wanted.intersection(history.patches):
            reversal.revert_file(path, here)
    reversal.check_the_package(histories)
    paths = _paths_by_patch(histories)
    result = Result(
        patches=tuple(reversal.result(patch, paths[patch]) for patch in chosen),
        changes=shown_changes(view, reversal.ledger, reversal.overlay.changes()),
        notes=(*_notes(view, ids, histories), *notes_on_heirs(view, reversal.ledger), *dict.fromkeys(reversal.notes)),
    )
    if not result.ok:
        return Plan(result, recovery_only(view))
    return Plan(result, change_set(view, reversal.overlay, reversal.ledger))


def _paths_by_patch(histories: Mapping[str, History]) -> dict[str, list[str]]:
    paths = defaultdict(list)
    for path, history in histories.items():
        for patch in dict.fromkeys(history.patches):
            paths[patch].append(path)
    return paths


def _refuse_unusable(store: Store) -> None:
    if store.is_newer:
        raise MachineError(f"can't revert: {store.problem}", "upgrade imagepatch")
    if store.problem:
        fix = "reinstall the patched packages; the copies in `originals` beside it are named by their hash"
        raise MachineError(f"can't revert: {store.problem}", fix)


def _refuse_unknown_patches(view: View) -> None:
    """To revert everything, the record must know of everything."""
    if loss := view.store.loss:
        fix = (
            "reinstall the patched packages, then delete the state folder; "
            "`revert ID` still takes out what was applied since"
        )
        raise MachineError(f"can't revert everything: {loss}", fix)
    if view.other_states:
        message = f"can't revert everything: {view.store.folder} and {view.other_states[0]} each hold a record"
        raise UsageError(message, "run it once for each, and name that folder with --state")


def _chosen(ids: Sequence[str], histories: Mapping[str, History], view: View) -> list[str]:
    """In the record's order."""
    known = list(dict.fromkeys(patch for history in histories.values() for patch in history.patches))
    unknown = [patch for patch in ids if patch not in known]
    if unknown:
        hint = choose_from(unknown[0], known) if known else "give the same --root, --path and --state as to `apply`"
        if view.other_states:
            hint = f"{view.other_states[0]} holds a record too; name it with --state"
        raise UsageError(f"no patch `{unknown[0]}` is recorded in {view.store.folder}", hint)
    return [patch for patch in known if not ids or patch in ids]


def _notes(view: View, ids: Sequence[str], covered: Mapping[str, History]) -> tuple[str, ...]:
    """What the user may take for reverted, though it is not."""
    store = view.store
    if not store.record.files:
        return (f"nothing is recorded in {store.folder}",)
    notes = []
    for path, history in store.record.files.items():
        staying = [patch for patch in history.patches if not ids or patch in ids]
        if staying and path not in covered:
            notes.append(f"{view.tree.shown(path)} is outside what was named, and keeps {', '.join(staying)}")
    if store.loss:
        notes.append(f"{store.loss}; what only that record knew of stays applied")
    notes += [f"{folder} holds a record too, which was not read" for folder in view.other_states]
    return tuple(notes)


class _Reversal:
    def __init__(self, view: View, *, keep_changed: bool) -> None:
        self.overlay, self.ledger = Overlay(view.tree), Ledger(view.store)
        self._view, self._keep_changed = view, keep_changed
        self._refusals: dict[str, Drift] = {}
        self._rebuilt: set[str] = set()
        self.notes: list[str] = []

    def revert_file(self, path: str, patches: Set[str]) -> None:
        try:
            self._refuse_path_elsewhere(path)
            self._revert_file(path, patches)
        except Drift as drift:
            drift.path = path
            self._refusals.update(dict.fromkeys(patches, drift))

    def _refuse_path_elsewhere(self, path: str) -> None:
        """A record that came with a checkout must not be able to make a file anywhere else."""
        paths = self._view.paths
        was_deleted = not self.ledger.histories[path].latest.sha256
        if was_deleted and paths and not any(is_inside(path, folder) for folder in paths):
            raise Drift("a file under --path", "a path elsewhere", fix="revert without --path")

    def _revert_file(self, path: str, patches: Set[str]) -> None:
        history = self.ledger.histories[path]
        current = history.latest.read(self.overlay, path)
        is_ours = history.latest.matches(current)
        if is_ours and patches.isdisjoint(history.displaced):
            self._take_out(path, patches)
            return
        if not self._keep_changed and not history.original.matches(current):
            fix = "add --keep-changed to leave this file as it is, and revert the rest"
            found = "that it has changed since, by an overlay or by hand"
            raise Drift("the file as imagepatch wrote it", found, fix=fix)
        if is_ours and any(author.patch in patches for author in history.authors):
            self._take_out(path, patches)
        self.ledger.forget(self.overlay, path, patches)

    def _take_out(self, path: str, patches: Set[str]) -> None:
        stages = self.ledger.histories[path].stages
        self.ledger.take_out(self.overlay, path, {stage for stage in stages if stage.author.patch in patches})
        self._rebuilt.add(path)

    def check_the_package(self, histories: Mapping[str, History]) -> None:
        if self._refusals:
            return  # some files are still as they were, so this is no end result
        drifts = list(still_needed(self._view, self.overlay.changes(), self.ledger.histories))
        for breakage in breakages(self._view, self.overlay, self.ledger.histories):
            if breakage.users:
                drifts.append(breakage.refusal)
            else:
                self.notes.append(f"this leaves a requirement unmet: {breakage.words}")
        for drift in drifts:
            self._refusals.update(dict.fromkeys(histories[drift.path or ""].patches, drift))

    def result(self, patch: str, paths: Sequence[str]) -> PatchResult:
        shown = self._view.tree.shown
        if refusal := self._refusals.get(patch):
            return PatchResult(
                patch,
                "drifted",
                severity="error",
                files=(shown(refusal.path or ""),),
                message=str(refusal),
                expected=refusal.expected,
                found=refusal.found,
                hint=refusal.fix,
                code="cannot-revert",
            )
        files = tuple(map(shown, paths))
        if self._rebuilt.isdisjoint(paths):
            return PatchResult(patch, "skipped", files=files, message=_FORGOTTEN)
        return PatchResult(patch, "pending", files=files, message="it would be reverted")
