"""Says which statement of one version is which of another."""

import ast
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from imagepatch.code.align.sequences import ALIKE, NEARLY_SAME, Run, gaps, likeness, matches
from imagepatch.code.align.syntax_keys import (
    Shingles,
    block_shingles,
    head_key,
    is_compound,
    is_docstring,
    key_of,
    shingles_of,
)
from imagepatch.code.syntax.extra_nodes import Clause
from imagepatch.code.syntax.walk import Definition, Function, dotted_name, targets_of

_Candidate = TypeVar("_Candidate")
_LEAD = 0.1  # by which the best candidate must be more alike than the next
_MOST_COMPARISONS = 10_000


def pair_statements(old: Sequence[ast.stmt], new: Sequence[ast.stmt]) -> dict[int, int]:
    """By index, and in order: first those that are the same, and between them those that are most alike."""
    kept = matches(list(map(_identity, old)), list(map(_identity, new)))
    todo = gaps(kept, len(old), len(new))
    scorer = _Scorer()
    while todo:
        run = todo.pop()
        if best := _most_alike(old, new, run, scorer):
            index, new_index = best
            kept[index] = new_index
            todo.append(Run(range(run.old.start, index), range(run.new.start, new_index)))
            todo.append(Run(range(index + 1, run.old.stop), range(new_index + 1, run.new.stop)))
    return dict(sorted(kept.items()))


def _identity(statement: ast.stmt) -> Hashable:
    return (kind_of(statement), statement.name) if isinstance(statement, Definition) else key_of(statement)


def kind_of(node: ast.AST) -> str:
    """Statements of one kind can be edited into each other."""
    if isinstance(node, Clause):
        return "if" if node.keyword == "elif" else node.keyword
    if isinstance(node, Function):
        return "def"
    return "=" if isinstance(node, ast.Assign | ast.AnnAssign) else type(node).__name__


def _most_alike(
    old: Sequence[ast.stmt], new: Sequence[ast.stmt], run: Run, scorer: "_Scorer"
) -> tuple[int, int] | None:
    """None if another pair with one of the two is just as good."""
    if len(run.old) * len(run.new) > _MOST_COMPARISONS:
        return None
    scores = {(one, other): scorer.score(old[one], new[other]) for one in run.old for other in run.new}
    for pair in sorted(scores, key=lambda pair: -scores[pair]):
        if scores[pair] < ALIKE:
            break
        rivals = [(pair[0], other) for other in run.new] + [(one, pair[1]) for one in run.old]
        if all(rival == pair or scores[rival] < scores[pair] for rival in rivals):
            return pair
    return None


class _Scorer:
    def __init__(self) -> None:
        self._shingles: dict[ast.stmt, tuple[Shingles, Shingles]] = {}

    def score(self, old: ast.stmt, new: ast.stmt) -> float:
        if (is_compound(old) or is_compound(new)) and kind_of(old) != kind_of(new):
            return 0
        if head_key(old) != head_key(new) and (_wraps(new, old) or _wraps(old, new)):
            return 0
        head, block = map(likeness, self._of(old), self._of(new))
        if isinstance(old, Definition):
            return block if block >= NEARLY_SAME else 0
        if is_compound(old):
            return max(head, block) * NEARLY_SAME + min(head, block) * ALIKE
        return head + ALIKE if subject_of(old) and subject_of(old) == subject_of(new) else head

    def _of(self, statement: ast.stmt) -> tuple[Shingles, Shingles]:
        if statement not in self._shingles:
            self._shingles[statement] = shingles_of(head_key(statement)), block_shingles(statement)
        return self._shingles[statement]


def _wraps(outer: ast.stmt, inner: ast.stmt) -> bool:
    """Whether a statement's own block has the other's head. An `if` goes by its condition, be it a clause or not."""
    children = getattr(outer, "body", ()) if not isinstance(outer, Definition) else ()
    test = getattr(inner, "test", None)
    return any(
        key_of(getattr(each, "test", None)) == key_of(test) if test else head_key(each) == head_key(inner)
        for each in children
    )


def subject_of(statement: ast.stmt) -> str:
    """What a simple statement is about: the name that it sets, or the function or module that it names."""
    if isinstance(statement, ast.ImportFrom):
        return f"from {'.' * statement.level}{statement.module or ''}"
    if isinstance(statement, ast.Return | ast.Raise):
        return type(statement).__name__
    if is_docstring(statement):
        return "a docstring"
    call = call_of(statement)
    return f"{dotted_name(call.func)}()" if call and dotted_name(call.func) else target_of(statement)


def target_of(statement: ast.AST) -> str:
    """What an assignment or a field's declaration sets."""
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        return " = ".join(ast.unparse(target) for target in targets_of(statement))
    return ""


def call_of(statement: ast.AST) -> ast.Call | None:
    """That of a statement which is nothing more."""
    value = statement.value if isinstance(statement, ast.Expr) else None
    value = value.value if isinstance(value, ast.Await) else value
    return value if isinstance(value, ast.Call) else None


def heir_of(definition: Any, candidates: Iterable[Any]) -> Any | None:
    """The function or class that has this one's code now. Under another name, it must be nearly the same."""
    body = block_shingles(definition)
    scores = {}
    for other in candidates:
        if kind_of(other) == kind_of(definition):
            for_its_name = NEARLY_SAME - ALIKE if other.name == definition.name else 0
            scores[other] = likeness(body, block_shingles(other)) + for_its_name
    return clear_best(scores, NEARLY_SAME)


def clear_best(scores: Mapping[_Candidate, float], least: float) -> _Candidate | None:
    ranked = sorted(scores, key=lambda candidate: -scores[candidate])
    if not ranked or scores[ranked[0]] < least:
        return None
    if len(ranked) > 1 and scores[ranked[0]] - scores[ranked[1]] < _LEAD:
        return None
    return ranked[0]
