"""Regular expressions from a spec: a time limit, and a pattern for what a substitution leaves behind."""

import contextlib
import re
import signal
import threading
from collections.abc import Iterator

from imagepatch.core import limits
from imagepatch.core.drift import Drift

_SYNTAX = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\((?:\?P<\w+>|\?<?[=!]|\?)?|\)", re.DOTALL)
_REFERENCE = re.compile(r"\\(?:g<(\w+)>|([1-9][0-9]?))|\\.", re.DOTALL)
_ANY = r"[^\n]*?"


@contextlib.contextmanager
def time_limit() -> Iterator[None]:
    """Python can interrupt a match only by a signal, so only in the main thread, and only if the timer is free."""
    if threading.current_thread() is not threading.main_thread() or signal.getitimer(signal.ITIMER_VIRTUAL)[0]:
        yield
        return

    def give_up(*_: object) -> None:
        fix = "remove nested repeats such as (a+)+, or use `find`"
        raise Drift(f"a regex that finishes in {limits.REGEX_SECONDS} s", "one that runs away", fix=fix, key="regex")

    previous = signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, limits.REGEX_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def whole_numbers(text: str, at_start: bool = True, at_end: bool = True) -> str:
    """A pattern for the literal text, in which `30` is not a part of `300`."""
    before, after = at_start and text[:1].isdecimal(), at_end and text[-1:].isdecimal()
    return r"(?<!\d)" * before + re.escape(text) + r"(?!\d)" * after


def _groups(regex: str) -> list[tuple[str, int, int]]:
    """Each group's opening and its span, in the order of their numbers."""
    groups, open_ones = [], []
    for token in _SYNTAX.finditer(regex):
        if token.group().startswith("("):
            open_ones.append(token)
        elif token.group() == ")" and open_ones:
            opening = open_ones.pop()
            groups.append((opening.group(), opening.start(), token.end()))
    return sorted(groups, key=lambda group: group[1])


def result_pattern(regex: re.Pattern[str], template: str) -> re.Pattern[str] | None:
    """Matches what substituting `template` writes. None if that is no text of its own, and so leaves no trace."""
    source, groups = regex.pattern, _groups(regex.pattern)
    bodies = [source, *(source[start + len(o) : end - 1] for o, start, end in groups if o == "(" or "P" in o)]
    pieces: list[str | int] = []
    done = 0
    for reference in _REFERENCE.finditer(template):
        if name := reference[1] or reference[2]:
            pieces += [template[done : reference.start()], int(name) if name.isdecimal() else regex.groupindex[name]]
            done = reference.end()
    pieces = [re.sub("", piece, "") if isinstance(piece, str) else piece for piece in [*pieces, template[done:]]]
    if not any(isinstance(piece, str) and piece.strip() for piece in pieces):
        return None
    # What the regex only looks at still surrounds the result.
    looks = [(start, end) for opening, start, end in groups if opening[-1] in "=!"]
    before = next(
        (source[:end] for start, end in looks if start == 0 and source[2] == "<"), "^" * source.startswith("^")
    )
    after = next((source[start:] for start, end in looks if end == len(source) and source[start + 2] != "<"), "")
    after = after or "$" * bool(re.search(r"(?<!\\)\$$", source) and not str(pieces[-1]).endswith("\n"))

    def written(exact: bool) -> str:
        def group(number: int) -> str:
            body = (
                re.sub(r"^\(\?[a-zA-Z]+\)|^\^|(?<!\\)\$$", "", bodies[number])
                if exact and number < len(bodies)
                else _ANY
            )
            return f"(?:{body})?" if exact and number and _is_optional(source, groups, number) else f"(?:{body})"

        return "".join(re.escape(piece) if isinstance(piece, str) else group(piece) for piece in pieces)

    try:
        return re.compile(before + written(exact=True) + after, regex.flags)
    except re.error:  # a group that refers to another can't stand alone
        return re.compile(written(exact=False), regex.flags)


def _is_optional(source: str, groups: list[tuple[str, int, int]], number: int) -> bool:
    ends = [end for opening, _, end in groups if opening == "(" or "P" in opening]
    return number <= len(ends) and source[ends[number - 1] :].startswith(("?", "*"))
