"""Remembers the calls that were followed, so that only one that can do something new is followed again."""

from collections.abc import Hashable, Sequence

from imagepatch.code.import_time.arguments import Parameters, identity
from imagepatch.code.index.meanings import FunctionObject, Meaning
from imagepatch.code.syntax.walk import Position, position

Place = tuple[str, Position]  # of a function


class Followed:
    """Most decorators never call the function that they get. For those, one function is as good as another."""

    def __init__(self) -> None:
        self._calls: set[Hashable] = set()
        self._shapes: set[Hashable] = set()  # calls, without saying which functions they got
        self._calling_back: set[Hashable] = set()  # the shapes that did call such a function
        self._handed: set[Place] = set()
        self._running: list[Hashable] = []

    def enter(self, place: Place, context: Sequence[Parameters], manner: Hashable) -> bool:
        """Whether the call is new. If so, `leave` must follow when it ends."""
        given = [meanings for parameters in context for meanings in parameters.values()]
        functions = [meaning for meanings in given for meaning in meanings if isinstance(meaning, FunctionObject)]
        shape = (place, manner, *(frozenset(map(_shape, meanings)) for meanings in given))
        call = (shape, *map(identity, functions))
        if place in self._handed or shape in self._calling_back:
            self._calling_back.update(self._running)
        self._handed.update((function.code.name, position(function.node)) for function in functions)
        if call in self._calls or (shape in self._shapes and shape not in self._calling_back):
            return False
        self._calls.add(call)
        self._shapes.add(shape)
        self._running.append(shape)
        return True

    def leave(self) -> None:
        self._running.pop()


def _shape(meaning: Meaning) -> Hashable:
    if isinstance(meaning, FunctionObject):
        return type(meaning.node).__name__
    return identity(meaning)
