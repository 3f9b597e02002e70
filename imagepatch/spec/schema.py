"""The JSON Schema of a spec, from the same declarations that validate one."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from imagepatch.core.fields import Kind, keys_of
from imagepatch.spec.load import GOALS, Header
from imagepatch.spec.model import Location, Patch
from imagepatch.spec.packs import pack_paths
from imagepatch.steps.base import FileStep
from imagepatch.steps.registry import STEPS, step_class

Schema = dict[str, Any]
_PARAM = {"$ref": "#/definitions/param"}


def _value(kind: Kind) -> Schema:
    one = {"anyOf": [kind.schema, _PARAM]}
    others: dict[str, list[object]] = {
        "list": [kind.schema, {"type": "array", "items": one, "minItems": 1}],
        "table": [{"type": "object", "additionalProperties": one}],
        "python": [kind.schema, {"type": "array"}],
    }
    return {"anyOf": [*others.get(kind.shape, [kind.schema]), _PARAM]}


def _object(*classes: type, required: tuple[str, ...] = (), **more: Schema) -> Schema:
    fields = {name: field for cls in reversed(classes) for name, field in keys_of(cls)}
    properties = {name: {"description": f.metadata["doc"], **_value(f.metadata["kind"])} for name, f in fields.items()}
    needed = [*(name for name, field in fields.items() if field.default is dataclasses.MISSING), *required]
    schema: Schema = {
        "type": "object" if needed else ["object", "null"],
        "properties": {**properties, **more},
        "required": needed,
        "additionalProperties": False,
    }
    if names := getattr(classes[0], "exactly_one_of", ()):
        schema["oneOf"] = [{"required": [name]} for name in names]
    return schema


def _one_of(choices: Mapping[str, Schema]) -> Schema:
    entry = {
        "type": "object",
        "properties": choices,
        "additionalProperties": False,
        "minProperties": 1,
        "maxProperties": 1,
    }
    return {"type": ["array", "null"], "items": entry}


def json_schema() -> Schema:
    steps = {}
    for name in STEPS:
        cls = step_class(name)
        steps[name] = {"description": cls.__doc__, **_object(cls, *[Location] * issubclass(cls, FileStep))}
    patch = _object(Patch, Location, required=("steps",), steps={**_one_of(steps), "type": "array", "minItems": 1})
    used = [
        {"enum": list(pack_paths())},
        {"type": "string"},
        {"type": "object", "minProperties": 1, "maxProperties": 1},
    ]
    spec = _object(
        Header,
        use={
            "description": "Built-in packs or other spec files.",
            "type": ["array", "string", "null"],
            "items": {"anyOf": used},
        },
        params={"description": "Values for {param: name}, which --set overrides.", "type": ["object", "null"]},
        patches={"type": ["array", "null"], "items": patch},
        expect=_one_of({name: {"description": cls.__doc__, **_object(cls)} for name, cls in GOALS.items()}),
    )
    param = {
        "type": "object",
        "properties": {"param": {"type": "string"}},
        "required": ["param"],
        "additionalProperties": False,
    }
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "imagepatch spec",
        **spec,
        "definitions": {"param": param},
    }
