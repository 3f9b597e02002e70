"""The `wrap` step."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from imagepatch.code.match.anchors import find_anchors, statements_of
from imagepatch.code.match.matcher import Capture
from imagepatch.code.match.metavariables import run_name
from imagepatch.code.match.pattern import Pattern
from imagepatch.code.match.wrappers import BODY, Wrapped, first_harm, wrappers_in
from imagepatch.code.rewrite import layout
from imagepatch.code.rewrite.template import fill
from imagepatch.code.syntax.text import Edit, Source, brief
from imagepatch.code.syntax.walk import (
    Block,
    Definition,
    Function,
    ancestors,
    block_holding,
    blocks_in,
    last_part,
    preamble_length,
    regions,
)
from imagepatch.core.drift import Drift
from imagepatch.core.fields import Invalid, key
from imagepatch.spec.steps.base import Context
from imagepatch.spec.steps.files.count_key import check_count, how_many
from imagepatch.spec.steps.files.follow_key import Following
from imagepatch.spec.steps.files.no_match import no_match
from imagepatch.spec.steps.files.python_fields import PATTERN, REGIONS, check_captures

_BODY_ALONE = Pattern(f"$$${BODY}")


class _Ends(NamedTuple):
    """The statements that `first` and `last` point at."""

    firsts: list[ast.stmt]
    lasts: list[ast.stmt]


@dataclass(frozen=True, kw_only=True)
class Wrap(Following):
    """Put a run of statements, or a function's body, inside new code."""

    with_: Pattern = key(PATTERN, "The new code, with `$$$BODY` where the statements go.")
    in_: tuple[str, ...] = key(REGIONS, "The function or class (`Class.method`) that holds them, or these.", ())
    first: Pattern | None = key(PATTERN, "The first of them. If unset: the block's first, after a docstring.", None)
    last: Pattern | None = key(PATTERN, "The last of them. If unset: the block's last.", None)

    def __post_init__(self) -> None:
        check_captures(_BODY_ALONE, self.with_, "with")
        metavariables = [node for node in self.with_.nodes() if isinstance(node, ast.Expr) and run_name(node)]
        if not metavariables or len(metavariables) != self.with_.code.count(_BODY_ALONE.code):
            raise Invalid("must have `$$$BODY` as a statement", "put it where the wrapped code goes", key="with")
        if self.with_.matches_anything:
            raise Invalid("adds nothing to `$$$BODY`", key="with")
        if not (self.in_ or self.first or self.last):
            raise Invalid("needs `in`, `first` or `last`", "name the function with `in`")
        for name, pattern in (("with", self.with_), ("first", self.first), ("last", self.last)):
            if pattern and pattern.family:
                raise Invalid("is a clause, and `wrap` works on whole statements", key=name)

    @property
    def has_pattern(self) -> bool:
        return bool(self.first or self.last)

    def may_hold(self, data: bytes) -> bool:
        if self.in_ and not self.follow and not any(last_part(name).encode() in data for name in self.in_):
            return False
        return all(pattern.may_be_in(data) for pattern in (self.first, self.last) if pattern)

    def rewrite(self, source: Source, context: Context) -> Source:
        todo, done = self._sites(source)
        lines = [run[0].lineno for run in todo] + [wrapped.body[0].lineno for wrapped in done]
        check_count(self.count, lines, self._expected)
        for run in todo:
            self._check_run(source, run, context)
        unfolded = layout.unfold(source, [statement for run in todo for statement in run])
        if unfolded is not source:
            todo, _done = self._sites(unfolded)
        return unfolded.edited(_edit(unfolded, run, run, self.with_) for run in todo)

    def unwrite(self, source: Source, context: Context) -> Source:
        _todo, done = self._sites(source)
        return source.edited(_edit(source, wrapped.statements, wrapped.body, _BODY_ALONE) for wrapped in done)

    @property
    def _expected(self) -> str:
        if not self.first and not self.last:
            return how_many(self.count, "body of ", "bodies of ") + " or ".join(self.in_)
        first = f"`{self.first}`" if self.first else "the start of its block"
        last = f"`{self.last}`" if self.last else "the end of its block"
        return how_many(self.count, "run", "runs") + f" from {first} to {last}"

    def _sites(self, source: Source) -> tuple[list[Block], list[Wrapped]]:
        """The runs that are still to wrap, and those that are wrapped."""
        ends = _Ends(self._anchors(source, self.first, "first"), self._anchors(source, self.last, "last"))
        done = list(self._wrapped(source, ends))
        ours = {node for wrapped in done for statement in wrapped.statements for node in ast.walk(statement)}
        free = _Ends(*([statement for statement in statements if statement not in ours] for statements in ends))
        todo = [run for run in self._runs(source, free) if run and run[0] not in ours]
        if not todo and not done:
            raise self._no_run(source, ends)
        return todo, done

    def _anchors(self, source: Source, pattern: Pattern | None, key: str) -> list[ast.stmt]:
        if not pattern:
            return []
        matches = find_anchors(source, pattern, regions(source, self.in_))
        if not matches:
            raise no_match(source, pattern, self.in_, self._expected, key)
        pairs = [statements_of(source, match) for match in matches]
        return list(dict.fromkeys(first if key == "first" else last for first, last in pairs))

    def _runs(self, source: Source, ends: _Ends) -> Iterator[Block]:
        if self.first:
            yield from (self._run_from(source, first, ends) for first in ends.firsts)
        elif self.last:
            for last in ends.lasts:
                block = block_holding(source.tree, last)
                yield block[_start_of(source, block) : block.index(last) + 1]
        else:
            yield from (region.body[preamble_length(region) :] for region in regions(source, self.in_))

    def _run_from(self, source: Source, first: ast.stmt, ends: _Ends) -> Block:
        """Empty if `last` doesn't follow before the next `first` does."""
        block = block_holding(source.tree, first)
        rest = block[block.index(first) :]
        if not self.last:
            return rest
        length = next((index for index, later in enumerate(rest) if index and later in ends.firsts), len(rest))
        lasts = [statement for statement in rest[:length] if statement in ends.lasts]
        if len(lasts) > 1:
            found = f"{len(lasts)} that could be the last, on lines {', '.join(str(last.lineno) for last in lasts)}"
            raise Drift(self._expected, found, line=lasts[0].lineno, fix="spell out more of `last`", key="last")
        return rest[: rest.index(lasts[0]) + 1] if lasts else []

    def _wrapped(self, source: Source, ends: _Ends) -> Iterator[Wrapped]:
        scope = regions(source, self.in_)
        if self.first or self.last:
            blocks = [block for region in scope for block in blocks_in(region)]
        else:
            blocks = [region.body for region in scope]
        seen = set()
        for block in blocks:
            for wrapped in sorted(self._wrapped_in(source, block, ends), key=lambda found: found.start - found.end):
                if wrapped.body[0] not in seen:
                    seen.update(wrapped.body)
                    yield wrapped

    def _wrapped_in(self, source: Source, block: Block, ends: _Ends) -> Iterator[Wrapped]:
        """Without `first` or `last`, the wrapper must reach that edge of its block."""
        starts = {index for index, statement in enumerate(block) if statement in ends.firsts or not self.first}
        stops = {index for index, statement in enumerate(block, 1) if statement in ends.lasts or not self.last}
        reach = len(self.with_.body)
        if not self.first:
            starts = {index for index in starts if index < reach + _start_of(source, block)}
        if not self.last:
            stops = {index for index in stops if index > len(block) - reach}
        for wrapped in wrappers_in(self.with_, block, starts, stops):
            starts_well = wrapped.body[0] in ends.firsts if self.first else wrapped.start == _start_of(source, block)
            ends_well = wrapped.body[-1] in ends.lasts if self.last else wrapped.end == len(block)
            if starts_well and ends_well:
                yield wrapped

    def _no_run(self, source: Source, ends: _Ends) -> Drift:
        if not self.first or not self.last:
            line = getattr(regions(source, self.in_)[0], "lineno", None)
            return Drift(self._expected, "no statements to wrap", line=line, fix="use an `insert` step")
        first, last = ends.firsts[0].lineno, ends.lasts[-1].lineno
        found = f"them on lines {first} and {last}, but not one above the other in one block"
        fix = "name the statements that hold them, such as `if ready: $$$_`"
        return Drift(self._expected, found, line=first, fix=fix, key="last")

    def _check_run(self, source: Source, run: Block, context: Context) -> None:
        owners = [node for node in ancestors(source.tree, run[0]) if isinstance(node, ast.Module | Function)]
        if harm := first_harm(self.with_, run, owners[-1]):
            found = f"that `{brief(source.segment(harm.statement))}` {harm.what}"
            fix = "wrap fewer statements, or change `with`; `try` with `finally` runs code after any exit"
            expected = "statements that do the same when wrapped"
            context.object_to(Drift(expected, found, line=harm.line, fix=fix, key="with", code="changed-flow"))
        self._mind_other_wrappers(source, run, context)

    def _mind_other_wrappers(self, source: Source, run: Block, context: Context) -> None:
        """The same wrapper around more of the code, or around a part of it, may be this very one."""
        for wrapped in self._any_wrappers(source):
            line = wrapped.statements[0].lineno
            is_around = any(run[0] in ast.walk(statement) for statement in wrapped.body)
            if is_around or wrapped.statements[0] in run:
                found = f"it on line {line}, around {'more' if is_around else 'some'} of them"
                fix = "if it does its job there, update `first` and `last`, or drop the step"
                expected = "the wrapper around just these statements, or not at all"
                context.object_to(Drift(expected, found, line=line, fix=fix, code="duplicate"))

    def _any_wrappers(self, source: Source) -> list[Wrapped]:
        found: list[Wrapped] = []
        for region in regions(source, self.in_):
            for block in blocks_in(region):
                starts = range(len(block)) if not run_name(self.with_.body[0]) else [0]
                stops = range(1, len(block) + 1) if not run_name(self.with_.body[-1]) else [len(block)]
                found += wrappers_in(self.with_, block, set(starts), set(stops))
        return found


def _start_of(source: Source, block: Block) -> int:
    owner = ancestors(source.tree, block[0])[-1]
    return preamble_length(owner) if isinstance(owner, ast.Module | Definition) else 0


def _edit(source: Source, replaced: Sequence[ast.stmt], body: Block, wrapper: Pattern) -> Edit:
    """The comments above the first statement, and beside the last, move with them."""
    first = replaced[0]
    start = layout.start_with_comments(source, first)
    end = source.line_end(source.end(replaced[-1]))
    indent = layout.indent_of(source, first)
    code = fill(source, wrapper, {BODY: Capture(body)}, indent, limit=end)
    return Edit(start, end, code.removeprefix(indent))
