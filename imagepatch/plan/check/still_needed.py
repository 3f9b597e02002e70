"""Keeps `revert` and `--prune` from taking out what other code still needs."""

from collections.abc import Iterator, Mapping, Sequence

from imagepatch.core.drift import Drift
from imagepatch.core.record import History, Stage
from imagepatch.core.trees.file import FileChange
from imagepatch.plan.gate.baseline import on_baseline
from imagepatch.plan.gate.run import findings
from imagepatch.plan.gate.syntax import check_syntax
from imagepatch.targets.view import View

# A patch may well have been there to change which definition wins, or what a name means.
_FAILURES = ("bad-call", "shifted-argument", "undefined-name", "missing-import", "missing-attribute", "bad-operation")


def still_needed(view: View, changes: Sequence[FileChange], remaining: Mapping[str, History]) -> Iterator[Drift]:
    """`remaining` is the record after the changes. A fault that the original files have too may come back.

    Each drift's path is that of a file whose change causes it.
    """
    if not any(history.stages for history in remaining.values()):
        return
    for change in changes:
        try:
            if remaining[change.path].has_edits:
                check_syntax(view, change)
        except Drift as drift:
            yield _refusal(drift.found, change.path, change.path, remaining)
            return
    baseline = [
        change
        for change in changes
        if _installs(view.store.record.files.get(change.path)) != _installs(remaining[change.path])
    ]
    on_packages, changes = on_baseline(view, baseline, changes)
    faults = [finding for finding in findings(on_packages, changes) if finding.code in (*_FAILURES, "broken-file")]
    if not faults:
        return
    original = {finding.identity for finding in findings(view, _back_to_originals(view))}
    for fault in faults:
        if fault.identity not in original:
            found = f"{fault.found} ({view.tree.shown(fault.path)}:{fault.line})"
            cause = fault.likely_cause(changes)
            for change in changes:
                if cause in (None, change.path):
                    yield _refusal(found, change.path, fault.path, remaining)


def _installs(history: History | None) -> list[Stage]:
    return [stage for stage in history.stages if stage.package] if history else []


def _back_to_originals(view: View) -> list[FileChange]:
    changes = []
    for path, history in view.store.record.files.items():
        edits = history.since_install
        original = view.store.file(edits.original) if edits.stages else None
        if original and history.latest.is_at(view.tree, path):
            changes.append(FileChange(path, history.latest.read(view.tree, path), original))
    return changes


def _refusal(found: str, cause: str, user: str, remaining: Mapping[str, History]) -> Drift:
    others = " ".join(remaining[user].patches) if user in remaining else ""
    if others:
        return Drift(f"{others} to work without it", found, path=cause, fix=f"revert {others} too")
    return Drift(
        "the rest of the package to work without it", found, path=cause, fix="also revert the patch that needs it"
    )
