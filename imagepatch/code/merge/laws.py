"""Checks a merge's result against four laws. A piece that breaks one becomes a conflict.

1. If upstream has changed no code, the result is the patched code.
2. If upstream has just the patched code, the result is upstream's.
3. Merging the patch into the result again changes nothing.
4. The result lacks only what the patch removes, and gains only what the patch adds.

They ask how much code there is of each kind, and not which statement is which, so they see a wrong pairing.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping

from imagepatch.code.align.comments import remarks_in, remarks_of
from imagepatch.code.align.outline import Statement, Text, is_distinctive
from imagepatch.code.merge.changes import Splice
from imagepatch.code.merge.comments import CommentChange
from imagepatch.code.merge.imports import bindings_of
from imagepatch.code.merge.package_versions import Upstream, count_in
from imagepatch.code.merge.pieces import Piece, result_of
from imagepatch.code.merge.verdicts import Clash, Conflict, Overlap
from imagepatch.code.syntax.text import brief

Content = Counter[Hashable]
Results = Mapping[str, Text]


def enforce_content(pieces: list[Piece], upstream: Upstream) -> None:
    """Law 4."""
    while conflict := _excess(pieces, upstream):
        merged = [piece for piece in pieces if piece.edits]
        alone = {piece: _excess([piece], upstream) for piece in merged}
        for piece in [piece for piece in merged if alone[piece]] or merged:
            piece.fail(alone[piece] or conflict)


def enforce_identities(pieces: list[Piece], base: Text, ours: Text, theirs: Text, upstream: Upstream) -> None:
    """Laws 1 and 2."""
    if any(piece.conflict for piece in pieces) or not any(theirs.top.has_code_of(each.top) for each in (base, ours)):
        return
    result = result_of(pieces, upstream).get(theirs.path, theirs)
    if not result.top.has_code_of(ours.top):
        for piece in pieces:
            piece.fail(Overlap("the merge would give other code than the patch does"))


def enforce_moves(pieces: list[Piece], base: Text, ours: Text, theirs: Text, upstream: Upstream) -> None:
    """Law 4, for a statement that the patch only moves: it is neither lost, doubled nor brought back."""
    changes = [change for piece in pieces for change in piece.changes if isinstance(change, Splice)]
    added = {each.key for change in changes for each in change.old_and_new[1]}
    moved = {each.key: each for change in changes for each in change.old_and_new[0] if each.key in added}
    results = result_of(pieces, upstream) if moved else {}
    if list(results) != [theirs.path]:
        return
    for statement in filter(is_distinctive, moved.values()):
        is_moved = count_in(base.top, statement) == count_in(ours.top, statement)
        if not is_moved or count_in(theirs.top, statement) == count_in(results[theirs.path].top, statement):
            continue
        for piece in pieces:
            if piece.edits and any(each.key == statement.key for each in piece.statements):
                piece.fail(Overlap(f"the patch moves `{statement}`, and upstream has moved, changed or removed it"))


def enforce_rest(pieces: list[Piece], upstream: Upstream, merge_again: Callable[[Results], list[Piece]]) -> None:
    """Law 3."""
    results = result_of(pieces, upstream)
    if not results:
        return
    for piece, again in zip(pieces, merge_again(results), strict=True):
        if piece.edits and again.edits:
            piece.fail(Overlap("the merged code would not show that it has the patch"))


def _excess(pieces: Iterable[Piece], upstream: Upstream) -> Conflict | None:
    """What the pieces' edits do beyond their changes."""
    pieces = [piece for piece in pieces if piece.edits]
    may_lack: Content = Counter()
    may_gain: Content = Counter()
    changes = [change for piece in pieces for change in piece.changes]
    for change in changes:
        before, after = map(_content, change.old_and_new, change.comments)
        may_lack += before - after
        may_gain += after - before
    gains: Content = Counter()
    missing = {remark for change in changes for remark in CommentChange(change).added}
    for path, result in result_of(pieces, upstream).items():
        missing -= remarks_of(result.source.text).keys()
        if not result.is_code:
            return Clash("the merged code would not compile")
        before, after = _unshared(upstream.text(path), result)
        gains.update(after)
        gains.subtract(before)
    if missing:
        return Overlap(f"the merge would lose the patch's comment `# {brief(min(missing), 60)}`")
    if lost := -gains - may_lack:
        return Overlap(f"the merge would take `{_shown(lost)}` out of upstream's code")
    if reject := +gains - may_gain:
        return Overlap(f"the merge would add `{_shown(reject)}`, beyond what the patch adds")
    return None


def _unshared(one: Text, other: Text) -> tuple[Content, Content]:
    """The content of each, but for the statements that both have letter for letter."""
    old, new = one.statements_by_code, other.statements_by_code

    def content(text: Text, own: dict[str, list[Statement]], others: dict[str, list[Statement]]) -> Content:
        statements = [each for code, found in own.items() for each in found[len(others.get(code, ())) :]]
        return _content(statements, [comment.group() for comment in text.comments(0, text.top.end)])

    return content(one, old, new), content(other, new, old)


def _content(statements: Iterable[Statement], comments: Iterable[str]) -> Content:
    """Names, constants, lines of strings, kinds of node, imports and comments."""
    content: Content = Counter(f"# {remark}" for remark in remarks_in(comments).elements())
    for statement in statements:
        if statement.is_import:
            content.update(bindings_of([statement]).values())
        else:
            content.update(word for word in statement.key if isinstance(word, str | type) and word != '"')
    return content


def _shown(content: Content) -> str:
    words = [word.lstrip('"=') for word in content if isinstance(word, str)]
    return brief(words[0], 60) if words else getattr(next(iter(content)), "__name__", "")
