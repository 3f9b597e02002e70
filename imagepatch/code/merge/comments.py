"""Merges the comments that ours has added or removed. Those of upstream stay."""

import re
from collections.abc import Iterable, Sequence

from imagepatch.code.align.comments import SHEBANG, is_about_its_line, remarks_in
from imagepatch.code.align.outline import Statement, Text
from imagepatch.code.align.sequences import matches
from imagepatch.code.merge.changes import Change, Rewrite, head_comments
from imagepatch.code.merge.verdicts import Overlap
from imagepatch.code.syntax.text import Edit, brief


class CommentChange:
    """What one change does to comments."""

    def __init__(self, change: Change) -> None:
        before, after = map(remarks_in, change.comments)
        self.removed, self.added = before - after, after - before

    def __bool__(self) -> bool:
        return bool(self.added or self.removed)

    def is_removed(self, comment: str) -> bool:
        return bool(remarks_in([comment]) & self.removed)

    def is_added(self, comment: str) -> bool:
        return bool(remarks_in([comment]) & self.added)

    def is_made_in(self, ours: Statement, theirs: Statement) -> bool:
        """Whether theirs has these comments just as ours has, in two statements that hold the change."""
        if not self:
            return True
        wanted, there = (
            remarks_in(comment.group() for comment in each.text.comments(each.start, each.end))
            for each in (ours, theirs)
        )
        lacks_none = all(there[remark] >= wanted[remark] for remark in self.added)
        return lacks_none and all(there[remark] <= wanted[remark] for remark in self.removed)

    def removals(self, text: Text, lines: Iterable[int], staying: Sequence[str] = ()) -> list[Edit]:
        """Among lines that hold no code. Ours still has the comments in `staying` there."""
        spared = remarks_in(staying)
        to_remove = []
        for number in lines:
            remarks = remarks_in([text.stripped[number]])
            if remarks <= spared:
                spared -= remarks
            elif self.is_removed(text.stripped[number]):
                to_remove.append(number)
        return [text.line_edit(range(number, number + 1), "") for number in to_remove]

    def additions(self, ours: Text, our_lines: range, theirs: Text, lines: range, indent: str) -> list[Edit]:
        """For lines that hold no code. Each goes after the comment that it follows in ours, or else before the next."""
        wanted = [ours.stripped[number] for number in our_lines if ours.stripped[number]]
        there = [number for number in lines if theirs.stripped[number]]
        places = matches(list(map(_spaceless, wanted)), [_spaceless(theirs.stripped[number]) for number in there])
        lacking = remarks_in(wanted) - remarks_in(theirs.stripped[number] for number in there)
        place = there[min(places.values())] if places else lines.stop
        edits = []
        for index, comment in enumerate(wanted):
            if index in places:
                place = there[places[index]] + 1
            elif self.is_added(comment) and remarks_in([comment]) & lacking:
                number = 0 if comment.startswith(f"#{SHEBANG}") and not our_lines.start else place
                edits.append(theirs.line_edit(range(number, number), f"{indent}{comment}\n"))
        return edits

    def refuse_second_wording(self, before: Sequence[str], there: Sequence[str]) -> None:
        """Raises Overlap if both sides have reworded one comment, or have each brought a `#!` line."""
        old, now = remarks_in(before), remarks_in(there)
        theirs_alone = now - old - self.added
        both_have_one = all(any(each.startswith(SHEBANG) for each in version) for version in (theirs_alone, self.added))
        if both_have_one or (theirs_alone and self.removed - now and self.added - now):
            raise Overlap(f"upstream has changed the same comment, to `# {brief(next(iter(theirs_alone)), 60)}`")


def _spaceless(comment: str) -> str:
    return "".join(comment.split())


def header_edits(change: Rewrite, theirs: Statement) -> list[Edit]:
    """For the comments at the top of a module."""
    comments = CommentChange(change)
    comments.refuse_second_wording(head_comments(change.base), head_comments(theirs))
    additions = comments.additions(change.ours.text, change.ours.head, theirs.text, theirs.head, "")
    return [*comments.removals(theirs.text, theirs.head, head_comments(change.ours)), *additions]


def head_edits(change: Rewrite, theirs: Statement, code_edits: Sequence[Edit]) -> list[Edit]:
    """For the comments in a statement's own lines, as far as the edits to its code don't see to them."""
    comments, text = CommentChange(change), theirs.text
    there = [each for each in text.comments(theirs.start, theirs.head_end) if not _is_inside(each.start(), code_edits)]
    comments.refuse_second_wording(head_comments(change.base), head_comments(theirs))
    written = [*(each.group() for each in there), *text.stripped[theirs.first_comment : theirs.head.start]]
    written += [line for edit in code_edits for line in edit.text.splitlines()]
    lacking = remarks_in(head_comments(change.ours)) - remarks_in(written)
    extra = remarks_in(each.group() for each in there) - remarks_in(head_comments(change.ours))
    edits = [
        _removal(text, each)
        for each in there
        if comments.is_removed(each.group()) and remarks_in([each.group()]) & extra
    ]
    for comment in change.ours.text.comments(change.ours.start, change.ours.head_end):
        if comments.is_added(comment.group()) and remarks_in([comment.group()]) & lacking:
            parts = [f"#{part}" for part in comment.group().split("#") if remarks_in([part]) & lacking]
            ends_line = comment.start() >= change.ours.code_end
            edits.append(_addition(change.base, theirs, "".join(parts).rstrip(), ends_line=ends_line))
    return edits


def _is_inside(offset: int, edits: Sequence[Edit]) -> bool:
    return any(edit.start <= offset < edit.end for edit in edits)


def _removal(text: Text, comment: re.Match[str]) -> Edit:
    number = text.line_at(comment.start())
    if text.stripped[number].startswith("#"):
        return text.line_edit(range(number, number + 1), "")
    return Edit(len(text.source.text[: comment.start()].rstrip(" \t")), comment.end(), "")


def _addition(base: Statement, theirs: Statement, comment: str, *, ends_line: bool) -> Edit:
    """One from inside the statement goes above it, since its line may be no more."""
    text, is_directive = theirs.text, any(map(is_about_its_line, remarks_in([comment])))
    has_its_line = len(theirs.head) == 1 or text.stripped[theirs.head[-1]] == base.text.stripped[base.head[-1]]
    if ends_line and (has_its_line or not is_directive):
        end = text.source.line_end(theirs.code_end)
        return Edit(end, end, f"  {comment}")
    if is_directive:
        raise Overlap(f"upstream has changed the line that `{brief(comment, 40)}` is about")
    return text.line_edit(range(theirs.head.start, theirs.head.start), f"{theirs.indent}{comment}\n")
