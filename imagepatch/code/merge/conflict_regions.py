"""Where in the new version a conflict is shown."""

from typing import NamedTuple

from imagepatch.code.align.outline import Statement, Text, is_telling
from imagepatch.code.align.sequences import Run, matches
from imagepatch.code.align.syntax_keys import words_of
from imagepatch.code.merge.changes import Rewrite
from imagepatch.code.merge.pieces import Piece
from imagepatch.code.merge.three_way import Merge
from imagepatch.code.merge.verdicts import Lost

_FEWEST_WORDS = 5  # of a statement that is known again in another file
_MOST_CONTEXT = 40  # lines around the patch's own, on either side of a block


class Region(NamedTuple):
    """Lines of the base, and those of a new file that stand in their place."""

    text: Text
    lines: Run
    reason: str


def region_of(merge: Merge, piece: Piece) -> Region:
    """Where upstream has rewritten much, or the scope is gone, it shows the patch's lines alone."""
    lines, reason, scope = piece.lines.old, str(piece.conflict), piece.scope
    if piece.home and scope and scope.parent:
        text = piece.home.text
        around = _surroundings(merge.base, text, Run(scope.lines, piece.home.lines), lines)
    else:
        text = merge.theirs or Text(merge.base.path, b"")
        around = _surroundings(merge.base, text, Run(range(len(merge.base.lines)), range(len(text.lines))), lines)
    if scope and not piece.home:
        start = _between_definitions(text, around.new.start)
        return Region(text, Run(lines, range(start, start)), reason)
    if max(len(around.old), len(around.new)) > len(lines) + _MOST_CONTEXT:
        return Region(text, Run(lines, range(around.new.start, around.new.start)), reason)
    return Region(text, Run(covering(around.old, lines), around.new), reason)


def covering(one: range, other: range) -> range:
    return range(min(one.start, other.start), max(one.stop, other.stop))


def _surroundings(base: Text, theirs: Text, scope: Run, lines: range) -> Run:
    """Some lines of the base, widened to where the two versions of their scope agree, and what theirs has there."""
    old, new = scope
    kept = matches(base.stripped[old.start : old.stop], theirs.stripped[new.start : new.stop])
    places = {old[one]: new[other] for one, other in kept.items() if is_telling(base.lines[old[one]])}
    places.update({old.start - 1: new.start - 1, old.stop: new.stop})
    above = min(max(lines.start, old.start), old.stop) - 1
    below = max(min(lines.stop, old.stop), old.start)
    while above not in places:
        above -= 1
    while below not in places:
        below += 1
    old, new = range(above + 1, below), range(places[above] + 1, places[below])
    while old.start < lines.start and old and new and base.lines[old[0]] == theirs.lines[new[0]]:
        old, new = old[1:], new[1:]
    while old.stop > lines.stop and old and new and not base.stripped[old[-1]] and not theirs.stripped[new[-1]]:
        old, new = old[:-1], new[:-1]
    return Run(old, new)


def _between_definitions(text: Text, number: int) -> int:
    """The code of a function that is gone should not land inside another."""
    for statement in text.top.beneath(into_definitions=True):
        if statement.is_function and statement.lines.start < number < statement.lines.stop:
            return statement.lines.stop
    return number


def likely_homes(merge: Merge, piece: Piece) -> list[str]:
    """The other files that have gained the code which a lost piece is about. A person may want to edit one."""
    if not isinstance(piece.conflict, Lost):
        return []
    statements: list[Statement | None] = []
    for change in piece.changes:
        statements += (
            [change.base]
            if isinstance(change, Rewrite)
            else [*change.base.statements[:1], change.base.above, change.base.below]
        )
    telling = [each for each in statements if each and len(words_of(each.key)) >= _FEWEST_WORDS and not each.is_import]
    gone = [each for each in telling if not merge.counterparts.of(each)]
    gainers = [{text.path for text in merge.upstream.files_gaining(each)} for each in gone]
    return sorted({path for paths in gainers if len(paths) == 1 for path in paths})
