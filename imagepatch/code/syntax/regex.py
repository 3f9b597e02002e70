"""Regular expressions from a spec: a time limit, and a pattern for what a substitution leaves behind."""

import contextlib
import re
import signal
import threading
from collections.abc import Iterator
from typing import NamedTuple

from imagepatch.core import limits
from imagepatch.core.drift import Drift

# The parentheses of a regex. Escapes and character classes are matched only to step over those that they hold.
_SYNTAX = re.compile(
    r"\\."  # an escape
    r"|\[\^?\]?(?:\\.|[^\]\\])*\]"  # a character class
    r"|\((?:\?P<\w+>|\?<?[=!]|\?)?"  # an opening: named, looking around, of another special kind, or plain
    r"|\)",
    re.DOTALL,
)
# In a template: `\g<name>`, `\1`, or another escape to step over.
_REFERENCE = re.compile(r"\\(?:g<(?P<name>\w+)>|(?P<number>[1-9][0-9]?))|\\.", re.DOTALL)
_END_ANCHOR = r"(?<!\\)\$$"
_FLAGS_AND_ANCHORS = rf"^\(\?[a-zA-Z]+\)|^\^|{_END_ANCHOR}"
_ANYTHING = r"(?:[^\n]*?)"
_LOOKS_BEHIND = ("(?<=", "(?<!")
_LOOKS_AHEAD = ("(?=", "(?!")

_Piece = str | int  # of a template: literal text, or a group's number


class _Group(NamedTuple):
    """A pair of parentheses in a regex."""

    opening: str  # such as `(` or `(?P<name>`
    start: int
    end: int

    @property
    def captures(self) -> bool:
        return self.opening == "(" or self.opening.startswith("(?P<")


@contextlib.contextmanager
def time_limit() -> Iterator[None]:
    """Python can interrupt a match only by a signal, so only in the main thread, and only if the timer is free."""
    seconds_on_timer, _interval = signal.getitimer(signal.ITIMER_VIRTUAL)
    if threading.current_thread() is not threading.main_thread() or seconds_on_timer:
        yield
        return

    def give_up(*_: object) -> None:
        fix = "remove nested repeats such as (a+)+, or use `find`"
        raise Drift(
            f"a regex that finishes in {limits.REGEX_SECONDS} s",
            "one that runs away",
            fix=fix,
            key="regex",
            code="cannot-edit",
        )

    previous = signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, limits.REGEX_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def whole_numbers(text: str, at_start: bool = True, at_end: bool = True) -> str:
    """A pattern for the literal text, in which `30` is not a part of `300`."""
    pattern = re.escape(text)
    if at_start and text[:1].isdecimal():
        pattern = r"(?<!\d)" + pattern
    if at_end and text[-1:].isdecimal():
        pattern += r"(?!\d)"
    return pattern


def _groups(regex: str) -> list[_Group]:
    """In the order in which they open."""
    groups = []
    unclosed = []
    for token in _SYNTAX.finditer(regex):
        if token.group().startswith("("):
            unclosed.append(token)
        elif token.group() == ")" and unclosed:
            opening = unclosed.pop()
            groups.append(_Group(opening.group(), opening.start(), token.end()))
    return sorted(groups, key=lambda group: group.start)


def result_pattern(regex: re.Pattern[str], template: str) -> re.Pattern[str] | None:
    """Matches what substituting `template` writes. None if that is no text of its own, and so leaves no trace."""
    pieces = _pieces(regex, template)
    if not any(isinstance(piece, str) and piece.strip() for piece in pieces):
        return None
    # What the regex only looks at still surrounds the result.
    before = _leading_condition(regex.pattern)
    after = _trailing_condition(regex.pattern, result_ends_line=str(pieces[-1]).endswith("\n"))
    try:
        return re.compile(before + _joined(pieces, _group_patterns(regex.pattern)) + after, regex.flags)
    except re.error:  # a group that refers to another can't stand alone
        return re.compile(_joined(pieces, {}), regex.flags)


def _pieces(regex: re.Pattern[str], template: str) -> list[_Piece]:
    """Text and group numbers by turns, with text at both ends."""
    pieces: list[_Piece] = []
    done = 0
    for reference in _REFERENCE.finditer(template):
        group = reference["name"] or reference["number"]
        if group:
            pieces.append(_unescaped(template[done : reference.start()]))
            pieces.append(int(group) if group.isdecimal() else regex.groupindex[group])
            done = reference.end()
    pieces.append(_unescaped(template[done:]))
    return pieces


def _unescaped(template: str) -> str:
    """What a template without references writes."""
    return re.sub("", template, "")


def _leading_condition(regex: str) -> str:
    for group in _groups(regex):
        if group.start == 0 and group.opening in _LOOKS_BEHIND:
            return regex[: group.end]
    return "^" if regex.startswith("^") else ""


def _trailing_condition(regex: str, *, result_ends_line: bool) -> str:
    for group in _groups(regex):
        if group.end == len(regex) and group.opening in _LOOKS_AHEAD:
            return regex[group.start :]
    if re.search(_END_ANCHOR, regex) and not result_ends_line:
        return "$"
    return ""


def _group_patterns(regex: str) -> dict[int, str]:
    """For each group's number, a pattern for what it can have captured. Group 0 is the whole match."""
    patterns = {0: _standing_alone(regex)}
    capturing = [group for group in _groups(regex) if group.captures]
    for number, group in enumerate(capturing, 1):
        body = regex[group.start + len(group.opening) : group.end - len(")")]
        patterns[number] = _standing_alone(body)
        if regex.startswith(("?", "*"), group.end):
            patterns[number] += "?"
    return patterns


def _standing_alone(body: str) -> str:
    return f"(?:{re.sub(_FLAGS_AND_ANCHORS, '', body)})"


def _joined(pieces: list[_Piece], group_patterns: dict[int, str]) -> str:
    """A pattern for the pieces. A group that has no pattern may be any text within a line."""
    pattern = ""
    for piece in pieces:
        if isinstance(piece, str):
            pattern += re.escape(piece)
        else:
            pattern += group_patterns.get(piece, _ANYTHING)
    return pattern
