"""The `replace` step."""

import ast
from dataclasses import dataclass

from imagepatch.code.match.matcher import Match, find, is_instance, nodes_of, outermost
from imagepatch.code.match.pattern import Pattern
from imagepatch.code.rewrite.layout import unfold
from imagepatch.code.rewrite.template import rewrite
from imagepatch.code.syntax.source_cache import read_source
from imagepatch.code.syntax.text import Source, brief
from imagepatch.code.syntax.walk import ancestors, dotted_name, regions
from imagepatch.core.drift import Absent, Drift
from imagepatch.core.fields import Invalid, key
from imagepatch.core.trees.file import File
from imagepatch.spec.steps.base import Context
from imagepatch.spec.steps.files.count_key import check_count, how_many
from imagepatch.spec.steps.files.follow_key import Following
from imagepatch.spec.steps.files.lost_quotes import check_quotes
from imagepatch.spec.steps.files.no_match import no_match, unproven_removal
from imagepatch.spec.steps.files.python_fields import IN_DOC, PATTERN, REGIONS, check_captures


@dataclass(frozen=True, kw_only=True)
class Replace(Following):
    """Replace or wrap an expression or some statements."""

    find: Pattern = key(PATTERN, "The code to look for. `$X` captures one expression or statement, `$$$X` a run.")
    with_: Pattern = key(PATTERN, "What it becomes. It may use the captures.")
    in_: tuple[str, ...] = key(REGIONS, IN_DOC, ())

    def __post_init__(self) -> None:
        check_captures(self.find, self.with_, "with")
        if self.find.matches_anything:
            raise Invalid("matches any code", "spell out some of it", key="find")
        if self.find.family != self.with_.family:
            raise Invalid("and `find` must both be clauses of one kind, or neither", key="with")
        if is_instance(self.find, self.with_) and is_instance(self.with_, self.find):
            message = "matches the same code as `find`, so patched code can't be told from unpatched"
            raise Invalid(message, "spell out the part that changes", key="with")

    def may_hold(self, data: bytes) -> bool:
        return self.find.may_be_in(data) or self.with_.may_be_in(data)

    def rewrite(self, source: Source, context: Context) -> Source:
        todo, done = self._sites(source)
        expected = how_many(self.count, "match of ", "matches of ") + f"`{self.find}`"
        if not todo and not done:
            self._refuse_part_of_a_statement(source)
            if not self.with_.matches_anything:
                raise no_match(source, self.find, self.in_, expected, "find")
            return source
        sites = todo + done
        if self.count != len(outermost(sites)):
            note = f" ({len(done)} of them already `{self.with_}`)" if todo and done else ""
            check_count(self.count, [site.line for site in sites], expected, note=note)
        if self.with_.metavariables:
            self._mind_repeats(source, todo, context)
        self._check_quotes(source, todo, context)
        for _ in range(2 * len(todo)):  # a site inside another takes a round of its own, and so does unfolding
            source = self._rewritten(source, todo, old=self.find, new=self.with_)
            todo, _done = self._sites(source)
            if not todo:
                break
        return source

    def _mind_repeats(self, source: Source, todo: list[Match], context: Context) -> None:
        """A captured run may already hold what `with` adds beside it, as when upstream has taken it."""
        from imagepatch.code.rewrite.items import repeated_item

        for site in todo:
            if item := repeated_item(self.find, self.with_, site.captures):
                drift = Drift(
                    f"`{self.find}` without what `with` adds",
                    f"that it has `{brief(source.segment(item))}` already",
                    line=site.line,
                    fix="if that does the job, drop the step; `add_item` accepts an item in any place",
                    key="with",
                    code="duplicate",
                )
                context.object_to(drift)

    def _check_quotes(self, source: Source, todo: list[Match], context: Context) -> None:
        if todo and isinstance(self.find.expression, ast.Constant) and self.with_.expression:
            check_quotes(self.with_, self.find.expression, source, context, line=todo[0].line, key="with")

    def weigh(self, file: File, context: Context) -> None:
        if self.followed(file, context):
            return  # that has been weighed
        source = read_source(file.data or b"")
        todo, done = self._sites(source)
        if not todo and not self._is_a_sign(source, done):
            context.object_to(unproven_removal(self.find.written))
        elif done and not (todo and self.count == "all"):
            self._mind_rivals(source, todo, done, context)

    def _mind_rivals(self, source: Source, todo: list[Match], done: list[Match], context: Context) -> None:
        from imagepatch.code.match.near_miss import near_misses
        from imagepatch.code.syntax.token_context import Places
        from imagepatch.spec.steps.files.evidence import changed_forms, rival_among, rival_found

        sites = [(site.start, site.end) for site in (*done, *todo)]
        places = Places(source.text, context.path, source.data)
        skipping = [*sites, *places.comments, *self._out_of_scope(source)]
        misses = near_misses(source.text, self.find.written, skipping=skipping, has_metavariables=True)
        misses = [miss for miss in misses if not places.is_in_string((miss.start, miss.end))]
        rival = rival_among(misses, source, sites, is_python=True)
        for start, end in changed_forms(source, self.find, self.with_, regions(source, self.in_)):
            is_apart = all(end <= site_start or site_end <= start for site_start, site_end in sites)
            if is_apart and not rival:
                rival = (start, end)
        if rival:
            context.object_to(rival_found(source, self.find.written, rival, sites[0], is_pattern=True))

    def _out_of_scope(self, source: Source) -> list[tuple[int, int]]:
        if not self.in_:
            return []
        extents = []
        done = 0
        for region in regions(source, self.in_):
            extents.append((done, max(source.start(region), done)))
            done = max(source.end(region), done)
        return [*extents, (done, len(source.text))]

    def unwrite(self, source: Source, context: Context) -> Source:
        if self._statements:
            _todo, done = self._sites(source)
            source = unfold(source, nodes_of(done))
        _todo, done = self._sites(source)
        return self._rewritten(source, done, old=self.with_, new=self.find)

    def _is_a_sign(self, source: Source, done: list[Match]) -> bool:
        """`pass`, `False`, a bare name or a part of `find` may well be there without this patch."""
        is_literal = isinstance(self.with_.expression, ast.Constant) and not self._swaps_strings
        if not done or is_literal or isinstance(self.with_.body[0], ast.Pass):
            return False
        is_name = self.with_.expression and dotted_name(self.with_.expression)
        if is_name and not (self.find.expression and dotted_name(self.find.expression)):
            return False
        old = Source(self.find.code)
        whole = len(self.find.code.strip())
        matches = find(old, self.with_, [old.tree], statements=self._statements)
        parts = [match for match in matches if match.end - match.start != whole]
        if not parts:
            return True
        # What the step unwraps shows that, by no longer standing in such a wrapper.
        wrapper = ancestors(old.tree, parts[0].nodes[0])[-1]
        parents = [ancestors(source.tree, site.nodes[0])[-1] for site in done]
        return wrapper is not old.tree and all(type(parent) is not type(wrapper) for parent in parents)

    @property
    def _swaps_strings(self) -> bool:
        expressions = (self.find.expression, self.with_.expression)
        return all(
            isinstance(expression, ast.Constant) and isinstance(expression.value, str) and expression.value
            for expression in expressions
        )

    @property
    def _statements(self) -> bool:
        """Whether the step works on whole statements. It does unless both sides are expressions."""
        return not (self.find.expression and self.with_.expression)

    def _sites(self, source: Source) -> tuple[list[Match], list[Match]]:
        """Those still to do, and those done."""
        scope = regions(source, self.in_)
        old = find(source, self.find, scope, statements=self._statements)
        if self.with_.matches_anything:
            return old, []
        new = find(source, self.with_, scope, statements=self._statements)
        # Where both match the very same code, the more exact pattern is right.
        if not is_instance(self.find, self.with_):
            old = _not_owned(source, old, owners=new)
        new = _not_owned(source, new, owners=old)
        return old, new

    def _rewritten(self, source: Source, sites: list[Match], old: Pattern, new: Pattern) -> Source:
        """One round: unfold the sites if they need it, or else rewrite the innermost ones."""
        if self._statements:
            unfolded = unfold(source, nodes_of(sites))
            if unfolded is not source:
                return unfolded
        innermost = [site for site in sites if not _contains_another(site, sites)]
        edits = [rewrite(source, site, old, new) for site in innermost]
        if any("#" in source.text[edit.start : edit.end] for edit in edits):
            from imagepatch.code.rewrite.kept_comments import edited_keeping_comments

            return edited_keeping_comments(source, edits)
        return source.edited(edits)

    def _refuse_part_of_a_statement(self, source: Source) -> None:
        if not self.find.expression or not self._statements:
            return
        as_expression = find(source, self.find, regions(source, self.in_), statements=False)
        if as_expression:
            line = as_expression[0].line
            raise Absent(
                f"`{self.find}` as a statement of its own, since `with` holds statements",
                f"it inside `{source.line(line).strip()}`",
                line=line,
                fix="make `find` the whole statement",
                key="find",
            )


def _contains_another(site: Match, sites: list[Match]) -> bool:
    return any(other is not site and site.covers(other) for other in sites)


def _not_owned(source: Source, sites: list[Match], owners: list[Match]) -> list[Match]:
    return [site for site in sites if not any(_owns(source, owner, site) for owner in owners)]


def _owns(source: Source, outer: Match, inner: Match) -> bool:
    """Whether `inner` is part of what `outer` spells out, rather than of what it captured."""
    if not outer.covers(inner):
        return False
    for capture in outer.captures.values():
        if not capture.items or not hasattr(capture.items[0], "lineno"):
            continue  # identifiers and parameter lists have no position
        if source.start(capture.items[0]) <= inner.start and inner.end <= source.end(capture.items[-1]):
            return False
    return True
