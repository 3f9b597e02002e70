"""Finds a diff's hunks in a file, as they were or as they become. Offsets yes, fuzz no."""

from collections.abc import Sequence
from typing import NamedTuple

from imagepatch.core.drift import Drift
from imagepatch.core.text import byte_order_mark
from imagepatch.diffs.hunk import Hunk
from imagepatch.diffs.parse import split_lines
from imagepatch.source.match import could_be
from imagepatch.source.text import brief


class _Spot(NamedTuple):
    index_: int
    applied: bool
    exact: bool  # False if the line endings differ from the diff's


def reverse(hunk: Hunk) -> Hunk:
    swap = {b"+": b"-", b"-": b"+", b" ": b" "}
    return Hunk(hunk.new_start, hunk.old_start, tuple((swap[mark], line) for mark, line in hunk.lines))


def old_side(hunk: Hunk) -> list[bytes]:
    return [line for mark, line in hunk.lines if mark != b"+"]


def _loose(line: bytes) -> bytes:
    return line[:-2] + b"\n" if line.endswith(b"\r\n") else line


class Lines:
    """A file's lines. With `known_applied`, its hash has already said which side of the diff it is."""

    def __init__(self, data: bytes, hunks: Sequence[Hunk], known_applied: bool | None = None) -> None:
        mark = byte_order_mark(data)
        mentioned = any(line.startswith(mark) for hunk in hunks for _, line in hunk.lines)
        self._mark = b"" if mentioned else mark
        self._lines = split_lines(data[len(self._mark) :])
        self._loose = [*map(_loose, self._lines)]
        self._hunks, self._known_applied = hunks, known_applied
        self._spots = self._locate()

    @property
    def applied(self) -> bool:
        """Raises Drift if only some hunks are."""
        done = [number for number, spot in enumerate(self._spots, 1) if spot.applied]
        if done and len(done) < len(self._spots):
            raise Drift(
                "all of the diff's hunks, or none",
                f"it partly applied: of {len(self._spots)} hunks, only {', '.join(map(str, done))}",
                line=self._spots[done[0] - 1].index_ + 1,
                fix="take the hunks that upstream has out of the diff",
                key="path",
            )
        return bool(done)

    def switched(self) -> bytes:
        """The file on the other side of the diff."""
        out: list[bytes] = []
        done = 0
        for hunk, spot in zip(self._hunks, self._spots, strict=True):
            out += self._lines[done : spot.index_]
            done = spot.index_
            nearby = self._lines[max(done - 1, 0) : done + 2]
            ending = b"\r\n" if any(line.endswith(b"\r\n") for line in nearby) else b"\n"
            # If whole lines matched exactly, the diff knows the file's endings better than we do.
            verbatim = spot.exact and (ending == b"\n" or any(line.endswith(b"\n") for line in old_side(hunk)))
            for mark, line in (reverse(hunk) if spot.applied else hunk).lines:
                if mark == b"+":
                    out.append(line if verbatim or not line.endswith(b"\n") else _loose(line)[:-1] + ending)
                else:
                    out += self._lines[done : done + 1] if mark == b" " else []
                    done += 1
        return self._mark + b"".join(out + self._lines[done:])

    def _locate(self) -> list[_Spot]:
        spots: list[_Spot] = []
        floor = shift = 0
        for number, hunk in enumerate(self._hunks, 1):
            spot = self._spot(hunk, floor, shift, spots[-1].applied if spots else False)
            if not spot:
                raise self._mismatch(number, hunk, shift)
            side = reverse(hunk) if spot.applied else hunk
            floor, shift = spot.index_ + len(old_side(side)), spot.index_ - side.old_start
            spots.append(spot)
        return spots

    def _spot(self, hunk: Hunk, floor: int, shift: int, others_applied: bool) -> _Spot | None:
        marks = b"".join(mark for mark, _ in hunk.lines)
        leading, trailing = len(marks) - len(marks.lstrip()), len(marks) - len(marks.rstrip())
        # Less context on one side means that the hunk was at that end of the file. It is looked for there first.
        ends = (leading < trailing and hunk.old_start == 0, trailing < leading)
        sides = {False: hunk, True: reverse(hunk)}
        if self._known_applied is not None:
            sides = {self._known_applied: sides[self._known_applied]}
        for exact, pinned in ((True, True), (False, True), (True, False), (False, False)):
            found = []
            for applied, side in sides.items():
                if not pinned and applied and b"+" not in marks and any(ends):
                    continue  # away from the file's end, bare context doesn't show that lines were removed
                index = self._nearest(side, floor, side.old_start + shift, exact, ends if pinned else (False, False))
                if index is not None:
                    found.append(
                        (_Spot(index, applied, exact), len(old_side(side)), abs(index - side.old_start - shift))
                    )
            if len(found) == 2:
                (one, one_size, _), (other, other_size, _) = found
                overlap = one.index_ <= other.index_ + other_size and other.index_ <= one.index_ + one_size
                inside = overlap and (not leading or not trailing or found[0][2] == found[1][2])
                # Where one side is part of the other, the longer says more. Otherwise the nearer is meant.
                found.sort(key=lambda f: (-f[1] * inside, f[2], f[0].applied != others_applied))
            if found:
                return found[0][0]
        return None

    def _nearest(self, hunk: Hunk, floor: int, expected: int, exact: bool, ends: tuple[bool, bool]) -> int | None:
        lines = self._lines if exact else self._loose
        wanted = old_side(hunk) if exact else [*map(_loose, old_side(hunk))]
        last = len(lines) - len(wanted)
        if not wanted:
            return min(max(expected, floor), last)
        candidates = [0] if ends[0] else [last] if ends[1] else range(floor, last + 1)
        if not old_side(reverse(hunk)):  # without context, the same lines elsewhere mean nothing
            candidates = [expected]
        found = (i for i in candidates if floor <= i <= last and all(map(could_be, lines[i : i + len(wanted)], wanted)))
        return min(found, key=lambda index: (abs(index - expected), -index), default=None)

    def _mismatch(self, number: int, hunk: Hunk, shift: int) -> Drift:
        """Names the first line that differs where the hunk fits best."""
        wanted = [*map(_loose, old_side(hunk))]
        positions: dict[bytes, list[int]] = {}
        for offset, line in enumerate(wanted[:200]):
            positions.setdefault(line, []).append(offset)
        votes = {hunk.old_start + shift: 0.5}
        for index, line in enumerate(self._loose):
            for offset in positions.get(line, ()) if line.strip() else ():
                votes[index - offset] = votes.get(index - offset, 0) + 1
        start = max(max(votes, key=votes.__getitem__), 0)
        there = [*self._loose[start : start + len(wanted)], b"the end of the file"]
        offset = next((i for i, (a, b) in enumerate(zip(wanted, there, strict=False)) if a != b), 0)
        old, new = (brief(side[offset].decode(errors="replace")) if side else "" for side in (wanted, there))
        return Drift(
            f"hunk {number} of {len(self._hunks)} to find `{old}`",
            f"`{new}`" + " with other white space" * (old == new),
            line=min(start + offset, len(self._lines) - 1) + 1,
            fix="make the diff again on this version, or write a structural step",
            key="path",
        )
