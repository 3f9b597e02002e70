"""Each recorded patch as a diff, for `imagepatch status --diff`."""

import posixpath
from collections.abc import Callable, Sequence
from typing import Any

from imagepatch.code.diffs.write import git_diff, git_rename
from imagepatch.core.errors import MachineError
from imagepatch.core.trees.file import LINK, File, FileChange
from imagepatch.report.json import document
from imagepatch.report.status import patch_fields, spec_title
from imagepatch.report.text import printable
from imagepatch.targets.record.patch_changes import Work

_MODES_OF_GIT = (0o644, 0o755, LINK)
_CHANGED = "has changed since it was patched; the diff shows only what the patches wrote"


def as_bytes(works: Sequence[Work], top: str) -> bytes:
    """`top` is the folder at which the paths start. git and patch pass over the comments."""
    pieces = []
    for work in works:
        comments = [_header(work, works), *_remarks(work, top)]
        pieces += [_comment(comment) for comment in comments]
        pieces.append(_diff(work, top, _is_binary))
    return b"".join(pieces)


def as_json(works: Sequence[Work], top: str, error: MachineError | None, **fields: Any) -> str:
    by_patch: dict[tuple[str, str], list[Work]] = {}
    for work in works:
        by_patch.setdefault((work.patch.id, work.patch.spec), []).append(work)
    if error:
        fields.update(ok=False, error={"message": error.message, "hint": error.hint})
    return document(patches=[_json_entry(parts, top) for parts in by_patch.values()], **fields)


def _json_entry(parts: Sequence[Work], top: str) -> dict[str, Any]:
    diff = None  # a program would take a part of the diff for all of it
    if not any(part.gaps or part.large or part.packages for part in parts):
        diff = b"".join(_diff(part, top, _is_not_unicode_text) for part in parts).decode()
    remarks = [remark for part in parts for remark in _remarks(part, top)]
    if len(parts) > 1:
        remarks.append("another patch came between its parts, so this diff may not apply by itself")
    return {**patch_fields(parts[0].patch), "diff": diff, "diff_notes": remarks}


def later_changes(works: Sequence[Work], top: str) -> list[str]:
    paths = dict.fromkeys(path for work in works for path in work.changed_since)
    return [f"{posixpath.relpath(path, top)} {_CHANGED}" for path in paths]


def incompleteness(works: Sequence[Work], loss: str) -> MachineError | None:
    """`loss` says what has become of an earlier record."""
    causes = [f"{work.patch.id}, in {gap.path}: {gap.cause}" for work in works for gap in work.gaps]
    fixes = [gap.fix for work in works for gap in work.gaps]
    if loss:
        causes.append(loss)
        fixes.append("`imagepatch verify` says from the code alone what is in place")
    if not causes:
        return None
    return MachineError("\n  ".join(["the diff is incomplete", *causes]), "; ".join(dict.fromkeys(fixes)))


def _header(work: Work, works: Sequence[Work]) -> str:
    header = f"patch {work.patch.id}"
    if work.patch.spec:
        header += f", from {spec_title(work.patch.spec)}"
    if work is not next(other for other in works if other.patch is work.patch):
        header += " (continued)"
    return header


def _remarks(work: Work, top: str) -> list[str]:
    """What a reader must know, and the diff can't say."""
    remarks = [(gap.path, f"is NOT SHOWN: {gap.cause}") for gap in work.gaps]
    remarks += [(path, "is NOT SHOWN: it is too large for a diff") for path in work.large]
    remarks += [(path, _CHANGED) for path in work.changed_since]
    remarks += [(path, f"has an edit that this patch shares; see {other}") for path, other in work.shared.items()]
    for change in work.changes:
        if _has_mode_unknown_to_git(change):
            remarks.append((change.path, f"gets the mode {change.after.mode:o}, which the diff can't carry"))
    packages = [f"the package {name} is installed or removed whole, and NOT SHOWN" for name in sorted(work.packages)]
    return packages + [f"{posixpath.relpath(path, top)} {remark}" for path, remark in remarks]


def _has_mode_unknown_to_git(change: FileChange) -> bool:
    _, before, after = change
    if after.data is None:
        return False
    if before.data is None:
        return after.mode not in _MODES_OF_GIT
    if before.mode == after.mode:
        return False
    return before.mode not in _MODES_OF_GIT or after.mode not in _MODES_OF_GIT


def _comment(text: str) -> bytes:
    """A line break in a name must not start a line of the diff."""
    one_line = printable(text).replace("\n", "\\n")
    return f"# {one_line}\n".encode(errors="backslashreplace")


def _diff(work: Work, top: str, needs_encoding: Callable[[bytes], bool]) -> bytes:
    old_paths = _renames(work.changes)
    entries = []
    for path, before, after in work.changes:
        name = posixpath.relpath(path, top)
        if path in old_paths:
            entries.append(git_rename(posixpath.relpath(old_paths[path], top), name))
        elif path not in old_paths.values() and _differ_for_git(before, after):
            as_binary = needs_encoding(before.data or b"") or needs_encoding(after.data or b"")
            entries.append(git_diff(name, before, after, as_binary=as_binary))
    return b"".join(entries)


def _renames(changes: Sequence[FileChange]) -> dict[str, str]:
    """Old paths by new ones. The record knows no renames, so only a file that moved unchanged is shown as one."""
    removed = {before: path for path, before, after in changes if after.data is None and before.mode != LINK}
    old_paths = {}
    for path, before, after in changes:
        if before.data is None and after in removed:
            old_paths[path] = removed.pop(after)
    return old_paths


def _differ_for_git(before: File, after: File) -> bool:
    is_same_kind = (before.mode == LINK) == (after.mode == LINK)
    return before.data != after.data or before.is_executable != after.is_executable or not is_same_kind


def _is_binary(data: bytes) -> bool:
    return b"\0" in data


def _is_not_unicode_text(data: bytes) -> bool:
    """A JSON string can't hold other bytes in a way that every reader keeps."""
    try:
        data.decode()
    except UnicodeDecodeError:
        return True
    return _is_binary(data)
