"""The merge of one file: follow upstream's renames, merge each piece, and check the result against the laws."""

import ast
from collections.abc import Iterable

from imagepatch.code.align.outline import Statement, Text
from imagepatch.code.align.syntax_keys import head_nodes
from imagepatch.code.merge import laws
from imagepatch.code.merge.already_upstream import changes_code, owners_with_its_code
from imagepatch.code.merge.changes import Change, Splice, owners_of
from imagepatch.code.merge.counterparts import Counterparts
from imagepatch.code.merge.imports import bindings_of, import_edit, imports_for
from imagepatch.code.merge.lines import merge_lines
from imagepatch.code.merge.package_versions import Upstream
from imagepatch.code.merge.piece_merge import merge_code, merge_text, refuse_overlaps
from imagepatch.code.merge.pieces import Piece, pieces_of, result_of
from imagepatch.code.merge.renames import Renames, mentions_in, renaming_edits
from imagepatch.code.syntax.text import Edit
from imagepatch.code.syntax.walk import last_part
from imagepatch.core.drift import Drift


def merge_file(path: str, base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """For three versions of a file that has stayed where it was. None if they conflict."""
    if ours == base or theirs == base:
        return theirs if ours == base else ours
    texts = [Text(path, data) for data in (base, ours, theirs)]
    if not all(text.is_code for text in texts):
        return merge_lines(base, ours, theirs, "words")
    merge = Merge(texts[0], texts[1], Upstream.of_one_file(texts[0], texts[2]))
    return None if merge.conflicts else merge.result(merge.pieces).get(path, theirs)


class Merge:
    """`base` and `ours` have upstream's new names. `theirs` is the new version of the file, wherever that is now."""

    def __init__(self, base: Text, ours: Text, upstream: Upstream) -> None:
        self.base, self.ours, self.upstream = base, ours, upstream
        self.theirs = upstream.home_of_file(base)
        self.is_code = all(text.is_code for text in (base, ours, self.theirs) if text)
        self.pieces = pieces_of(base, ours, is_code=self.is_code)
        self.counterparts = Counterparts(self.theirs, upstream, self.changes)
        self.renames: dict[str, str] = {}  # by the bare name
        if self.is_code:
            self._follow_renames()
            self._merge_code()
        else:
            merge_text(self.pieces, base, ours, self.theirs)
            refuse_overlaps(self.pieces, upstream)
        homes = [piece.home.text for piece in self.pieces if piece.home]
        self._read = [self.theirs, *homes, *(upstream.text(path) for piece in self.pieces for path, _ in piece.edits)]

    @property
    def changes(self) -> list[Change]:
        return [change for piece in self.pieces for change in piece.changes]

    @property
    def conflicts(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.conflict]

    @property
    def is_upstream(self) -> bool:
        return all(piece.state == "upstream" for piece in self.pieces)

    @property
    def changes_code(self) -> bool:
        """Unlike an edit to comments, or to a file that is no code."""
        return any(map(changes_code, self.changes))

    @property
    def has_code_already(self) -> bool:
        """Like `is_upstream`, but the comments that come with an edit to code may be missing."""
        if not self.changes_code:
            return self.is_upstream
        lacking = [change for piece in self.pieces if piece.state != "upstream" for change in piece.changes]
        if all(owners_with_its_code(change, self.counterparts) for change in filter(changes_code, lacking)):
            return True
        if self.conflicts:
            return False
        return _leave_the_code(self.pieces, self.upstream)

    def has_code_in(self, results: laws.Results) -> bool:
        """Whether these files, in the place of the new version's, have all of the edit but for its comments."""
        lacking = [piece for piece in self.again(results) if piece.state != "upstream"]
        if not self.changes_code or any(piece.conflict for piece in lacking):
            return not lacking
        return _leave_the_code(lacking, self.upstream.with_texts(results))

    @property
    def is_current(self) -> bool:
        """Whether the files of the new version that it was merged into are still as they were."""
        return all(text.data == self.upstream.text(text.path).data for text in self._read if text)

    def result(self, pieces: Iterable[Piece]) -> dict[str, bytes]:
        """The files of the new version that these pieces change."""
        return {path: text.data for path, text in result_of(pieces, self.upstream).items()}

    def again(self, results: laws.Results) -> list[Piece]:
        """What would become of each piece, if some files of the new version were these."""
        upstream = self.upstream.with_texts(results)
        theirs = upstream.text(self.theirs.path) if self.theirs else None
        pieces = [Piece(piece.runs, piece.changes) for piece in self.pieces]
        if self.is_code:
            merge_code(pieces, Counterparts(theirs, upstream, self.changes))
        else:
            merge_text(pieces, self.base, self.ours, theirs)
        return pieces

    def _merge_code(self) -> None:
        merge_code(self.pieces, self.counterparts)
        refuse_overlaps(self.pieces, self.upstream)
        self._results = result_of(self.pieces, self.upstream)  # held, so that they are not parsed again
        laws.enforce_content(self.pieces, self.upstream)
        if self.theirs:
            laws.enforce_moves(self.pieces, self.base, self.ours, self.theirs, self.upstream)
            laws.enforce_identities(self.pieces, self.base, self.ours, self.theirs, self.upstream)
        laws.enforce_rest(self.pieces, self.upstream, self.again)
        self._bring_imports()

    def _follow_renames(self) -> None:
        """Both old versions get the new names, so that these are in every part of the edit."""
        changes = self.changes
        scopes = {base: ours for change in changes for base, ours in owners_of(change) if base.name or not base.parent}
        statements = [*scopes, *(each for piece in self.pieces for each in piece.statements)]
        statements += [each for gap, _ in _splices(changes) for each in (gap.above, gap.below) if each]
        wanted = {last_part(mention.spelling) for statement in statements for mention in mentions_in(statement)}
        renames = Renames(self.counterparts, self.upstream)
        base_edits: set[Edit] = set()
        our_edits: set[Edit] = set()
        for base, ours in scopes.items():
            found = renames.in_scope(base, ours, wanted)
            in_base, in_ours = renaming_edits(base, found), renaming_edits(ours, found)
            if in_base is not None and in_ours is not None:
                self.renames.update({last_part(old): last_part(new) for old, new in found.items()})
                base_edits |= in_base
                our_edits |= in_ours
        try:
            base_text, our_text = self.base.edited(base_edits), self.ours.edited(our_edits)
        except Drift:  # two scopes claim one name
            self.renames = {}
            return
        if self.renames:
            self.base, self.ours = base_text, our_text
            self.pieces = pieces_of(base_text, our_text, is_code=True)
            self.counterparts = Counterparts(self.theirs, self.upstream, self.changes)

    def _bring_imports(self) -> None:
        """For the pieces that have followed their code into another file. The gate finds what is still undefined."""
        known: dict[str, set[str]] = {}
        for piece in self.pieces:
            for path in {path for path, _ in piece.edits if not self.theirs or path != self.theirs.path}:
                target = self.upstream.text(path)
                if path not in known:
                    known[path] = {each.spelling for line in target.top.and_beneath() for each in mentions_in(line)}
                missing = _names_in(each for change in piece.changes for each in change.old_and_new[1]) - known[path]
                known[path] |= missing
                if codes := list(imports_for(missing, self.ours, target)):
                    piece.edits.append((path, import_edit(target.top, codes)))
        if self.theirs or not known:
            return
        for piece in self.conflicts:  # the file is gone, and its imports have followed their code
            removed, added = (
                bindings_of(each for change in piece.changes for each in change.old_and_new[index]) for index in (0, 1)
            )
            if (
                added
                and removed.items() <= added.items()
                and all(each.is_import and not each.scope.parent for each in piece.statements)
            ):
                piece.conflict = None


def _leave_the_code(pieces: Iterable[Piece], upstream: Upstream) -> bool:
    """Whether their edits change only comments and layout."""
    results = result_of(pieces, upstream)
    return all(text.top.whole_key == upstream.text(path).top.whole_key for path, text in results.items())


def _splices(changes: Iterable[object]) -> list[Splice]:
    return [change for change in changes if isinstance(change, Splice)]


def _names_in(statements: Iterable[Statement]) -> set[str]:
    return {node.id for each in statements for node in head_nodes(each.node) if isinstance(node, ast.Name)}
