"""The `set_argument` step."""

import ast
import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from imagepatch.code.index.code import Code
from imagepatch.code.index.signatures import passed_by_name
from imagepatch.code.match.matcher import matches
from imagepatch.code.match.pattern import Pattern
from imagepatch.code.rewrite.items import comma_list_of, is_bare
from imagepatch.code.rewrite.template import expression_code
from imagepatch.code.syntax.source_cache import read_source
from imagepatch.code.syntax.text import Edit, Source, brief
from imagepatch.code.syntax.walk import Region, dotted_name, nodes_on, position, regions
from imagepatch.core.drift import Absent, Drift
from imagepatch.core.errors import nearest
from imagepatch.core.fields import WHOLE_NUMBER, key
from imagepatch.spec.steps.base import Context
from imagepatch.spec.steps.files.count_key import check_count, how_many
from imagepatch.spec.steps.files.follow_key import Following
from imagepatch.spec.steps.files.lost_quotes import check_quotes
from imagepatch.spec.steps.files.new_value import NewValue
from imagepatch.spec.steps.files.python_fields import EXPRESSION, IN_DOC, REGIONS

if TYPE_CHECKING:
    from imagepatch.spec.steps.files.call_site import CallSite


@dataclass(frozen=True, kw_only=True)
class SetArgument(NewValue, Following):
    """Set an argument of a call."""

    call: tuple[Pattern, ...] = key(EXPRESSION.listed(), "The callee exactly as the code writes it, or alternatives.")
    position: int | None = key(WHOLE_NUMBER, "Where the argument is if it is passed without its name, from 0.", None)
    in_: tuple[str, ...] = key(REGIONS, IN_DOC, ())

    def may_hold(self, data: bytes) -> bool:
        return any(callee.may_be_in(data) for callee in self.call)

    def rewrite(self, source: Source, context: Context) -> Source:
        scope = regions(source, self.in_)
        calls = self._calls(source, scope)
        expected = how_many(self.count, "call of ", "calls of ") + self._signature
        if not calls:
            raise self._absent(source, scope, expected)
        check_count(self.count, [call.lineno for call in calls], expected)
        code = context.code(source)
        edits = []
        for call in calls:
            if value := passed_by_name(call, self.name):
                edits += self.edits_for(source, value, context)
            else:
                edits += self._without_name(code, call, context)
        return source.edited(edits)

    def unwrite(self, source: Source, context: Context) -> Source:
        edits = []
        for call in self._calls(source, regions(source, self.in_)):
            value = passed_by_name(call, self.name)
            if value := value or self._site(context.code(source), call, context).by_position(self.position):
                edits += self.undo_edits(source, value)
        return source.edited(edits)

    @property
    def _signature(self) -> str:
        return " or ".join(f"{callee}({self.name}={self.from_ or '...'})" for callee in self.call)

    def _calls(self, source: Source, scope: list[Region]) -> list[ast.Call]:
        found = set()
        for callee in self.call:
            lines = source.lines_with(callee.words[0]) if callee.words else None
            for region in scope:
                for node in nodes_on(region, lines):
                    if isinstance(node, ast.Call) and matches(callee, node.func):
                        found.add(node)
        return sorted(found, key=position)

    def _site(self, code: Code, call: ast.Call, context: Context) -> "CallSite":
        from imagepatch.spec.steps.files.call_site import CallSite

        return CallSite(code, call, self.name, context)

    def _without_name(self, code: Code, call: ast.Call, context: Context) -> list[Edit]:
        """For a call that passes the argument by position, or not at all."""
        source = code.source
        site = self._site(code, call, context)
        if value := site.by_position(self.position):
            return self.edits_for(source, value, context)
        if not site.may_be_in_stars and self._default_is_enough(site, call):
            context.defer(lambda: self._check_default_stays(context))
            return []
        self._check_can_add(source, call, site)
        if self.to:
            check_quotes(self.to, site.default, source, context, line=call.lineno)
        site.mind_adding(self.wanted.expression, self.floor, has_position=self.position is not None)
        return self._add(source, call, by_name=not site.has_no_name)

    def _default_is_enough(self, site: "CallSite", call: ast.Call) -> bool:
        floor = self.floor
        if floor is None:
            return False
        defaults = site.defaults()
        known = [number for number in defaults if number is not None]
        if not known or max(known) < floor:
            return False
        if min(known) >= floor and known == defaults:
            return True
        if max(known) == floor:
            return False
        found = f"that it is {max(known):g} in some cases, which `at_least` would lower"
        fix = "use `to`, or set the default where it is defined"
        raise Drift(f"one default for {self.name}", found, line=call.lineno, fix=fix)

    def _final_sites(self, context: Context) -> Iterator[tuple[ast.Call, "CallSite"]]:
        """The calls as the whole run leaves them."""
        with contextlib.suppress(Drift):
            source = read_source(context.read(context.path).data or b"")
            for call in self._calls(source, regions(source, self.in_)):
                yield call, self._site(context.code(source), call, context.silenced())

    def _check_default_stays(self, context: Context) -> None:
        for call, site in self._final_sites(context):
            is_passed = passed_by_name(call, self.name) or site.by_position(self.position)
            if not is_passed and not self._default_is_enough(site, call):
                found = "that a later step lowers it"
                fix = "put this step after that one"
                expected = f"the default of {self.name} to stay"
                context.object_to(Drift(expected, found, line=call.lineno, fix=fix, code="overwritten"))

    def _check_can_add(self, source: Source, call: ast.Call, site: "CallSite") -> None:
        text = brief(source.segment(call))
        expected = f"a call that {self.name} can be added to"
        if self.from_:
            fix = "if it is passed without its name, give `position`; to add it, remove `from`"
            raise Drift(self._signature, f"no {self.name} in {text}", line=call.lineno, fix=fix, key="from")
        if site.may_be_in_stars:
            found = f"{text}, where the starred arguments might pass {self.name} too"
            raise Drift(expected, found, line=call.lineno, fix="use a `replace` step", code="cannot-edit")
        if site.has_no_name and not site.is_next:
            found = f"{text}, whose callee takes {self.name} only by position"
            raise Drift(expected, found, line=call.lineno, fix="use a `replace` step", code="cannot-edit")

    def _add(self, source: Source, call: ast.Call, *, by_name: bool) -> list[Edit]:
        value = expression_code(source, self.wanted, {}, indent="")
        needs_brackets = isinstance(self.wanted.expression, ast.Tuple) or "\n" in value
        has_brackets = value.startswith(("(", "[", "{")) and value.endswith((")", "]", "}"))
        if needs_brackets and not has_brackets:
            value = f"({value})"
        arguments = comma_list_of(source, call)
        edits = []
        if is_bare(source, call):  # a generator may share the call's brackets only while it is alone
            (generator,) = arguments.pieces
            edits = [Edit(generator.start, generator.start, "("), Edit(generator.end, generator.end, ")")]
        argument = f"{self.name}={value}" if by_name else value
        return edits + arguments.added(len(arguments.pieces), [argument], adds_trailing_comma=False)

    def _similar_call(self, scope: list[Region]) -> ast.Call | None:
        """The first call of the callee that looks most like a new name for ours."""
        calls = []
        for region in scope:
            calls += [node for node in ast.walk(region) if isinstance(node, ast.Call)]
        with_keyword = [call for call in calls if any(keyword.arg == self.name for keyword in call.keywords)]
        # Passing our argument is a sign in itself, so such a callee's name may be less alike.
        wanted = str(self.call[0])
        close = nearest(wanted, _callees(with_keyword), cutoff=0.3) or nearest(wanted, _callees(calls), cutoff=0.7)
        if not close:
            return None
        return min((call for call in calls if dotted_name(call.func) == close), key=position)

    def _absent(self, source: Source, scope: list[Region], expected: str) -> Absent:
        call = self._similar_call(scope)
        if call is None:
            fix = "write `call` exactly as the code does, such as self.client.wait"
            return Absent(expected, "none", fix=fix, key="call")
        callee = dotted_name(call.func) or ""
        return Absent(
            expected,
            f"none; the nearest is {brief(source.segment(call))}",
            line=call.lineno,
            fix=f"if {callee} is its new name, add that to `call`",
            key="call",
            guess=callee,
        )


def _callees(calls: list[ast.Call]) -> list[str]:
    names = [dotted_name(call.func) for call in calls]
    return [name for name in names if name]
