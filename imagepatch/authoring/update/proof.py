"""Finds the results that merged well and are wrong all the same, and says which hunk or step each came from."""

import posixpath
from collections.abc import Iterator, Sequence

from imagepatch.authoring.update.rebase_state import Contribution, Fault, RebaseState, is_resolution
from imagepatch.code.align.outline import Text
from imagepatch.code.merge.calls import Calls
from imagepatch.code.merge.missing_names import attributes_gained, defines, missing_names
from imagepatch.code.merge.unused_edits import unused_now
from imagepatch.core.drift import Drift
from imagepatch.core.results import Result
from imagepatch.core.trees.file import FileChange
from imagepatch.plan.gate.run import findings
from imagepatch.plan.gate.syntax import check_syntax

Faults = dict[str, Fault]


def misfitting_calls(states: Sequence[RebaseState]) -> Faults:
    """Calls that one side has written, to a function that the other has changed."""
    faults: Faults = {}
    for state in states:
        old, new = state.inputs.old, state.inputs.new
        old_root = old.root_of(state.patch)
        written = [state.applier.split(change.path) for change in _net_changes(state) if change.path.endswith(".py")]
        if old_root is None:
            continue
        for root, near in dict(written).items():
            paths = [path for other, path in written if other == root]
            base, result = old.version.pristine(old_root), new.release(root)
            for call in Calls(base, old.version.release(old_root), result, near).made_in(paths):
                faults.update(_blamed([state], posixpath.join(root, call.caller), call.line, call.reason))
            for call in Calls(base, new.pristine(root), result, near).made_to(paths):
                reason = f"{call.reason}, at {call.caller}:{call.line}"
                faults.update(_blamed([state], posixpath.join(root, call.callee), None, reason))
    return {key: fault for key, fault in faults.items() if not is_resolution(key)}  # a person has looked at those


def ineffective_edits(states: Sequence[RebaseState]) -> Faults:
    """Edits to a constant or a private function that upstream has stopped using."""
    faults: Faults = {}
    for state in states:
        old = state.inputs.old
        old_root = old.root_of(state.patch)
        if old_root is None or state.inputs.earlier:
            continue
        for change in _net_changes(state):
            root, path = state.applier.split(change.path)
            base, ours = Text.of(path, change.before.data or b""), Text.of(path, change.after.data or b"")
            for name in unused_now(base, ours, old.version.release(old_root), state.inputs.new.release(root)):
                faults.update(
                    _blamed([state], change.path, None, f"nothing uses {name} any more, so the edit does nothing")
                )
    return faults


def lost_attributes(states: Sequence[RebaseState]) -> Faults:
    """Attributes that an edit reads, that the old version had, and that nothing in the new one provides.

    Only for upstream's own commits, which are written for its own objects. A user's patch may mean another's.
    """
    faults: Faults = {}
    for state in states:
        old, new = state.inputs.old, state.inputs.new
        old_root = old.root_of(state.patch)
        if old_root is None or state.inputs.earlier or "missing-attribute" in state.patch.accept:
            continue
        for change in _net_changes(state):
            root, path = state.applier.split(change.path)
            gained = (
                attributes_gained(change.before.data or b"", change.after.data or b"") if path.endswith(".py") else []
            )
            for name in missing_names(gained, path, old.version.pristine(old_root), new.pristine(root)):
                is_patched_in = any(defines(each.after.data or b"", name) for each in new.overlay.changes())
                if not is_patched_in and not any(conflict.mentions(name) for conflict in state.conflicts):
                    reason = f"the patch reads the attribute {name}, which nothing in this version provides"
                    faults.update(_blamed([state], change.path, None, reason))
    return faults


def broken_code(states: Sequence[RebaseState]) -> Faults:
    """All at once, where a plan would stop at each patch's first. What only waits for a conflict is no fault."""
    if not states:
        return {}
    new, conflicts = states[0].inputs.new, [conflict for state in states for conflict in state.conflicts]
    waiting = {copy.path for conflict in conflicts for copy in conflict.copies} | {
        each.file for conflict in conflicts for each in conflict.findings
    }
    faults: Faults = {}
    for state in states:
        for change in _net_changes(state):
            try:
                if state.applier.split(change.path)[1] not in waiting and change not in new.proven:
                    check_syntax(new.view, change)
                    new.proven.add(change)
            except Drift as drift:
                faults.update(_blamed([state], change.path, drift.line, str(drift)))
    if faults:  # the package can't be read while a file doesn't parse
        return faults
    changes = new.overlay.changes()
    for finding in findings(new.view, changes):
        is_waiting = states[0].applier.split(finding.path)[1] in waiting
        if is_waiting or (finding.word and any(conflict.mentions(finding.word) for conflict in conflicts)):
            continue
        not_accepting = [state for state in states if finding.code not in state.patch.accept]
        path = finding.likely_cause(changes)
        if path and not any(
            path == each.change.path for state in states if state not in not_accepting for each in state.contributions
        ):
            faults.update(_blamed(not_accepting, path, finding.line if path == finding.path else None, finding.found))
    return faults


def failed_plans(states: Sequence[RebaseState], result: Result) -> Faults:
    """What only a plan of the whole spec shows, such as two patches that get in each other's way."""
    faults: Faults = {}
    drifted = {patch.id: patch for patch in result.patches if patch.state == "drifted"}
    for state in states:
        if patch := drifted.get(state.patch.id):
            shown = state.inputs.new.view.tree.shown
            named = [change.path for change in _net_changes(state) if shown(change.path) in patch.files[:1]]
            resolved = [each.change.path for each in state.contributions if is_resolution(each.key)]
            for path in named or resolved:
                faults.update(_blamed([state], path, patch.line if named else None, patch.message))
    return faults


def _net_changes(state: RebaseState) -> Iterator[FileChange]:
    net: dict[str, FileChange] = {}
    for _, change in state.contributions:
        net[change.path] = net.get(change.path, change)._replace(after=change.after)
    return iter(net.values())


def _blamed(states: Sequence[RebaseState], path: str, line: int | None, reason: str) -> Faults:
    """The file's edited copy, the last contribution that brought the faulty line, or else the last to the file."""
    suspects = [(state, each) for state in states for each in state.contributions if each.change.path == path]
    if not suspects:
        return {}
    state, last = suspects[-1]
    lines = Text(path, last.change.after.data or b"").stripped
    code = lines[line - 1] if line and line <= len(lines) else ""
    introducers = [each for _, each in suspects if code and _introduces(each, code)]
    resolutions = [each for _, each in suspects if is_resolution(each.key)]  # a copy holds all of its file
    culprit = (resolutions or introducers or [last])[-1]
    return {culprit.key: Fault(reason.removeprefix("that "), state.applier.split(path)[1], line)}


def _introduces(contribution: Contribution, code: str) -> bool:
    wanted = code.encode(errors="surrogateescape")
    _, before, after = contribution.change
    return (after.data or b"").count(wanted) > (before.data or b"").count(wanted)
