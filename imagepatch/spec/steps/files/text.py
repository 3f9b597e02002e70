"""The `text` step."""

import bisect
import contextlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from imagepatch.code.syntax.regex import result_pattern, time_limit, whole_numbers
from imagepatch.code.syntax.source_cache import read_source
from imagepatch.code.syntax.text import Source, brief, least_edit
from imagepatch.code.syntax.token_context import Places
from imagepatch.core.drift import Absent, Drift
from imagepatch.core.errors import nearest
from imagepatch.core.fields import TEXT, Invalid, key
from imagepatch.core.text import byte_order_mark, decode, encode_like
from imagepatch.core.trees.file import File
from imagepatch.spec.steps.base import Context
from imagepatch.spec.steps.files.count_key import Counted, check_count, how_many
from imagepatch.spec.steps.files.no_match import unproven_removal

Matches = list[re.Match[str]]
_BYTES = "latin-1"  # one character for each byte, for a file whose encoding we can't know
_ASCII_WORD = r"[!-~]+"  # the same bytes in any encoding but UTF-16 and UTF-32
_REGEX_SYNTAX = r"\\\w|[\\^$]"  # classes such as `\s`, backslashes and anchors
# Looking for the nearest line is slow, so it has limits.
_SEARCHED_LINES = 20_000
_LONGEST_LINE = 400


class _Stray(NamedTuple):
    code: str
    words: str


class _Sites(NamedTuple):
    todo: Matches
    done: Matches
    strays: list[tuple[re.Match[str], _Stray]]  # matches of the old text that are no sites


@dataclass(frozen=True, kw_only=True)
class Text(Counted):
    """Replace text in any file."""

    exactly_one_of = ("find", "regex")

    find: str | None = key(TEXT, "The exact text to look for.", None)
    regex: str | None = key(TEXT, "A Python regular expression; ^ and $ match at each line.", None)
    with_: str = key(TEXT, "What it becomes. After `regex`, \\1 and \\g<name> stand for groups.")
    block_keys: tuple[str, ...] = field(default=(), compare=False)  # those that the spec has as YAML blocks

    def __post_init__(self) -> None:
        if self.find in ("", self.with_) or self.regex == "":
            raise Invalid("is empty, or the same as `with`", key="regex" if self.find is None else "find")
        with _regex_errors_blamed_on("regex"):
            pattern = self._pattern
        with _regex_errors_blamed_on("with"):
            pattern.sub(self._template, "")

    @property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(self.regex or whole_numbers(self.find or ""), re.MULTILINE)

    @property
    def _template(self) -> str:
        return self._new if self.regex else self._new.replace("\\", "\\\\")

    @property
    def _new(self) -> str:
        """`with`. The line break that ends a YAML block must neither join two lines nor split one."""
        old_ends_line, new_ends_line = (self.find or self.regex or "").endswith("\n"), self.with_.endswith("\n")
        is_old_a_block = "find" in self.block_keys or "regex" in self.block_keys
        if is_old_a_block and old_ends_line and self.with_ and not new_ends_line:
            return self.with_ + "\n"
        if "with" in self.block_keys and self.find and not old_ends_line:
            return self.with_.removesuffix("\n")
        return self.with_

    @property
    def _result(self) -> re.Pattern[str] | None:
        """Matches what the step writes. None if that leaves no trace."""
        if self.regex:
            return result_pattern(self._pattern, self._new)
        if not self.with_.strip():
            return None
        assert self.find
        # If `find` ends inside a number or a word, so may what it becomes.
        pattern = whole_numbers(self._new, at_start=self.find[0].isdecimal(), at_end=self.find[-1].isdecimal())
        return re.compile(pattern)

    def may_hold(self, data: bytes) -> bool:
        if b"\0" in data:  # perhaps UTF-16 or UTF-32
            return True
        return _has_words_of(self.find or "", data) or _has_words_of(self.with_, data)

    def plan(self, file: File, context: Context) -> File:
        source = _decode(file.data or b"", context.path, self.with_)
        text = _plain(source)
        sites = self._sites(text, file, context)
        todo, done = sites.todo, sites.done
        expected = how_many(self.count, "match of ", "matches of ") + f"`{brief(self.regex or self.find or '')}`"
        if drift := self._doubt_about_strays(text, sites, expected):
            raise drift
        if not todo and not done:
            if self._result:
                raise self._absent(text, expected)
            return file
        lines = _line_numbers(text, [site.start() for site in todo + done])
        note = f" ({len(done)} of them already `{brief(self.with_)}`)" if todo and done else ""
        check_count(self.count, lines, expected, note=note, narrow="more of the text around it")
        edited = _substitute(source, todo, lambda site: site.expand(self._template))
        return _holding(file, edited)

    def _doubt_about_strays(self, text: str, sites: "_Sites", expected: str) -> Drift | None:
        """Matches in comments and in longer words are passed over, unless the step may have meant them."""
        real = len(sites.todo) + len(sites.done)
        for match, stray in sites.strays:
            is_part = stray.code == "part-of-word"
            is_missed = (is_part or not real) if self.count == "all" else real < self.count
            if is_missed and (real or self._result or is_part):
                kind = Drift if real else Absent
                (line,) = _line_numbers(text, [match.start()])
                fix = f"see what the file says now, and update `{self._key}`"
                return kind(expected, f"one that {stray.words}", line=line, fix=fix, key=self._key, code=stray.code)
        return None

    def weigh(self, file: File, context: Context) -> None:
        from imagepatch.code.match.near_miss import near_misses
        from imagepatch.spec.steps.files.evidence import rival_among, rival_found

        text = _plain(_decode(file.data or b"", context.path, self.with_))
        sites = self._sites(text, file, context)
        is_removal = not sites.done or bool(self.find and self.with_.strip() in self.find)
        if is_removal and not sites.todo:
            context.object_to(unproven_removal(self.regex or self.find or "", key=self._key))
        if is_removal or (sites.todo and self.count == "all"):
            return
        places = Places(text, context.path, file.data)
        extents = [site.span() for site in (*sites.done, *sites.todo)]
        misses = near_misses(text, self._literal, skipping=places.comments + extents)
        source = Source(text)
        if rival := rival_among(misses, source, extents, is_python=places.is_python):
            wanted = self.regex or self.find or ""
            context.object_to(rival_found(source, wanted, rival, extents[0], is_pattern=False))

    @property
    def _key(self) -> str:
        return "find" if self.find else "regex"

    @property
    def _literal(self) -> str:
        """Roughly the text that is looked for."""
        return self.find or re.sub(_REGEX_SYNTAX, "", self.regex or "")

    def undo(self, file: File, context: Context) -> File:
        source = _decode(file.data or b"", context.path, new_text="")
        if original := self.find:  # what a regex matched can't be known
            done = self._sites(_plain(source), file, context).done
            source = _substitute(source, done, lambda _: original)
        return _holding(file, source)

    def _sites(self, text: str, file: File, context: Context) -> "_Sites":
        result = self._result
        with time_limit():
            old = list(self._pattern.finditer(text))
            new = list(result.finditer(text)) if result else []
        places = Places(text, context.path, file.data)
        new = [site for site in new if not self._stray(site, places, context)]
        todo = [site for site in _outside(old, new) if self._changes(site)]
        strays = [(site, stray) for site in todo if (stray := self._stray(site, places, context))]
        passed_over = {site for site, _ in strays}
        todo = [site for site in todo if site not in passed_over]
        done = _outside(new, todo)
        already_right = [site for site in old if not self._changes(site) and not self._stray(site, places, context)]
        return _Sites(todo, done + _outside(already_right, done), strays)

    def _stray(self, match: re.Match[str], places: Places, context: Context) -> "_Stray | None":
        """Why a match is no site. A regex says for itself where its words end."""
        if "no-effect" not in context.accepted and places.is_in_comment(match.span()):
            return _Stray("no-effect", "stands only in a comment")
        if not self.find or "part-of-word" in context.accepted:
            return None
        at_start, at_end = (bool(re.match(r"\w", edge)) for edge in (self.find[0], self.find[-1]))
        longer = places.longer_token(match.span(), at_start=at_start, at_end=at_end)
        return _Stray("part-of-word", f"is only a part of `{longer}`") if longer else None

    def _changes(self, site: re.Match[str]) -> bool:
        return site.expand(self._template) != site.group()

    def _absent(self, text: str, expected: str) -> Absent:
        longest_line = max(self._literal.splitlines(), key=len, default="")
        lines = _first_numbers(text)
        close = nearest(longest_line.strip(), lines, cutoff=0.5)
        if not close:
            return Absent(expected, "none", fix=f"see what the file says now, and update `{self._key}`", key=self._key)
        fix = f"if that is the same text, update `{self._key}`"
        wanted, found, line = self._first_difference(text, longest_line, lines[close])
        expected = expected.replace(f"`{brief(self.regex or self.find or '')}`", f"`{wanted}`")
        return Absent(expected, f"none; the nearest is {found}", line=line, fix=fix, key=self._key)

    def _first_difference(self, text: str, our_line: str, number: int) -> tuple[str, str, int]:
        """What is wanted, what is found, and where, if one of our lines is taken for the file's line `number`."""
        from imagepatch.code.contrast import contrast

        theirs = text.split("\n")
        if not self.find:
            return brief(self.regex or ""), brief(theirs[number - 1]), number
        ours = self.find.splitlines()
        start = max(number - 1 - ours.index(our_line), 0)
        beside = theirs[start : start + len(ours)]
        differing = [index for index, (our, their) in enumerate(zip(ours, beside, strict=False)) if our not in their]
        wanted, found = contrast(self.find, "\n".join(beside))
        if wanted == found:
            found += " with other white space"
        return wanted, found, start + 1 + differing[0] if differing else number


@contextlib.contextmanager
def _regex_errors_blamed_on(name: str) -> Iterator[None]:
    try:
        yield
    except (re.error, IndexError, OverflowError, RecursionError) as error:
        hint = "put it in single quotes, so that YAML keeps each `\\`"
        raise Invalid(f"is not valid: {error}", hint, key=name) from None


def _has_words_of(text: str, data: bytes) -> bool:
    return all(word.encode() in data for word in re.findall(_ASCII_WORD, text))


def _first_numbers(text: str) -> dict[str, int]:
    """Each line, stripped, with the number of the first line that reads so."""
    numbers: dict[str, int] = {}
    for number, line in enumerate(text.split("\n")[:_SEARCHED_LINES], 1):
        if len(line) < _LONGEST_LINE:
            numbers.setdefault(line.strip(), number)
    return numbers


def _decode(data: bytes, path: str, new_text: str) -> Source:
    if path.endswith(".py"):
        return read_source(data)
    try:
        return Source(decode(data) if byte_order_mark(data) else data.decode())  # a binary file has zero bytes too
    except UnicodeDecodeError:
        if not new_text.isascii():
            raise Drift(
                "a UTF-8 file, since `with` is not ASCII",
                "another encoding",
                fix="use a `diff` step",
                code="cannot-edit",
            ) from None
        return Source(data.decode(_BYTES), _BYTES)


def _holding(file: File, source: Source) -> File:
    """The file with this text, in its own encoding."""
    if source.encoding == "utf-8" and byte_order_mark(file.data or b""):  # the mark names the real encoding
        return file.holding(encode_like(file.data or b"", source.text))
    return file.holding(source.data)


def _plain(source: Source) -> str:
    """A spec's line break stands for the file's, whichever that is."""
    return source.text.replace("\r\n", "\n")


def _substitute(source: Source, sites: Matches, new: Callable[[re.Match[str]], str]) -> Source:
    """The sites were found in the plain text, so each offset moves by the carriage returns dropped before it."""
    dropped = [match.start() - count for count, match in enumerate(re.finditer("\r\n", source.text))]

    def offset(in_plain: int) -> int:
        return in_plain + bisect.bisect_left(dropped, in_plain)

    return source.edited(least_edit(source, offset(site.start()), offset(site.end()), new(site)) for site in sites)


def _outside(sites: Matches, others: Matches) -> Matches:
    """The sites that none of the others covers. Both lists are in order."""
    starts = [other.start() for other in others]
    outside = []
    for site in sites:
        begun = bisect.bisect_right(starts, site.start())  # of these, only the last can reach over the site
        if begun == 0 or others[begun - 1].end() < site.end():
            outside.append(site)
    return outside


def _line_numbers(text: str, offsets: list[int]) -> list[int]:
    source = Source(text)
    return [source.line_of(offset) for offset in offsets]
