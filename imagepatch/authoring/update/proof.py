"""Finds the results that merged well and are wrong all the same, and says which hunk or step each came from."""

import posixpath
from collections.abc import Iterator, Sequence

from imagepatch.authoring.update.patch_state import Contribution, Fault, Work, is_resolution
from imagepatch.code.align.outline import Text
from imagepatch.code.merge.calls import Calls
from imagepatch.code.merge.unused_edits import unused_now
from imagepatch.core.drift import Drift
from imagepatch.core.results import Result
from imagepatch.core.trees.file import FileChange
from imagepatch.plan.gate.run import findings
from imagepatch.plan.gate.syntax import check_syntax

Faults = dict[str, Fault]


def misfitting_calls(works: Sequence[Work]) -> Faults:
    """Calls that one side has written, to a function that the other has changed."""
    faults: Faults = {}
    for work in works:
        old, new = work.setting.old, work.setting.new
        old_root = old.root_of(work.patch)
        written = [work.bench.split(change.path) for change in _net_changes(work) if change.path.endswith(".py")]
        if old_root is None:
            continue
        for root, near in dict(written).items():
            paths = [path for other, path in written if other == root]
            base, result = old.side.pristine(old_root), new.release(root)
            for call in Calls(base, old.side.release(old_root), result, near).made_in(paths):
                faults.update(_blamed([work], posixpath.join(root, call.caller), call.line, call.reason))
            for call in Calls(base, new.pristine(root), result, near).made_to(paths):
                reason = f"{call.reason}, at {call.caller}:{call.line}"
                faults.update(_blamed([work], posixpath.join(root, call.callee), None, reason))
    return {key: fault for key, fault in faults.items() if not is_resolution(key)}  # a person has looked at those


def idle_edits(works: Sequence[Work]) -> Faults:
    """Edits to a constant or a private function that upstream has stopped using."""
    faults: Faults = {}
    for work in works:
        old = work.setting.old
        old_root = old.root_of(work.patch)
        if old_root is None or work.setting.earlier:
            continue
        for change in _net_changes(work):
            root, path = work.bench.split(change.path)
            base, ours = Text.of(path, change.before.data or b""), Text.of(path, change.after.data or b"")
            for name in unused_now(base, ours, old.side.release(old_root), work.setting.new.release(root)):
                faults.update(
                    _blamed([work], change.path, None, f"nothing uses {name} any more, so the edit does nothing")
                )
    return faults


def broken_code(works: Sequence[Work]) -> Faults:
    """All at once, where a plan would stop at each patch's first. What only waits for a conflict is no fault."""
    if not works:
        return {}
    new, holds = works[0].setting.new, [hold for work in works for hold in work.holds]
    waiting = {copy.path for hold in holds for copy in hold.copies} | {
        each.file for hold in holds for each in hold.findings
    }
    faults: Faults = {}
    for work in works:
        for change in _net_changes(work):
            try:
                if work.bench.split(change.path)[1] not in waiting and change not in new.proven:
                    check_syntax(new.view, change)
                    new.proven.add(change)
            except Drift as drift:
                faults.update(_blamed([work], change.path, drift.line, str(drift)))
    if faults:  # the package can't be read while a file doesn't parse
        return faults
    changes = new.overlay.changes()
    for finding in findings(new.view, changes):
        is_waiting = works[0].bench.split(finding.path)[1] in waiting
        if is_waiting or (finding.word and any(hold.mentions(finding.word) for hold in holds)):
            continue
        doubting = [work for work in works if finding.code not in work.patch.accept]
        path = finding.likely_cause(changes)
        if path and not any(
            path == each.change.path for work in works if work not in doubting for each in work.contributions
        ):
            faults.update(_blamed(doubting, path, finding.line if path == finding.path else None, finding.found))
    return faults


def failed_plans(works: Sequence[Work], result: Result) -> Faults:
    """What only a plan of the whole spec shows, such as two patches that get in each other's way."""
    faults: Faults = {}
    drifted = {patch.id: patch for patch in result.patches if patch.state == "drifted"}
    for work in works:
        if patch := drifted.get(work.patch.id):
            shown = work.setting.new.view.tree.shown
            named = [change.path for change in _net_changes(work) if shown(change.path) in patch.files[:1]]
            resolved = [each.change.path for each in work.contributions if is_resolution(each.key)]
            for path in named or resolved:
                faults.update(_blamed([work], path, patch.line if named else None, patch.message))
    return faults


def _net_changes(work: Work) -> Iterator[FileChange]:
    net: dict[str, FileChange] = {}
    for _, change in work.contributions:
        net[change.path] = net.get(change.path, change)._replace(after=change.after)
    return iter(net.values())


def _blamed(works: Sequence[Work], path: str, line: int | None, reason: str) -> Faults:
    """The file's edited copy, the last contribution that brought the faulty line, or else the last to the file."""
    suspects = [(work, each) for work in works for each in work.contributions if each.change.path == path]
    if not suspects:
        return {}
    work, last = suspects[-1]
    lines = Text(path, last.change.after.data or b"").stripped
    code = lines[line - 1] if line and line <= len(lines) else ""
    bringers = [each for _, each in suspects if code and _brings(each, code)]
    resolutions = [each for _, each in suspects if is_resolution(each.key)]  # a copy holds all of its file
    culprit = (resolutions or bringers or [last])[-1]
    return {culprit.key: Fault(reason.removeprefix("that "), work.bench.split(path)[1], line)}


def _brings(contribution: Contribution, code: str) -> bool:
    wanted = code.encode(errors="surrogateescape")
    _, before, after = contribution.change
    return (after.data or b"").count(wanted) > (before.data or b"").count(wanted)
