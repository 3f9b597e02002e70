"""The `add_parameter` step."""

from dataclasses import dataclass
from functools import cached_property

from imagepatch.code.match.matcher import same
from imagepatch.code.rewrite.commas import CommaList
from imagepatch.code.rewrite.items import comma_list_of
from imagepatch.code.syntax.parameters import Parameter, parameters_in
from imagepatch.code.syntax.text import Edit, Source, brief, parse
from imagepatch.code.syntax.walk import Function, last_part, regions
from imagepatch.core.drift import Absent, Drift
from imagepatch.core.fields import NAME, TEXT, WHOLE_NUMBER, Invalid, key
from imagepatch.spec.steps.base import Context, PythonStep
from imagepatch.spec.steps.files.count_key import Counted, check_count, how_many
from imagepatch.spec.steps.files.python_fields import REGIONS


@dataclass(frozen=True, kw_only=True)
class AddParameter(Counted, PythonStep):
    """Add a parameter to a function."""

    in_: tuple[str, ...] = key(REGIONS, "The function (`Class.method`), or alternatives.")
    code: str = key(TEXT._replace(shape="python"), "The parameter, with its annotation and default if it has them.")
    after: str | None = key(NAME, "The parameter to go after. If unset: the last, but for `**kwargs`.", None)
    position: int | None = key(
        WHOLE_NUMBER, "How many parameters must come before it, `self` included. For callers that count on that.", None
    )

    def __post_init__(self) -> None:
        self._new  # noqa: B018 - raises Invalid

    @cached_property
    def _new(self) -> Parameter:
        try:
            function, *others = parse(f"def _({self.code}\n): pass").body
        except SyntaxError as error:
            raise Invalid(f"is no parameter ({error.msg}): {brief(self.code)}", key="code") from None
        assert isinstance(function, Function)
        is_one = len(parameters_in(function)) == 1 and len(function.args.args) == 1 and not others
        if not is_one or self.code.rstrip().endswith(",") or _comments_out_the_rest(self.code):
            hint = "write it like `timeout: int = 30`, with a step for each"
            raise Invalid(f"must be one plain parameter: {brief(self.code)}", hint, key="code")
        return parameters_in(function)[0]

    def may_hold(self, data: bytes) -> bool:
        return any(last_part(name).encode() in data for name in self.in_)

    def rewrite(self, source: Source, context: Context) -> Source:
        functions = self._functions(source)
        expected = how_many(self.count, "function ", "functions ") + " or ".join(self.in_)
        if not functions:
            raise Absent(expected, "a class", fix="name its method, such as Class.__init__", key="in")
        check_count(self.count, [function.lineno for function in functions], expected)
        return source.edited(edit for function in functions for edit in self._edits(source, function))

    def unwrite(self, source: Source, context: Context) -> Source:
        edits = []
        for function in self._functions(source):
            if twin := _named(function, self._new.name):
                listed = comma_list_of(source, function)
                edits += listed.removed([_index_in(source, listed, twin)])
        return source.edited(edits)

    def _functions(self, source: Source) -> list[Function]:
        return [region for region in regions(source, self.in_) if isinstance(region, Function)]

    def _edits(self, source: Source, function: Function) -> list[Edit]:
        listed = comma_list_of(source, function)
        twin = _named(function, self._new.name)
        if twin and not same(list(twin), list(self._new)):
            piece = listed.pieces[_index_in(source, listed, twin)]
            raise Drift(
                f"no parameter {twin.name} yet, or `{brief(self.code)}`",
                f"`{brief(source.text[piece.start : piece.end])}`",
                line=twin.node.lineno,
                fix="if that does the job, drop the step; to change its default, use `set_value`",
                key="code",
            )
        index = _index_in(source, listed, twin) if twin else self._place(source, listed, function)
        self._check_position(source, function, listed, index)
        if twin:
            return []
        return listed.added(index, [self.code.strip()])

    def _place(self, source: Source, listed: CommaList, function: Function) -> int:
        if not self.after:
            return len(listed.pieces) - bool(function.args.kwarg)
        neighbour = _named(function, self.after)
        if not neighbour:
            names = ", ".join(parameter.name for parameter in parameters_in(function))
            expected = f"a parameter {self.after} of {function.name}"
            raise Drift(expected, brief(names) or "none", line=function.lineno, fix="update `after`", key="after")
        return _index_in(source, listed, neighbour) + 1

    def _check_position(self, source: Source, function: Function, listed: CommaList, index: int) -> None:
        found = _parameters_ahead(source, listed, index)
        if self.position is not None and found != self.position:
            raise Drift(
                f"{self.position} parameters ahead of {self._new.name}",
                str(found),
                line=function.lineno,
                fix="see to the calls that pass it by position, then update `position`",
                key="position",
            )


def _parameters_ahead(source: Source, listed: CommaList, index: int) -> int:
    return sum(source.text[piece.start : piece.end] not in ("/", "*") for piece in listed.pieces[:index])


def _comments_out_the_rest(code: str) -> bool:
    pieces = CommaList(Source(code), 0, len(code)).pieces
    return bool(code[pieces[-1].end :].strip())


def _named(function: Function, name: str) -> Parameter | None:
    return next((parameter for parameter in parameters_in(function) if parameter.name == name), None)


def _index_in(source: Source, listed: CommaList, parameter: Parameter) -> int:
    """The list's pieces include `/` and `*`."""
    start = source.start(parameter.node)
    return next(index for index, piece in enumerate(listed.pieces) if piece.start <= start < piece.end)
