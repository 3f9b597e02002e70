"""The JSON Schema of a spec, from the same declarations that validate one."""

import dataclasses
from collections.abc import Mapping
from typing import Any, cast

from imagepatch.core.fields import Kind, keys_of
from imagepatch.spec.load import GOALS, Header
from imagepatch.spec.location import Location
from imagepatch.spec.model import Patch, Pythons
from imagepatch.spec.packs import pack_paths
from imagepatch.spec.patch import ONE_OF
from imagepatch.spec.steps.base import FileStep
from imagepatch.spec.steps.registry import STEPS, step_class

Schema = dict[str, Any]
_PARAM = {"$ref": "#/definitions/param"}
_STEPS = {"$ref": "#/definitions/steps"}
_PARAM_DEFINITION = {
    "type": "object",
    "properties": {"param": {"type": "string"}, "template": {"type": "string"}},
    "minProperties": 1,
    "maxProperties": 1,
    "additionalProperties": False,
}


def _value(kind: Kind) -> Schema:
    """The ways to write a value of this kind. A param or a template may stand for any value, or for an entry of one."""
    entry = {"anyOf": [kind.schema, _PARAM]}
    forms: list[object]
    if kind.shape == "list":
        forms = [kind.schema, {"type": "array", "items": entry, "minItems": 1}]
    elif kind.shape == "table":
        forms = [{"type": "object", "additionalProperties": entry}]
    elif kind.shape == "record":
        forms = [_object(cast(type, kind.convert))]
    elif kind.shape == "python":
        forms = [kind.schema, {"type": "array"}]  # YAML reads the Python `[1, 2]` as a list
    else:
        forms = [kind.schema]
    return {"anyOf": [*forms, _PARAM]}


def _object(*classes: type, required: tuple[str, ...] = (), **more: Schema) -> Schema:
    """A mapping with the keys of the classes, and `more`. Where two classes have a key, the first one's counts."""
    fields: dict[str, dataclasses.Field[Any]] = {}
    for cls in reversed(classes):
        fields.update(keys_of(cls))
    properties = {}
    needed = []
    for name, field in fields.items():
        properties[name] = {"description": field.metadata["doc"], **_value(field.metadata["kind"])}
        if field.default is dataclasses.MISSING:
            needed.append(name)
    needed += required
    schema: Schema = {
        "type": "object" if needed else ["object", "null"],
        "properties": {**properties, **more},
        "required": needed,
        "additionalProperties": False,
    }
    if names := getattr(classes[0], "exactly_one_of", ()):
        schema["oneOf"] = [{"required": [name]} for name in names]
    return schema


def _list_of_named(choices: Mapping[str, Schema]) -> Schema:
    """A list whose entries have the form `name: {fields}`."""
    entry = {
        "type": "object",
        "properties": choices,
        "additionalProperties": False,
        "minProperties": 1,
        "maxProperties": 1,
    }
    return {"type": ["array", "null"], "items": entry}


def _step(cls: type) -> Schema:
    fields = _object(cls, Location) if issubclass(cls, FileStep) else _object(cls)
    return {"description": cls.__doc__, **fields}


def _patch() -> Schema:
    return _object(Patch, Location, required=("steps",), steps=_STEPS)


def _steps() -> Schema:
    one_of = {
        "description": "Alternative lists of steps. The first that is present, or that applies as a whole, is used.",
        "type": "array",
        "items": _STEPS,
        "minItems": 1,
    }
    steps = _list_of_named({**{name: _step(step_class(name)) for name in STEPS}, ONE_OF: one_of})
    return {**steps, "type": "array", "minItems": 1}


def _goals() -> Schema:
    return _list_of_named({name: {"description": cls.__doc__, **_object(cls)} for name, cls in GOALS.items()})


def _use() -> Schema:
    pack = {"enum": list(pack_paths())}
    path = {"type": "string"}
    with_params = {"type": "object", "minProperties": 1, "maxProperties": 1}
    return {
        "description": "Built-in packs or other spec files.",
        "type": ["array", "string", "null"],
        "items": {"anyOf": [pack, path, with_params]},
    }


def json_schema() -> Schema:
    spec = _object(
        Header,
        Pythons,
        use=_use(),
        params={"description": "Values for {param: name}, which --set overrides.", "type": ["object", "null"]},
        patches={"type": ["array", "null"], "items": _patch()},
        expect=_goals(),
    )
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "imagepatch spec",
        **spec,
        "definitions": {"param": _PARAM_DEFINITION, "steps": _steps()},
    }
