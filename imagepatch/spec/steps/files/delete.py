"""The `delete` step."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from imagepatch.code.match.matcher import Match, find, nodes_of, outermost
from imagepatch.code.match.pattern import Pattern
from imagepatch.code.rewrite import layout
from imagepatch.code.rewrite.template import fill
from imagepatch.code.syntax.text import Edit, Source, brief
from imagepatch.code.syntax.walk import Region, block_holding, regions
from imagepatch.core.drift import Drift
from imagepatch.core.fields import Invalid, key
from imagepatch.spec.steps.base import Context
from imagepatch.spec.steps.files.count_key import check_count, how_many
from imagepatch.spec.steps.files.follow_key import Following
from imagepatch.spec.steps.files.no_match import no_match
from imagepatch.spec.steps.files.python_fields import IN_DOC, PATTERN, REGIONS

_REMOVED_BY = "imagepatch: removed by"
_END_OF_LINE = r"[ \t]*(?![^\r\n])"


def without_markers(data: bytes) -> bytes:
    """The code without the comments that this step leaves."""
    marker = rb"# %b [^\r\n]*" % _REMOVED_BY.encode()
    return re.sub(rb"(?m)^[ \t]*%b\r?\n|[ \t]+%b" % (marker, marker), b"", data)


@dataclass(frozen=True, kw_only=True)
class Delete(Following):
    """Delete statements. Absence proves nothing, so a comment that names the patch takes their place."""

    find: Pattern = key(PATTERN, "The statements to delete.")
    in_: tuple[str, ...] = key(REGIONS, IN_DOC, ())

    def __post_init__(self) -> None:
        if self.find.matches_anything:
            raise Invalid("matches any code", "spell out some of it", key="find")

    def may_hold(self, data: bytes) -> bool:
        return self.find.may_be_in(data) or _REMOVED_BY.encode() in data

    def rewrite(self, source: Source, context: Context) -> Source:
        sites = self._sites(source)
        lines = [site.line for site in sites]
        lines += [source.line_of(marker.start()) for marker in self._markers(source, context)]
        expected = how_many(self.count, "statement ", "statements ") + f"`{self.find}`"
        if not lines:
            raise self._not_found(source, expected)
        check_count(self.count, lines, expected)
        source = layout.unfold(source, nodes_of(sites))
        sites = self._sites(source)
        to_remove = set(nodes_of(sites))
        return source.edited(self._edit(source, site, to_remove, context) for site in sites)

    def unwrite(self, source: Source, context: Context) -> Source:
        edits = []
        for marker in self._markers(source, context):
            indent = source.indent_at(marker.start())
            edits.append(Edit(source.line_start(marker.start()), marker.end(), fill(source, self.find, {}, indent)))
        return source.edited(edits)

    def _sites(self, source: Source) -> list[Match]:
        return outermost(find(source, self.find, regions(source, self.in_), statements=True))

    def _not_found(self, source: Source, expected: str) -> Drift:
        as_expression = find(source, self.find, regions(source, self.in_), statements=False)
        if not as_expression:
            return no_match(source, self.find, self.in_, expected, "find")
        line = as_expression[0].line
        return Drift(
            expected,
            f"it inside `{brief(source.line(line))}`",
            line=line,
            fix="make `find` the whole statement, or use `replace`",
            key="find",
        )

    def _edit(self, source: Source, site: Match, to_remove: set[ast.stmt], context: Context) -> Edit:
        block = block_holding(source.tree, site.nodes[0])
        text = f"# {_marker(context.patch, context)}"
        if layout.is_emptied(source, block, to_remove) and block[-1] is site.nodes[-1]:
            text = f"pass  {text}"
        return Edit(site.start, source.line_end(site.end), text)

    def _markers(self, source: Source, context: Context) -> Iterator[re.Match[str]]:
        spans = [_span(source, region) for region in regions(source, self.in_)]
        wanted = "|".join(re.escape(_marker(patch, context)) for patch in (context.patch, *context.other_ids()))
        for marker in re.finditer(rf"# *(?:{wanted}){_END_OF_LINE}", source.text):
            if any(start <= marker.start() < end for start, end in spans):
                yield marker


def _marker(patch: str, context: Context) -> str:
    marker = f"{_REMOVED_BY} {patch}"
    if context.number > 1:
        marker += f", step {context.number}"
    return marker


def _span(source: Source, region: Region) -> tuple[int, int]:
    """A definition's text, with the comments that close it, which its syntax tree leaves out."""
    if isinstance(region, ast.Module):
        return 0, len(source.text)
    start, end = source.start(region), source.next_line(source.end(region))
    indent = source.indent_at(start)
    while end < len(source.text):
        line = source.line(source.line_of(end)).strip()
        is_inner_comment = line.startswith("#") and len(source.indent_at(end)) > len(indent)
        if line and not is_inner_comment:
            break
        end = source.next_line(end)
    return start, end
