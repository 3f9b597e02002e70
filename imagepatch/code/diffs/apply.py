"""Changes a file's lines, once the hunks are placed."""

from collections.abc import Sequence

from imagepatch.code.diffs.hunk import ADDED, KEPT, Hunk, Site
from imagepatch.code.diffs.lines import Lines, with_line_feed


def switched(lines: Lines, hunks: Sequence[Hunk], sites: Sequence[Site]) -> bytes:
    """The file on the other side of the diff. Context lines keep the file's own bytes."""
    result = [lines.mark]
    done = 0
    for hunk, site in zip(hunks, sites, strict=True):
        result += lines.all[done : site.start]
        result += _postimage(lines, hunk.reversed() if site.applied else hunk, site)
        done = site.end
    return b"".join(result + lines.all[done:])


def _postimage(lines: Lines, hunk: Hunk, site: Site) -> list[bytes]:
    ending = _ending_for_added_lines(lines, hunk, site)
    old_lines = iter(lines.all[site.start : site.end])
    result = []
    for mark, line in hunk.lines:
        if mark == KEPT:
            result.append(next(old_lines))
        elif mark != ADDED:
            next(old_lines)
        elif ending and line.endswith(b"\n"):
            result.append(with_line_feed(line).removesuffix(b"\n") + ending)
        else:
            result.append(line)
    return result


def _ending_for_added_lines(lines: Lines, hunk: Hunk, site: Site) -> bytes | None:
    """None if the diff knows the file's endings better than we do, because its whole lines match exactly."""
    nearby = lines.all[max(site.start - 1, 0) : site.start + 2]
    ending = b"\r\n" if any(line.endswith(b"\r\n") for line in nearby) else b"\n"
    if not lines.has_exactly_at(site.start, hunk.old):
        return ending
    shows_endings = any(line.endswith(b"\n") for line in hunk.old)
    return None if shows_endings or ending == b"\n" else ending
