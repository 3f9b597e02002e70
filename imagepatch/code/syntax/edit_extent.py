"""How far an edit reaches, so that checks can leave the rest of the module alone."""

import ast
import bisect

from imagepatch.code.syntax.text import Source
from imagepatch.code.syntax.walk import last_line

Lines = tuple[int, int]  # the first and the last


def changed_lines(old: Source, new: Source) -> tuple[Lines, Lines]:
    """In each. They take in one unchanged line at either end, so that they are never empty."""
    same_at_start, same_at_end = _unchanged(old.text, new.text)
    first = old.line_of(same_at_start) - 1
    old_last, new_last = (source.line_of(len(source.text) - same_at_end) + 1 for source in (old, new))
    return (first, old_last), (first, new_last)


def swaps_a_literal(old: Source, new: Source) -> bool:
    """Whether the edit is within the value of a module's constant, which is a literal before and after."""
    same_at_start, _ = _unchanged(old.text, new.text)
    before, after = (_literal_on(source.tree, old.line_of(same_at_start)) for source in (old, new))
    if not before or not after:
        return False
    is_start_the_same = old.start(before) == new.start(after) <= same_at_start
    behind = len(old.text) - old.end(before)
    is_rest_the_same = behind == len(new.text) - new.end(after) and old.text.endswith(new.text[new.end(after) :])
    return is_start_the_same and is_rest_the_same


def _literal_on(tree: ast.Module, line: int) -> ast.Constant | None:
    index = bisect.bisect_left(tree.body, line, key=last_line)
    if index == len(tree.body):
        return None
    statement = tree.body[index]
    if isinstance(statement, ast.Assign | ast.AnnAssign) and isinstance(statement.value, ast.Constant):
        return statement.value
    return None


def _unchanged(old: str, new: str) -> tuple[int, int]:
    """How many characters are the same at the start, and how many at the end."""
    at_start = _common_length(old, new)
    return at_start, _common_length(old[at_start:][::-1], new[at_start:][::-1])


def _common_length(one: str, other: str) -> int:
    """By halves, so that the comparing is done in C."""
    lengths = range(1, min(len(one), len(other)) + 1)
    return bisect.bisect_left(lengths, True, key=lambda length: one[:length] != other[:length])
