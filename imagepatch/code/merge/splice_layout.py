"""The edits that put a splice's statements into a block of the new version."""

import itertools
from collections import Counter
from collections.abc import Sequence

from imagepatch.code.align.comments import remarks_in
from imagepatch.code.align.outline import Statement
from imagepatch.code.merge.changes import Gap, Splice
from imagepatch.code.merge.comments import CommentChange
from imagepatch.code.rewrite.layout import indent_unit
from imagepatch.code.syntax.text import Edit


class SpliceLayout:
    def __init__(self, change: Splice) -> None:
        self._ours, self._text = change.ours, change.ours.parent.text
        self._comments = CommentChange(change)
        self._substitutes: dict[Statement, tuple[Statement, Sequence[Statement]]] = {}  # by the first, with the last

    def substitute(self, ours: Sequence[Statement], theirs: Sequence[Statement]) -> None:
        """Has some of upstream's statements written in the place of some of ours."""
        self._substitutes[ours[0]] = (ours[-1], theirs)

    def verbatim(self, gap: Gap) -> Edit:
        """All of ours' lines, in the place of a gap that is as the base has it."""
        lines = self._text.shifted(self._ours.lines, _block_indent(self._ours.parent), _block_indent(gap.parent))
        return gap.parent.text.line_edit(gap.lines, lines)

    def insertion(self, added: Sequence[Statement], place: Gap) -> Edit:
        text = place.parent.text
        code = self._code(added, _block_indent(place.parent))
        if place.above:
            return text.line_edit(range(place.above.lines.stop, place.above.lines.stop), code)
        start = place.parent.head.stop
        return text.line_edit(range(start, start), code.lstrip("\r\n") + self._blank_lines_after(added[-1]))

    def replacement(self, added: Sequence[Statement], place: Gap) -> Edit:
        """Comments stay unless ours has removed them, or writes them again."""
        text, first = place.parent.text, place.statements[0]
        leads = [number for statement in place.statements for number in statement.lead if text.stripped[number]]
        code = self._code(added, first.indent, old_comments=[comment.strip() for comment in place.comments])
        written = remarks_in(code.splitlines())
        spared = [text.lines[number] for number in leads if self._stays(text.stripped[number], written)]
        lines = range(first.lead.start, place.statements[-1].lines.stop)
        if not spared and not added:
            return text.line_edit(lines, "")
        blank_lines = itertools.takewhile(lambda line: not line.strip(), text.lines[lines.start : first.head.start])
        return text.line_edit(lines, "".join([*blank_lines, *spared, code.lstrip("\r\n")]))

    def unfolded(self, added: Sequence[Statement], place: Gap) -> Edit:
        """For a block whose statements share lines. Each gets its own."""
        parent, text = place.parent, place.parent.text
        is_on_header = bool(parent.parent) and parent.children[0].head.start in parent.head
        indent = parent.indent + indent_unit(text.source) if is_on_header else parent.children[0].indent
        span = _sharing_lines(place)
        own = [f"{indent}{text.span(each.start, each.head_end, indent).rstrip('; ')}\n" for each in parent.children]
        code = [
            *own[span.start : place.positions.start],
            self._code(added, indent),
            *own[place.positions.stop : span.stop],
        ]
        first, last = parent.children[span.start], parent.children[span.stop - 1]
        if first.head.start in parent.head and parent.parent:
            return Edit(parent.code_end, last.head_end, "\n" + "".join(code).removesuffix("\n"))
        return text.line_edit(range(first.head.start, last.lines.stop), "".join(code))

    def _stays(self, comment: str, written: Counter[str]) -> bool:
        return not self._comments.is_removed(comment) and not remarks_in([comment]) <= written

    def _code(self, added: Sequence[Statement], indent: str, old_comments: Sequence[str] = ()) -> str:
        """Each with the blank lines above it, and the comments there that are new or among `old_comments`."""
        parts = []
        for statement in added:
            for number in statement.lead:
                line = self._text.stripped[number]
                if not line or self._comments.is_added(line) or line in old_comments:
                    parts.append(f"{indent}{line}\n" if line else "\n")
            parts.append(self._lines(statement, indent).removesuffix("\n") + "\n")
        return "".join(parts)

    def _lines(self, statement: Statement, indent: str) -> str:
        text = self._text
        if statement.parent and statement.parent.has_inline_block:
            return indent + text.span(statement.start, statement.end, indent).rstrip("; ")
        parts, start = [], statement.lines.start
        for each in statement.and_beneath():
            if each in self._substitutes:
                last, theirs = self._substitutes[each]
                parts.append(text.shifted(range(start, each.lines.start), statement.indent, indent))
                lines = range(theirs[0].lines.start, theirs[-1].lines.stop)
                inner = indent + each.indent.removeprefix(statement.indent)
                parts.append(theirs[0].text.shifted(lines, theirs[0].indent, inner).removesuffix("\n") + "\n")
                start = last.lines.stop
        return "".join([*parts, text.shifted(range(start, statement.lines.stop), statement.indent, indent)])

    def _blank_lines_after(self, statement: Statement) -> str:
        following = statement.sibling(1)
        return "\n" * self._text.stripped[statement.lines.stop : following.first_comment].count("") if following else ""


def _block_indent(parent: Statement) -> str:
    return parent.children[0].indent if parent.children else ""


def _sharing_lines(place: Gap) -> range:
    """The positions of its statements and its neighbours, and of all that share a line with those."""
    children = place.parent.children
    start, stop = max(place.positions.start - 1, 0), min(place.positions.stop + 1, len(children))
    while start and children[start - 1].lines.stop > children[start].lines.start:
        start -= 1
    while stop < len(children) and children[stop - 1].lines.stop > children[stop].lines.start:
        stop += 1
    return range(start, stop)
