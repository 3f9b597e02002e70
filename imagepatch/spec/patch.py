"""Reads one patch and its steps."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from imagepatch.core.fields import Invalid, names_of
from imagepatch.core.results import Origin
from imagepatch.spec.location import Condition, Location
from imagepatch.spec.model import Patch, PlacedStep
from imagepatch.spec.reader import Reader, check_keys
from imagepatch.spec.steps.base import FileStep, PackageStep, Part
from imagepatch.spec.steps.registry import STEPS, step_class
from imagepatch.spec.yaml_nodes import Node, Table, spec_error

ONE_OF = "one_of"
_MOST_BESIDE = 20  # fingerprints hold these paths, so this never changes


def read_patch(reader: Reader, node: Node, spec: str, via: str) -> Patch:
    table = reader.table(node, "a patch")
    check_keys(table, [*names_of(Patch, Location), "steps"], "a patch")
    location = reader.build(Location, table, "a patch")
    steps = _StepReader(reader, table, location).read(reader.items(table.values.get("steps"), "`steps`"))
    if not steps:
        raise spec_error(table.origin, "a patch needs `steps`", f"list one or more of: {', '.join(STEPS)}")
    file_steps = tuple(placed for placed in steps if isinstance(placed.step, FileStep))
    patch = reader.build(
        Patch,
        table,
        "a patch",
        location=location,
        file_steps=file_steps,
        image_steps=tuple(placed for placed in steps if not isinstance(placed.step, FileStep | PackageStep)),
        package_steps=tuple(placed for placed in steps if isinstance(placed.step, PackageStep)),
        origin=table.origin,
        spec=spec,
        via="" if via == spec else via,
    )
    places = (location,) if location else tuple(dict.fromkeys(placed.location for placed in file_steps))
    for name in ("only_if", "obsolete_if"):
        if condition := getattr(patch, name):
            patch = replace(patch, **{name: _in_places(condition, places, name, table.keys[name])})  # type: ignore[arg-type]
    return patch


def _in_places(condition: Condition, places: tuple[Location, ...], name: str, origin: Origin) -> Condition:
    try:
        condition = replace(condition, inherited=places)
    except Invalid as error:
        raise spec_error(origin, f"`{name}`: `{error.key}` {error}", error.hint) from None
    if not condition.locations:
        raise spec_error(origin, f"`{name}` has nowhere to look", "give it a `module` or a `file`")
    return condition


class _StepReader:
    """Lays a patch's steps out in one list, those of every alternative among them."""

    def __init__(self, reader: Reader, patch: Table, location: Location) -> None:
        self._reader, self._patch, self._location = reader, patch, location
        self._steps: list[PlacedStep[Any]] = []

    def read(self, items: Sequence[Node], inside: tuple[int, ...] = ()) -> list[PlacedStep[Any]]:
        for index, item in enumerate(items):
            address = (*inside, index)
            if isinstance(item, Table) and list(item.values) == [ONE_OF]:
                self._read_alternatives(item, address)
            else:
                self._steps += [replace(placed, address=address) for placed in self._entry(item, bool(inside))]
        return self._steps

    def _read_alternatives(self, one_of: Table, address: tuple[int, ...]) -> None:
        alternatives = self._reader.items(one_of.values[ONE_OF], f"`{ONE_OF}`")
        if not alternatives:
            raise spec_error(one_of.origin, f"`{ONE_OF}` has no alternatives", "give it lists of steps")
        for index, alternative in enumerate(alternatives):
            if isinstance(alternative, Table):
                hint = "write `- - replace: ...`, or put the step in `[ ]`"
                raise spec_error(alternative.origin, "an alternative is a list of steps, even if it has only one", hint)
            steps = self._reader.items(alternative, "an alternative")
            if not steps:
                hint = "to do nothing on some versions, give the patch `only_if`"
                raise spec_error(alternative.origin, "an alternative has no steps, so it would hide any drift", hint)
            self.read(steps, inside=(*address, index))

    def _entry(self, node: Node, is_in_alternative: bool) -> list[PlacedStep[Any]]:
        """It stands for several steps if it names its own files."""
        reader, number = self._reader, len(self._steps) + 1
        name, table, origin = reader.named(node, "step", [*STEPS, ONE_OF])
        cls = step_class(name)
        own_keys = names_of(cls)
        needs_location = issubclass(cls, FileStep)
        check_keys(table, names_of(cls, Location) if needs_location else own_keys, f"`{name}`")
        step = reader.build(cls, table._replace(origin=origin), f"`{name}`")
        if parts := step.parts():
            return place_parts(parts, origin, table.keys, first_number=number)
        if is_in_alternative and not needs_location:
            hint = "put it in a patch of its own, with `only_if`"
            raise spec_error(origin, f"`{ONE_OF}` chooses by the code, so it can't hold `{name}`", hint)
        others = {key: value for key, value in table.values.items() if key not in own_keys}
        location = reader.build(Location, table._replace(values=others), f"`{name}`") or self._location
        if needs_location and not location:
            raise spec_error(origin, f"`{name}` has nothing to work on", "give the patch a `module` or a `file`")
        try:
            location = step.located(location)
        except Invalid as error:
            raise spec_error(origin, f"`{name}` {error}", error.hint) from None
        inherited = {key: self._patch.keys[key] for key in names_of(Location) if key in self._patch.keys}
        keys = {**inherited, **table.keys}
        return [
            PlacedStep(
                number=number,
                entry=number,
                kind=name,
                step=step,
                location=location,
                origin=origin,
                keys=keys,
                params=tuple(reader.params_in(table)),
            )
        ]


def place_parts(
    parts: Sequence[Part], origin: Origin, keys: Mapping[str, Origin], first_number: int = 1
) -> list[PlacedStep[FileStep]]:
    """A step on each file that a step names by itself. They all start from one import root."""
    beside = tuple(part.path for part in parts if "/" in part.path)[:_MOST_BESIDE]
    return [
        PlacedStep(
            number=number,
            entry=first_number,
            kind=part.kind,
            step=part.step,
            location=Location(
                file=(part.path,), beside=beside, compared=part.compared, readings=part.readings, is_literal=True
            ),
            origin=origin,
            keys=keys,
        )
        for number, part in enumerate(parts, first_number)
    ]
