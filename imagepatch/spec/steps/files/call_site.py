"""One call, and what its callee's signature says about one argument."""

import ast
from functools import cached_property

from imagepatch.code.index.callees import Callees
from imagepatch.code.index.code import Code
from imagepatch.code.index.numbers import Constants, Numbers
from imagepatch.code.index.overrides import overrides_of
from imagepatch.code.index.signatures import Parameter, countable
from imagepatch.code.syntax.arithmetic import number_in
from imagepatch.code.syntax.text import brief
from imagepatch.core.drift import Drift
from imagepatch.spec.steps.base import Context


class CallSite:
    """For a call that doesn't pass the argument by its name."""

    def __init__(self, code: Code, call: ast.Call, name: str, context: Context) -> None:
        self._code, self._call, self._name, self._context = code, call, name, context
        self._resolver = context.index.resolver(code, everywhere=True)
        self._shown = brief(code.source.segment(call), 60)

    @cached_property
    def parameters(self) -> list[Parameter]:
        """One for each thing that the callee may be."""
        found = Callees(self._resolver, self._name).of_call(self._code, self._call)
        return found or [Parameter("unknown", "the callee", note="its definition was not found", takes_more=True)]

    @cached_property
    def _overridden(self) -> list[Parameter]:
        found = []
        for method in overrides_of(self._context.index, self._resolver, self._code, self._call):
            owner = f"the override at {method.code.name}:{method.node.lineno}"
            found += [item._replace(callee=owner) for item in Callees(self._resolver, self._name).of_meaning(method)]
        return found

    def by_position(self, given: int | None) -> ast.expr | None:
        """The value, if it is passed without its name. `given` is the spec's `position`."""
        arguments = countable(self._call)
        if not arguments:
            return None
        declared = [item for item in self.parameters if item.kind in ("named", "positional")]
        places = {self._place_of(item) for item in declared}
        is_known = len(places) == 1 and len(declared) == len(self.parameters) and all(item.is_sure for item in declared)
        if given is not None and not is_known:
            return self._as_given(given)
        if len(places) > 1:
            found = f"that the callee of {self._shown} has several definitions, which differ"
            raise Drift(f"one place for {self._name}", found, line=self._call.lineno, fix="give `position`")
        place = places.pop() if places else None
        if given is not None and given != place and given < len(arguments):
            self._warn(f"argument {given} is not {self._name}, so `position` was passed over; remove it")
        if place is None:
            return None
        if not is_known:
            self._object(f"argument {place} may be {self._name}, but its signature is in doubt", "give `position`")
        elif any(self._place_of(item) != place for item in self._overridden if item.kind in ("named", "positional")):
            self._object(f"a subclass takes {self._name} at another position", "pass it by name, with `replace`")
        return arguments[place]

    def _place_of(self, parameter: Parameter) -> int | None:
        is_passed = parameter.position is not None and parameter.position < len(countable(self._call))
        return parameter.position if is_passed else None

    def _as_given(self, position: int) -> ast.expr | None:
        arguments = countable(self._call)
        if position >= len(arguments):
            return None
        if all(item.kind == "refused" and item.is_sure and not item.takes_more for item in self.parameters):
            self._object(self.parameters[0].note, f"see whether argument {position} is still {self._name}")
        return arguments[position]

    @property
    def may_be_in_stars(self) -> bool:
        if any(keyword.arg is None for keyword in self._call.keywords):
            return True
        if countable(self._call) == self._call.args:
            return False
        return any(item.position is not None or item.takes_more or not item.is_sure for item in self.parameters)

    @property
    def has_no_name(self) -> bool:
        return any(item.kind == "positional" and item.is_sure for item in self.parameters)

    @property
    def is_next(self) -> bool:
        """Whether it would be the next positional argument."""
        return all(item.position == len(self._call.args) for item in self.parameters) and not self._call.keywords

    @property
    def default(self) -> ast.expr | None:
        default = self.parameters[0].default
        return default.node if default else None

    def defaults(self) -> Numbers:
        """The numbers that the callee may use, where the call passes none."""
        return [number for item in self.parameters for number in self._default_of(item)]

    def _default_of(self, parameter: Parameter) -> Numbers:
        if parameter.default:
            return Constants(self._context.index, self._code).numbers(parameter.default)
        return [None] if parameter.kind in ("unknown", "collected") else []

    def mind_adding(self, value: ast.expr | None, floor: float | None, *, has_position: bool) -> None:
        """What the result can't show. Whether the new call fits its callee is for the checks of the result."""
        name = self._name
        for item in self.parameters:
            if item.takes_more and not has_position and self._may_be_passed(value):
                self._warn(f"{item.note or 'its callee takes *args'}, so {name} may be passed twice; give `position`")
        if all(item.kind == "ignored" for item in (*self.parameters, *self._overridden)):
            found = f"{self.parameters[0].callee} takes {name} in its ** parameter, and never reads it"
            self._object(found, "see whether it was renamed, and update `name`", code="no-effect")
        if floor is not None:
            self._mind_lowering(floor)

    def _mind_lowering(self, floor: float) -> None:
        unknown = f"the default of {self._name} is not a known number, so `at_least` may lower it"
        if any(item.kind in ("unknown", "collected") for item in self.parameters):  # there is nothing to read
            self._warn(f"{unknown}; use `to` if that is meant")
        elif None in self.defaults() or not all(item.is_sure for item in self.parameters):
            self._object(unknown, "use `to` if that is meant")
        for item in self._overridden:
            if any(number is not None and number > floor for number in self._default_of(item)):
                self._object(f"`at_least` lowers the default of {item.callee}", "use `to` if that is meant")

    def _may_be_passed(self, value: ast.expr | None) -> bool:
        """Whether a positional argument could be ours. A lone one is mostly the thing that the call works on."""
        arguments = self._call.args
        if len(arguments) != 1:
            return bool(arguments)
        (only,) = arguments
        are_numbers = number_in(only) is not None and number_in(value) is not None
        return are_numbers or self._name.lower() in self._code.source.segment(only).lower()

    def _object(self, found: str, fix: str, code: str = "ambiguous") -> None:
        expected = f"a call in which {self._name} has one meaning"
        drift = Drift(expected, f"that in {self._shown}, {found}", line=self._call.lineno, fix=fix, code=code)
        self._context.object_to(drift)

    def _warn(self, message: str) -> None:
        self._context.warn(f"in {self._shown}, {message}")
