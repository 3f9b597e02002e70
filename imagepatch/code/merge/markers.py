"""Conflict markers, as git writes them: upstream's side first, and the patch's last."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from imagepatch.code.align.outline import Text
from imagepatch.code.align.sequences import Run, differences
from imagepatch.code.merge.conflict_regions import Region, covering, region_of
from imagepatch.code.merge.three_way import Merge
from imagepatch.code.syntax.text import Edit

_MARKER = re.compile(rb"^(?:[<|>]{7}(?: .*)?|={7})\r?$", re.MULTILINE)
_BLOCK = re.compile(
    rb"^<{7} [^\n]*\n(?P<theirs>.*?)(?:^\|{7} [^\n]*\n(?P<base>.*?))?^={7}\r?\n(?P<ours>.*?)^>{7} [^\n]*\n",
    re.MULTILINE | re.DOTALL,
)


class RejectedHunk(NamedTuple):
    """An edit from `old` to `new`, with the line at which it might start."""

    start: int
    old: bytes
    new: bytes


def count_markers(data: bytes) -> int:
    return len(_MARKER.findall(data))


def count_blocks(data: bytes) -> int:
    return len(_BLOCK.findall(data))


def one_side(data: bytes, side: str) -> bytes:
    """The file with `theirs`, `base` or `ours` in the place of each block."""
    return _BLOCK.sub(lambda block: block["theirs"] if block[side] is None else block[side], data)


def with_conflicts(merge: Merge) -> dict[str, bytes]:
    """Each file that the merge changes, with all that was merged, and markers around the rest."""
    regions = [region_of(merge, piece) for piece in merge.conflicts]
    merged = [edit for piece in merge.pieces for edit in piece.edits]
    files = {}
    for path in dict.fromkeys([*(region.text.path for region in regions), *(path for path, _ in merged)]):
        edits = [edit for other, edit in merged if other == path]
        own = _joined([_clear_of(edits, region) for region in regions if region.text.path == path])
        files[path] = merge.upstream.text(path).edited(_in_order(merge, own, edits)).data
    return files


def _in_order(merge: Merge, regions: Sequence[Region], edits: Sequence[Edit]) -> list[Edit]:
    """Of several edits at one place, the first comes first. A block that holds none of upstream's lines stays whole."""
    openings, closings = [], []
    for region in regions:
        opening, closing = _markers(merge, region)
        if region.lines.new:
            openings.append(opening)
            closings.append(closing)
        else:
            closings.append(opening._replace(text=opening.text + closing.text))
    return [*openings, *edits, *closings]


def _clear_of(edits: Sequence[Edit], region: Region) -> Region:
    """Widened until no marker would stand inside one of the edits."""
    text, lines = region.text, region.lines.new
    start, stop = lines.start, lines.stop
    while any(edit.start < text.offsets[start] < edit.end for edit in edits):
        start -= 1
    while any(edit.start < text.offsets[stop] < edit.end for edit in edits):
        stop += 1
    return region._replace(lines=Run(region.lines.old, range(start, stop)))


def _joined(regions: Sequence[Region]) -> list[Region]:
    """Those that overlap become one. Two that only show the patch's side stay apart, however near they are."""
    joined: list[Region] = []
    for region in sorted(regions, key=lambda region: (region.lines.new.start, region.lines.new.stop)):
        old, new = region.lines
        last = joined[-1].lines if joined else None
        if last and (new.start < last.new.stop or (new.start == last.new.stop and (new or old.start < last.old.stop))):
            joined[-1] = joined[-1]._replace(lines=Run(covering(last.old, old), covering(last.new, new)))
        else:
            joined.append(region)
    return joined


def _markers(merge: Merge, region: Region) -> tuple[Edit, Edit]:
    old = region.lines.old
    runs = [run for piece in merge.pieces for run in piece.runs]
    inside = [run for run in runs if _touches(run.old, old)]
    for run in inside:
        old = covering(old, run.old)
    first, last = inside[0], inside[-1]
    new = range(first.new.start - (first.old.start - old.start), last.new.stop + (old.stop - last.old.stop))
    sides = f"||||||| before the upgrade\n{_lines(merge.base, old)}=======\n{_lines(merge.ours, new)}"
    return _around(region.text, region.lines.new, region.reason, sides)


def _touches(run: range, lines: range) -> bool:
    if run:
        return run.start < lines.stop and lines.start < run.stop
    return lines.start <= run.start <= lines.stop


def _around(text: Text, lines: range, reason: str, other_sides: str) -> tuple[Edit, Edit]:
    label = " ".join(reason.split()).encode("ascii", "backslashreplace").decode()  # whatever the file's encoding
    if text.source.encoding != "utf-8":
        other_sides = other_sides.encode(text.source.encoding, "backslashreplace").decode(text.source.encoding)
    opening = text.line_edit(range(lines.start, lines.start), f"<<<<<<< upstream ({label})\n")
    closing = text.line_edit(range(lines.stop, lines.stop), f"{other_sides}>>>>>>> the patch\n")
    return opening, closing if lines else closing._replace(text=closing.text.lstrip("\n"))


def _lines(text: Text, lines: range) -> str:
    return "".join(line.removesuffix("\n") + "\n" for line in text.lines[lines.start : lines.stop])


def for_review(theirs: bytes, proposal: bytes, reason: str, line: int | None = None) -> bytes:
    """Markers around what the proposal changes. With one of its lines, only around the change nearest to that."""
    old, new = Text("", theirs), Text("", proposal)
    runs = differences(old.lines, new.lines)
    doubted = sorted(runs, key=lambda run: max(run.new.start - line, line - run.new.stop))[:1] if line else runs
    return old.edited(_review_edits(old, new, runs, doubted, reason)).data


def _review_edits(old: Text, new: Text, runs: list[Run], doubted: list[Run], reason: str) -> Iterator[Edit]:
    for run in runs:
        if run in doubted:
            yield from _around(old, run.old, reason, f"=======\n{_lines(new, run.new)}")
        else:
            yield old.line_edit(run.old, "".join(new.lines[run.new.start : run.new.stop]))


def beside(theirs: bytes, rejects: Sequence[RejectedHunk], reason: str) -> bytes:
    """Markers for edits that fit nowhere, each around the lines that it may have meant."""
    text = Text("", theirs)
    edits: list[Edit] = []
    stop = 0
    for reject in sorted(rejects):
        old, new = Text("", reject.old), Text("", reject.new)
        start = min(max(reject.start, stop), len(text.lines))
        stop = min(start + len(old.lines), len(text.lines))
        sides = f"||||||| what the patch expects\n{_whole(old)}=======\n{_whole(new)}"
        edits += _around(text, range(start, stop), reason, sides)
    return text.edited(edits).data


def _whole(text: Text) -> str:
    return _lines(text, range(len(text.lines)))
