"""Keeps `revert` from taking out what another file still needs."""

from collections.abc import Iterator, Mapping, Sequence

from imagepatch.core.drift import Drift
from imagepatch.fs.file import FileChange
from imagepatch.planning.package_proof import Fault, package_faults
from imagepatch.planning.view import View
from imagepatch.record.model import History


def still_needed(view: View, changes: Sequence[FileChange], remaining: Mapping[str, History]) -> Iterator[Drift]:
    """`remaining` is the record after the changes. A fault that the original files have too may come back."""
    if not any(history.stages for history in remaining.values()):
        return
    faults = [fault for fault in package_faults(view, changes) if fault.is_sure]
    if not faults:
        return
    original = {(fault.user, fault.word) for fault in package_faults(view, _back_to_originals(view))}
    for fault in faults:
        if (fault.user, fault.word) not in original:
            drift = Drift("the rest of the package to work without it", fault.drift.found, fix=_fix(fault, remaining))
            drift.path = fault.drift.path
            yield drift


def _back_to_originals(view: View) -> list[FileChange]:
    changes = []
    for path, history in view.store.record.files.items():
        original = view.store.file(history.original)
        if original and history.latest.is_at(view.tree, path):
            changes.append(FileChange(path, history.latest.read(view.tree, path), original))
    return changes


def _fix(fault: Fault, remaining: Mapping[str, History]) -> str:
    if fault.user != fault.drift.path and fault.user in remaining and remaining[fault.user].patches:
        return f"revert {' '.join(remaining[fault.user].patches)} too"
    return f"also revert the patch that removed or needs {fault.word}"
