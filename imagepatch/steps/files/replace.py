from dataclasses import dataclass

from imagepatch.core.drift import Absent, Drift
from imagepatch.core.fields import Invalid, key
from imagepatch.source.layout import unfold
from imagepatch.source.match import Match, find, is_instance, outermost
from imagepatch.source.pattern import Pattern
from imagepatch.source.template import rewrite
from imagepatch.source.text import Source
from imagepatch.source.walk import regions
from imagepatch.steps.base import Context, PythonStep
from imagepatch.steps.files.counted import Counted, check_count, how_many
from imagepatch.steps.files.no_match import ABSENCE_WARNING, no_match
from imagepatch.steps.files.python_fields import IN_DOC, PATTERN, REGIONS, check_captures


@dataclass(frozen=True, kw_only=True)
class Replace(Counted, PythonStep):
    """Replace or wrap an expression or some statements."""

    find: Pattern = key(PATTERN, "The code to look for. `$X` captures one expression or statement, `$$$X` a run.")
    with_: Pattern = key(PATTERN, "What it becomes. It may use the captures.")
    in_: tuple[str, ...] = key(REGIONS, IN_DOC, ())

    def __post_init__(self) -> None:
        check_captures(self.find, self.with_, "with")
        if self.find.matches_anything:
            raise Invalid("matches any code", "spell out some of it", key="find")
        if is_instance(self.find, self.with_) and is_instance(self.with_, self.find):
            message = "matches the same code as `find`, so patched code can't be told from unpatched"
            raise Invalid(message, "spell out the part that changes", key="with")

    def may_hold(self, data: bytes) -> bool:
        return self.find.may_be_in(data) or self.with_.may_be_in(data)

    def rewrite(self, source: Source, context: Context) -> Source:
        todo, done = self._sites(source)
        expected = how_many(self.count, "match of ", "matches of ") + f"`{self.find}`"
        if not todo and not done:
            if self.with_.matches_anything and not self._statement_needed(source):
                context.warn(ABSENCE_WARNING.format(self.find))
                return source
            raise self._statement_needed(source) or no_match(source, self.find, self.in_, expected, "find")
        if not todo and self._leaves_little_trace():
            context.warn(ABSENCE_WARNING.format(self.find))
        sites = todo + done
        if self.count != len(outermost(sites)):
            note = f" ({len(done)} of them already `{self.with_}`)" if todo and done else ""
            check_count(self.count, [site.line for site in sites], expected, note=note)
        for _ in range(2 * len(todo)):  # a site inside another takes a round of its own, and so does unfolding
            source = self._rewritten(source, todo, self.find, self.with_)
            todo, _done = self._sites(source)
            if not todo:
                break
        return source

    def unwrite(self, source: Source, context: Context) -> Source:
        if self._statements:
            source = unfold(source, [node for site in self._sites(source)[1] for node in site.nodes])
        return self._rewritten(source, self._sites(source)[1], self.with_, self.find)

    def _leaves_little_trace(self) -> bool:
        """`pass`, `False`, or a part of `find`, may well be there without this patch."""
        old = Source(self.find.code)
        whole = len(self.find.code.strip())
        parts = find(old, self.with_, [old.tree], statements=not self.with_.expression)
        return not self.with_.words or any(part.end - part.start < whole for part in parts)

    @property
    def _statements(self) -> bool:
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
            old = [site for site in old if not any(_owns(source, other, site) for other in new)]
        new = [site for site in new if not any(_owns(source, other, site) for other in old)]
        return old, new

    def _rewritten(self, source: Source, sites: list[Match], old: Pattern, new: Pattern) -> Source:
        if self._statements:
            unfolded = unfold(source, [node for site in sites for node in site.nodes])
            if unfolded is not source:
                return unfolded
        innermost = [site for site in sites if not any(site is not other and site.covers(other) for other in sites)]
        return source.edited(rewrite(source, site, old, new) for site in innermost)

    def _statement_needed(self, source: Source) -> Drift | None:
        if self.find.expression and self._statements:
            for site in find(source, self.find, regions(source, self.in_), statements=False):
                return Absent(
                    f"`{self.find}` as a statement of its own, since `with` holds statements",
                    f"it inside `{source.line(site.line).strip()}`",
                    line=site.line,
                    fix="make `find` the whole statement",
                    key="find",
                )
        return None


def _owns(source: Source, outer: Match, inner: Match) -> bool:
    """Whether `inner` is part of what `outer` spells out, rather than of what it captured."""
    if not outer.covers(inner):
        return False
    return not any(
        source.start(capture.items[0]) <= inner.start and inner.end <= source.end(capture.items[-1])
        for capture in outer.captures.values()
        if capture.items and hasattr(capture.items[0], "lineno")
    )
