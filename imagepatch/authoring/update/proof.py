"""Finds the results that merged well and are wrong all the same, and says which hunk or step each came from."""

import functools
from collections.abc import Iterator, Sequence

from imagepatch.authoring.update.work import Contribution, Fault, Work
from imagepatch.core.drift import Drift
from imagepatch.core.results import Result
from imagepatch.fs.file import FileChange
from imagepatch.merging.outline import Text
from imagepatch.merging.positions import passed_at
from imagepatch.planning.checks.gate import findings
from imagepatch.planning.checks.syntax import check_syntax

Faults = dict[str, Fault]


def misplaced_arguments(work: Work) -> Faults:
    """Calls that pass a new parameter by position, where upstream has put one of its own."""
    faults: Faults = {}
    old = work.setting.old
    effects = [effect for placed in work.patch.file_steps for effect in old.effects(work.patch.id, placed.number)]
    text_of = functools.cache(lambda data: Text("", data or b""))
    for shift in work.shifts:
        for change in _net_changes(work):
            after = passed_at(text_of(change.after.data), shift)
            if not after:
                continue
            for key in after.keys() - passed_at(text_of(change.before.data), shift).keys():
                if not any(key in passed_at(text_of(effect.after), shift) for effect in effects):
                    continue
                reason = f"upstream's {shift.callee} has a new parameter, so this call misses {shift.parameter}"
                faults.update(_blamed([work], change.path, after[key] + 1, reason))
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
    drifted = {patch.id: patch for patch in result.patches if patch.state == "drifted" and patch.files}
    for work in works:
        if patch := drifted.get(work.patch.id):
            shown = work.setting.new.view.tree.shown
            for change in _net_changes(work):
                if shown(change.path) == patch.files[0]:
                    faults.update(_blamed([work], change.path, patch.line, patch.message))
    return faults


def _net_changes(work: Work) -> Iterator[FileChange]:
    net: dict[str, FileChange] = {}
    for _, change in work.contributions:
        net[change.path] = net.get(change.path, change)._replace(after=change.after)
    return iter(net.values())


def _blamed(works: Sequence[Work], path: str, line: int | None, reason: str) -> Faults:
    """The last contribution that brought the faulty line, or else the last to the file."""
    suspects = [(work, each) for work in works for each in work.contributions if each.change.path == path]
    if not suspects:
        return {}
    work, last = suspects[-1]
    lines = Text(path, last.change.after.data or b"").stripped
    code = lines[line - 1] if line and line <= len(lines) else ""
    bringers = [each for _, each in suspects if code and _brings(each, code)]
    culprit = bringers[-1] if bringers else last
    return {culprit.key: Fault(reason, work.bench.split(path)[1], line, code)}


def _brings(contribution: Contribution, code: str) -> bool:
    wanted = code.encode(errors="surrogateescape")
    _, before, after = contribution.change
    return (after.data or b"").count(wanted) > (before.data or b"").count(wanted)
