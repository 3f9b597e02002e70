"""Merges each piece of an edit into the new version: code by its syntax, and any other text by its lines."""

from imagepatch.code.align.comments import remarks_in
from imagepatch.code.align.outline import Text, is_telling
from imagepatch.code.align.sequences import differences, starts_of
from imagepatch.code.merge.already_upstream import changes_code, is_upstream
from imagepatch.code.merge.changes import Change, Rewrite
from imagepatch.code.merge.comments import CommentChange
from imagepatch.code.merge.counterparts import Counterparts
from imagepatch.code.merge.lines import merge_lines
from imagepatch.code.merge.package_versions import Upstream
from imagepatch.code.merge.pieces import Piece, result_of
from imagepatch.code.merge.splices import SpliceMerger
from imagepatch.code.merge.statement_heads import merge_rewrite
from imagepatch.code.merge.verdicts import Clash, Conflict, Lost, MergedChange, Overlap
from imagepatch.code.syntax.text import with_plain_newlines
from imagepatch.core.drift import Drift


def merge_code(pieces: list[Piece], counterparts: Counterparts) -> None:
    for piece in pieces:
        piece.home = counterparts.of(piece.scope) if piece.scope else None
        try:
            _settle(piece, [_merge_change(change, counterparts) for change in piece.changes])
        except Conflict as conflict:
            piece.fail(conflict)
        except (Drift, RecursionError):  # its own edits overlap, or the code is nested beyond all reason
            piece.fail(Overlap("upstream has changed the same code"))
    # A patch that upstream has taken doesn't live on for the sake of its blank lines.
    real = [piece for piece in pieces if not all(map(_is_layout, piece.changes))]
    if real and all(piece.state == "upstream" for piece in real):
        for piece in pieces:
            piece.edits = []


def _merge_change(change: Change, counterparts: Counterparts) -> MergedChange:
    scope = counterparts.of(change.scope)
    if not scope and not _is_layout(change):
        raise Lost(f"{change.scope.qualified_name or 'the file'} is gone, and nothing new is clearly the same")
    if not scope or is_upstream(change, counterparts):
        return MergedChange("", [])
    if isinstance(change, Rewrite):
        merged = merge_rewrite(change, counterparts, scope)
    else:
        merged = SpliceMerger(change, counterparts, scope).merge()
    code = counterparts.upstream.text(merged.path).source.text
    return merged._replace(edits=[edit for edit in merged.edits if code[edit.start : edit.end] != edit.text])


def _is_layout(change: Change) -> bool:
    return not changes_code(change) and not CommentChange(change)


def _settle(piece: Piece, merged: list[MergedChange]) -> None:
    """Layout comes only with an edit that is needed. So does a comment that has merely moved with its code."""
    before, after = (remarks_in(each for change in piece.changes for each in change.comments[side]) for side in (0, 1))
    real = [
        each
        for each, change in zip(merged, piece.changes, strict=True)
        if changes_code(change) or (CommentChange(change) and before != after)
    ]
    if not real or any(each.edits for each in real):
        piece.edits = [(each.path, edit) for each in merged for edit in each.edits]
    piece.is_verbatim = all(each.is_verbatim for each in merged)


def merge_text(pieces: list[Piece], base: Text, ours: Text, theirs: Text | None) -> None:
    for piece in pieces:
        try:
            if not theirs:
                raise Lost("the file is gone, and nothing new is clearly the same")
            _merge_piece_lines(piece, base, ours, theirs)
        except Conflict as conflict:
            piece.fail(conflict)


def _merge_piece_lines(piece: Piece, base: Text, ours: Text, theirs: Text) -> None:
    piece.is_verbatim = True
    before = Text("", _plain(theirs.lines))
    if before.data == _plain(ours.lines):
        return
    old, new = piece.lines
    with_piece = [*base.lines[: old.start], *ours.lines[new.start : new.stop], *base.lines[old.stop :]]
    merged = merge_lines(_plain(base.lines), _plain(with_piece), before.data, "apart")
    if merged is None:
        raise Overlap("upstream has changed the same lines, or those next to them")
    after = Text("", merged).lines
    for run in differences(before.lines, after):
        if _is_in_other_section(base, old.start, theirs, run.old.start):
            raise Lost("upstream has these lines under another heading now")
        piece.edits.append((theirs.path, theirs.line_edit(run.old, "".join(after[run.new.start : run.new.stop]))))
    added = ours.stripped[new.start : new.stop]
    if piece.edits and any(map(is_telling, added)):
        in_base, in_ours, in_theirs = (len(starts_of(added, text.stripped)) for text in (base, ours, theirs))
        if in_theirs >= in_ours > in_base:
            raise Clash("upstream has added the same lines at another place")


def _is_in_other_section(base: Text, old: int, theirs: Text, new: int) -> bool:
    """Whether the line that the old one is indented beneath is still there, and is not the new one's."""
    heading = _heading(base, old)
    return bool(heading) and heading in theirs.stripped and _heading(theirs, new) not in (heading, "")


def _heading(text: Text, number: int) -> str:
    if number >= len(text.lines) or not text.stripped[number]:
        return ""
    outer = (each for each in reversed(range(number)) if len(text.indent(each)) < len(text.indent(number)))
    return next((text.stripped[each] for each in outer if is_telling(text.lines[each])), "")


def _plain(lines: list[str]) -> bytes:
    return with_plain_newlines("".join(lines)).encode(errors="surrogateescape")


def refuse_overlaps(pieces: list[Piece], upstream: Upstream) -> None:
    try:
        result_of(pieces, upstream)
    except Drift:
        for number, piece in enumerate(pieces, 1):
            try:
                result_of(pieces[:number], upstream)
            except Drift as drift:
                piece.fail(Overlap(f"it can't be written beside the patch's other parts: found {drift.found}"))
