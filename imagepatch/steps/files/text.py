import bisect
import re
from collections.abc import Callable
from dataclasses import dataclass

from imagepatch.core.drift import Absent, Drift
from imagepatch.core.errors import nearest
from imagepatch.core.fields import TEXT, Invalid, key
from imagepatch.core.text import decode, encode_like
from imagepatch.fs.file import File
from imagepatch.source.regex import result_pattern, time_limit, whole_numbers
from imagepatch.source.text import Source, brief, least_edit, read_source
from imagepatch.steps.base import Context
from imagepatch.steps.files.counted import Counted, check_count, how_many
from imagepatch.steps.files.no_match import ABSENCE_WARNING

Matches = list[re.Match[str]]
_BYTES = "latin-1"  # one character for each byte, for a file whose encoding we can't know


@dataclass(frozen=True, kw_only=True)
class Text(Counted):
    """Replace text in any file."""

    exactly_one_of = ("find", "regex")

    find: str | None = key(TEXT, "The exact text to look for.", None)
    regex: str | None = key(TEXT, "A Python regular expression; ^ and $ match at each line.", None)
    with_: str = key(TEXT, "What it becomes. After `regex`, \\1 and \\g<name> stand for groups.")

    def __post_init__(self) -> None:
        if self.find in ("", self.with_) or self.regex == "":
            raise Invalid("is empty, or the same as `with`", key="regex" if self.find is None else "find")
        problem_key = "regex"
        try:
            pattern = self._pattern
            problem_key = "with"
            pattern.sub(self._template, "")
        except (re.error, IndexError, OverflowError, RecursionError) as error:
            raise Invalid(
                f"is not valid: {error}", "put it in single quotes, so that YAML keeps each `\\`", key=problem_key
            ) from None

    @property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(self.regex or whole_numbers(self.find or ""), re.MULTILINE)

    @property
    def _template(self) -> str:
        return self.with_ if self.regex else self.with_.replace("\\", "\\\\")

    @property
    def _result(self) -> re.Pattern[str] | None:
        if self.regex:
            return result_pattern(self._pattern, self.with_)
        # If `find` ends inside a number or a word, so may what it becomes.
        edges = [(self.find or "")[index].isdecimal() for index in (0, -1)]
        return re.compile(whole_numbers(self.with_, *edges)) if self.with_.strip() else None

    def may_hold(self, data: bytes) -> bool:
        words = [re.findall(r"[!-~]+", text) for text in (self.find or "", self.with_)]
        return b"\0" in data or any(all(word.encode() in data for word in side) for side in words)

    def plan(self, file: File, context: Context) -> File:
        source = _decode(file.data or b"", context.path, self.with_)
        text = _plain(source)
        todo, done = self._sites(text)
        wanted = brief(self.regex or self.find or "")
        expected = how_many(self.count, "match of ", "matches of ") + f"`{wanted}`"
        if not todo and not done:
            if self._result:
                raise self._absent(text, expected)
            context.warn(ABSENCE_WARNING.format(wanted))
            return file
        if not todo and self.find and self.with_.strip() in self.find:
            context.warn(ABSENCE_WARNING.format(wanted))
        lines = _line_numbers(text, [site.start() for site in todo + done])
        note = f" ({len(done)} of them already `{brief(self.with_)}`)" if todo and done else ""
        check_count(self.count, lines, expected, note=note, narrow="more of the text around it")
        edited = _substitute(source, todo, lambda site: site.expand(self._template))
        return _holding(file, edited)

    def undo(self, file: File, context: Context) -> File:
        source = _decode(file.data or b"", context.path, "")
        done = self._sites(_plain(source))[1] if self.find else []
        return _holding(file, _substitute(source, done, lambda _: self.find or ""))

    def _sites(self, text: str) -> tuple[Matches, Matches]:
        result = self._result
        with time_limit():
            old, new = list(self._pattern.finditer(text)), list(result.finditer(text)) if result else []
        settled = [site for site in old if site.expand(self._template) == site.group()]
        old = [site for site in _outside(old, new) if site.expand(self._template) != site.group()]
        new = _outside(new, old)
        return old, new + _outside(settled, new)

    def _absent(self, text: str, expected: str) -> Absent:
        field = "find" if self.find else "regex"
        wanted = max((self.find or re.sub(r"\\\w|[\\^$]", "", self.regex or "")).splitlines() or [""], key=len).strip()
        lines = {
            line.strip(): number
            for number, line in reversed(list(enumerate(text.split("\n")[:20_000], 1)))
            if len(line) < 400
        }
        close = nearest(wanted, lines, 0.5)
        if not close:
            return Absent(expected, "none", fix=f"see what the file says now, and update `{field}`", key=field)
        fix = f"if that is the same text, update `{field}`"
        return Absent(expected, f"none; the nearest is {brief(close)}", line=lines[close], fix=fix, key=field)


def _decode(data: bytes, path: str, new_text: str) -> Source:
    if path.endswith(".py"):
        return read_source(data)
    try:
        return Source(decode(data))
    except UnicodeDecodeError:
        if not new_text.isascii():
            raise Drift(
                "a UTF-8 file, since `with` is not ASCII", "another encoding", fix="use a `diff` step"
            ) from None
        return Source(data.decode(_BYTES), _BYTES)


def _holding(file: File, source: Source) -> File:
    """The file with this text, in its own encoding."""
    if source.encoding == "utf-8":  # or whichever encoding its mark names
        return file.holding(encode_like(file.data or b"", source.text))
    return file.holding(source.data)


def _plain(source: Source) -> str:
    """A spec's line break stands for the file's, whichever that is."""
    return source.text.replace("\r\n", "\n")


def _substitute(source: Source, sites: Matches, new: Callable[[re.Match[str]], str]) -> Source:
    dropped = [match.start() - count for count, match in enumerate(re.finditer("\r\n", source.text))]

    def offset(in_plain: int) -> int:
        return in_plain + bisect.bisect_left(dropped, in_plain)

    return source.edited(least_edit(source, offset(site.start()), offset(site.end()), new(site)) for site in sites)


def _outside(sites: Matches, others: Matches) -> Matches:
    """The sites that none of the others covers. Both lists are in order."""
    starts = [other.start() for other in others]
    before = (bisect.bisect_right(starts, site.start()) - 1 for site in sites)
    return [site for site, index in zip(sites, before, strict=True) if index < 0 or others[index].end() < site.end()]


def _line_numbers(text: str, offsets: list[int]) -> list[int]:
    return [*map(Source(text).line_of, offsets)]
