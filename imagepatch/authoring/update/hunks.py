"""Rebases the hunks of one file. A hunk is rebased whole or stays whole, so that none of its lines is ever lost."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import replace

from imagepatch.authoring.update.baseline import Effect, placed_in
from imagepatch.authoring.update.conflict_copies import copies_for, copies_of
from imagepatch.authoring.update.patch_conflict import ConflictCopy
from imagepatch.authoring.update.rebase_state import RebaseState
from imagepatch.authoring.update.result import Certainty, Finding
from imagepatch.authoring.update.step_groups import DiffEntry
from imagepatch.code.diffs.apply import switched
from imagepatch.code.diffs.hunk import Hunk, Site
from imagepatch.code.diffs.lines import Lines
from imagepatch.code.diffs.near_miss import likeliest_start
from imagepatch.code.merge.conflict_regions import region_of
from imagepatch.code.merge.markers import RejectedHunk, beside
from imagepatch.code.merge.pieces import Piece
from imagepatch.code.merge.three_way import Merge
from imagepatch.core.trees.file import read_file

ALREADY_UPSTREAM = "taken upstream"
HunksOf = dict[Piece, list[Hunk]]


class HunkRebaser:
    """`root` is where the diff's paths start in the new version."""

    def __init__(self, state: RebaseState, entry: DiffEntry, root: str) -> None:
        self._state, self._entry, self._root = state, entry, root
        self._overlay, self._path = state.applier.overlay, posixpath.join(root, entry.part.path)
        self.home = entry.part.path  # of the file now

    def rebase(self, hunks: Sequence[Hunk], effect: Effect | None) -> list[Hunk]:
        """Returns those that stay as they are."""
        on_old = effect.hunks if effect else ()
        rejects = [hunk for hunk in hunks if hunk not in on_old and not self._put_as_it_is(hunk)]
        conflicting = self._rebase_effect(effect) if effect else []
        if rejects:
            self._add_conflict_for_rejects(rejects)
        return [*rejects, *conflicting]

    def _rebase_effect(self, effect: Effect) -> list[Hunk]:
        theirs = read_file(self._overlay, self._path)
        if theirs.data != effect.before:
            return self._merge(effect)
        self._overlay.put(self._path, theirs.holding(effect.after or b""))
        return []

    def _add_conflict_for_rejects(self, hunks: Sequence[Hunk]) -> None:
        versions = f"{self._state.inputs.old.version.view.name} nor {self._state.inputs.new.view.name}"
        reason = f"{self._names(hunks)}: it applies to neither {versions}; see that --from is right"
        generated = {}
        if data := read_file(self._overlay, posixpath.join(self._root, self.home)).data:
            lines = Lines(data, hunks)
            rejects = [
                RejectedHunk(likeliest_start(lines, hunk), b"".join(hunk.old), b"".join(hunk.new)) for hunk in hunks
            ]
            generated[self.home] = beside(data, rejects, "the hunk fits neither version")
        keys = [self._entry.key(hunk) for hunk in hunks]
        self._state.add_conflict(
            keys, [Finding("conflict", reason, self.home)], copies_of(self._overlay, self._root, generated)
        )

    def _put_as_it_is(self, hunk: Hunk) -> bool:
        """For one that is not for the old version. An earlier update may have rebased it already."""
        file = read_file(self._overlay, self._path)
        placement = None if file.data is None else placed_in(file.data, [hunk])
        if not placement or (placement.applied and placement.doubt):
            return False
        if placement.applied:
            self._state.findings.append(
                Finding("dropped", f"{self._names([hunk])}: {ALREADY_UPSTREAM}", self.home, None, "medium")
            )
        else:
            self._overlay.put(self._path, file.holding(switched(placement.lines, [hunk], placement.sites)))
        return True

    def _merge(self, effect: Effect) -> list[Hunk]:
        placement = placed_in(effect.before or b"", effect.hunks, self._entry.part.hashes)
        if not placement:  # a patched old version, in which undoing has left twins
            self._state.add_conflict(
                [self._entry.key(hunk) for hunk in effect.hunks],
                [Finding("conflict", "its place is unclear", self.home)],
            )
            return list(effect.hunks)
        sites = dict(zip(effect.hunks, placement.sites, strict=True))
        merge = self._state.merge(effect, self._root)
        hunks_of = {piece: _hunks_of(piece, sites) for piece in merge.pieces}
        conflicting = _conflicting_hunks(hunks_of)
        copies = copies_for(self._overlay, self._root, merge) if conflicting else []
        free = {piece: hunks for piece, hunks in hunks_of.items() if conflicting.isdisjoint(hunks)}
        self._state.findings += self._findings(merge, free)
        self._state.put(self._root, merge.result(free))
        self.home = merge.theirs.path if merge.theirs else self.home
        staying = [hunk for hunk in sites if hunk in conflicting]
        if staying:
            self._add_conflict(merge, staying, hunks_of, copies)
        return staying

    def _add_conflict(
        self, merge: Merge, hunks: Sequence[Hunk], hunks_of: HunksOf, copies: Sequence[ConflictCopy]
    ) -> None:
        """`copies` were made before any piece was put."""
        findings = []
        for piece in merge.conflicts:
            region = region_of(merge, piece)
            line = region.lines.new.start + 1 if region.text.data else None
            findings.append(
                Finding("conflict", f"{self._names(hunks_of[piece])}: {piece.conflict}", region.text.path, line)
            )
        needed = []
        for copy in copies:
            now = read_file(self._overlay, copy.whole_path).data
            if copy.generated == copy.start:
                findings.append(Finding("note", "some of that code is here now", copy.path))
            if copy.generated == copy.start or copy.generated != now:
                needed.append(replace(copy, start=now))
        self._state.add_conflict([self._entry.key(hunk) for hunk in hunks], list(dict.fromkeys(findings)), needed)

    def _findings(self, merge: Merge, hunks_of: HunksOf) -> Iterator[Finding]:
        """Pieces with the same explanation share a finding."""
        explanations: dict[tuple[str, str, Certainty], list[Piece]] = {}
        for piece in hunks_of:
            explanations.setdefault((piece.state, *_explanation(merge, piece)), []).append(piece)
        rebased = {hunk for piece, hunks in hunks_of.items() if piece.edits for hunk in hunks}
        for (state, how, certainty), pieces in explanations.items():
            first, hunks = pieces[0], list(dict.fromkeys(hunk for piece in pieces for hunk in hunks_of[piece]))
            if state == "upstream":
                path = (first.home.text if first.home else merge.theirs or merge.base).path
                if whole := [hunk for hunk in hunks if hunk not in rebased]:
                    yield Finding("dropped", f"{self._names(whole)}: {ALREADY_UPSTREAM}", path, None, certainty)
                if partly := [hunk for hunk in hunks if hunk in rebased]:
                    yield Finding(
                        "dropped", f"a part of {self._names(partly)}: {ALREADY_UPSTREAM}", path, None, certainty
                    )
            else:
                path, edit = first.edits[0]
                line = merge.upstream.text(path).line_at(edit.start) + 1
                yield Finding("carried", f"{self._names(hunks)}: {how}", path, line, certainty)

    def _names(self, hunks: Sequence[Hunk]) -> str:
        numbers = [str(self._entry.part.hunks.index(hunk) + 1) for hunk in hunks]
        return f"hunk {numbers[0]}" if len(numbers) == 1 else f"hunks {', '.join(numbers)}"


def _hunks_of(piece: Piece, sites: dict[Hunk, Site]) -> list[Hunk]:
    """Among repeated lines, a piece may have been lined up just outside its hunk. Then the nearest is its own."""
    lines = piece.lines.old
    distances = {hunk: max(site.start - lines.stop, lines.start - site.end, 0) for hunk, site in sites.items()}
    return [hunk for hunk, distance in distances.items() if distance == min(distances.values())]


def _conflicting_hunks(hunks_of: HunksOf) -> set[Hunk]:
    """Those with a conflict, and those that share a piece with one of them."""
    conflicting = {hunk for piece, hunks in hunks_of.items() if piece.conflict for hunk in hunks}
    while (
        more := {hunk for hunks in hunks_of.values() if not conflicting.isdisjoint(hunks) for hunk in hunks}
        - conflicting
    ):
        conflicting |= more
    return conflicting


def _explanation(merge: Merge, piece: Piece) -> tuple[str, Certainty]:
    """How a piece was rebased."""
    scope, home = piece.scope, piece.home
    path = (home.text if home else merge.theirs or merge.base).path
    place = f" in {path}" if path != merge.base.path else ""
    news = [f"{old} is {new} now" for old, new in merge.renames.items()]
    if scope and home and scope.qualified_name != home.qualified_name:
        news.append(f"{scope.qualified_name} is {home.qualified_name}{place} now")
    elif place:
        news.append(f"the code is{place} now")
    is_verbatim = piece.is_verbatim or not piece.edits
    words = "; ".join(["merged by lines" if is_verbatim else "merged by syntax", *news])
    return words, "high" if is_verbatim and not news else "medium"
