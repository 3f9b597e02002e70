"""What an update did, for a terminal, a program or a pull request."""

from collections import Counter
from collections.abc import Iterator, Mapping

from imagepatch.authoring.update.result import Finding, PatchUpdate, Update
from imagepatch.report.json import document
from imagepatch.report.markdown import escaped, table_row
from imagepatch.report.text import detail, goal_lines, patch_lines, printable, short_path, state_column

_COLOURS = {"updated": "green", "dropped": "magenta", "conflict": "red"}
_WOULD = {"wrote": "would write", "removed": "would remove"}


def as_text(update: Update, *, dry_run: bool) -> str:
    lines = [line for patch in update.patches for line in _patch_lines(patch, update.blocks)]
    lines += [line for patch in update.tests if patch.verdict != "untested" for line in patch_lines(patch)]
    lines += [line for goal in update.goals if not goal.ok for line in goal_lines(goal)]
    lines += [f"note: {printable(note)}" for note in update.notes]
    if not dry_run:
        lines += [f"{verb} {printable(path)}" for verb, path in _files(update)]
    lines.append(f"{_summary(update)}; nothing was written" if dry_run else _summary(update))
    if any(finding.copy for finding in update.conflicts):
        task = "Remove the markers from" if any(update.blocks.values()) else "Mend"
        lines.append(f"{task} each copy, then run `imagepatch update --continue`.")
    return "\n".join(lines)


def _patch_lines(patch: PatchUpdate, blocks: Mapping[str, int]) -> Iterator[str]:
    state = state_column(patch.state, _COLOURS.get(patch.state))
    yield f"{state} {patch.id}  {printable(short_path(str(patch.origin)))}"
    for finding, following in zip(patch.findings, [*patch.findings[1:], None], strict=False):
        yield detail(finding.kind, _words(finding))
        if finding.copy and not (following and following.copy == finding.copy):
            count = f" ({_counted(blocks[finding.copy], 'block')})" if blocks.get(finding.copy) else ""
            yield detail("edit", short_path(finding.copy) + count)


def _words(finding: Finding) -> str:
    place = f"{finding.file}:{finding.line}" if finding.line else finding.file
    words = f"{place}: {finding.message}" if place else finding.message
    return f"{words} ({finding.certainty} certainty)" if finding.certainty else words


def _files(update: Update) -> list[tuple[str, str]]:
    return [("removed" if change.after is None else "wrote", short_path(change.path)) for change in update.changes]


def _summary(update: Update) -> str:
    states = Counter(patch.state for patch in update.patches)
    parts = [
        f"{count} with conflicts" if state == "conflict" else f"{count} {state}" for state, count in states.items()
    ]
    verdicts = Counter(patch.verdict for patch in update.tests)
    parts += [f"{verdicts[verdict]} {verdict}" for verdict in ("proven", "unneeded", "broken") if verdicts[verdict]]
    files, blocks = _counted(len(update.blocks), "file"), sum(update.blocks.values())
    if update.blocks:
        parts.append(f"{_counted(blocks, 'block')} to settle in {files}" if blocks else f"{files} to mend")
    return ", ".join(parts) or "no patches"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def as_json(update: Update, *, dry_run: bool) -> str:
    tests = {patch.id: {"verdict": patch.verdict, "output": patch.output} for patch in update.tests}
    patches = [
        {
            "id": patch.id,
            "state": patch.state,
            **tests.get(patch.id, {}),
            "findings": [finding._asdict() for finding in patch.findings],
            "spec": patch.origin._asdict(),
        }
        for patch in update.patches
    ]
    goals = [{"ok": goal.ok, "message": goal.message, "severity": goal.severity} for goal in update.goals]
    fields = {"from": update.old, "to": update.new, "patches": patches, "expect": goals}
    files = [change.path for change in update.changes]
    return document(
        ok=update.ok, **fields, files=files, blocks=dict(update.blocks), written=not dry_run, notes=update.notes
    )


def as_markdown(update: Update, *, dry_run: bool) -> str:
    lines = [f"### Patches updated from {escaped(update.old)} to {escaped(update.new)}", "", f"{_summary(update)}.", ""]
    lines += [table_row(["patch", "state"]), table_row(["---", "---"])]
    lines += [table_row([patch.id, patch.state]) for patch in update.patches]
    for patch in update.patches:
        if patch.findings:
            lines += ["", f"**{escaped(patch.id)}**", ""]
            lines += [_list_item(finding) for finding in sorted(patch.findings, key=_needs_no_person)]
    remarks = [f"unmet: {goal.message}" for goal in update.goals if not goal.ok] + list(update.notes)
    remarks += [f"{each.id} is {each.verdict}; {each.message} {each.output}" for each in update.tests if each.message]
    remarks += [f"{_WOULD[verb] if dry_run else verb} {path}" for verb, path in _files(update)]
    if remarks:
        lines += ["", *(f"- {escaped(remark)}" for remark in remarks)]
    return printable("\n".join(lines))


def _needs_no_person(finding: Finding) -> bool:
    return finding.kind != "conflict"


def _list_item(finding: Finding) -> str:
    box = "" if _needs_no_person(finding) else "[ ] "
    return f"- {box}{finding.kind}: {escaped(_words(finding))}"
