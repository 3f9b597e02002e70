"""A patch's fingerprint, which changes when what the patch does changes.

Records store fingerprints, so the text that is hashed here is part of record format 1. It is spelled out, and owes
nothing to the name or the repr of any class. Only a step's field names take part.
"""

import dataclasses
import hashlib
from collections.abc import Iterable
from typing import Any

from imagepatch.code.diffs.hunk import Hunk
from imagepatch.code.match.pattern import Pattern
from imagepatch.core.fields import Attachment, LargeAttachment

# A step that is not listed goes by its name in a spec.
_STORED_NAMES = {
    "add_file": "AddFile",
    "add_import": "AddImport",
    "cuda_compat": "CudaCompat",
    "delete": "Delete",
    "diff: arrive": "_Arrive",
    "diff: create": "_Create",
    "diff: edit": "FileDiff",
    "diff: leave": "_Leave",
    "diff: remove": "_Remove",
    "env": "Env",
    "insert": "Insert",
    "lazy_import": "LazyImport",
    "ldconfig": "Ldconfig",
    "loader_path": "LoaderPath",
    "net_devices": "NetDevices",
    "replace": "Replace",
    "set_argument": "SetArgument",
    "set_value": "SetValue",
    "text": "Text",
    "verbs_snapshot": "VerbsSnapshot",
}


def fingerprint(steps: Iterable[tuple[str, Any, Any]]) -> str:
    """Each step comes as its kind, the step itself and its location."""
    described = [(_STORED_NAMES.get(kind, kind), _given(step), _given(location)) for kind, step, location in steps]
    return hashlib.sha256(_spelled(described).encode()).hexdigest()[:16]


def _given(declared: Any) -> list[tuple[str, object]]:
    """Fields at their defaults are left out, so that a release can add one. So are those with `compare=False`."""
    given = {}
    for field in dataclasses.fields(declared):
        value = getattr(declared, field.name)
        if field.compare and value != field.default:
            given[field.name] = value
    return sorted(given.items())


def _spelled(value: object) -> str:
    if isinstance(value, Pattern):
        return ascii(value.written)
    if isinstance(value, Attachment):
        return f"Attachment(name={value.name!a}, data={value.data!a})"
    if isinstance(value, LargeAttachment):
        return f"sha256:{value.sha256}"
    if isinstance(value, Hunk):
        return f"Hunk(old_start={value.old_start}, new_start={value.new_start}, lines={value.lines!a})"
    if isinstance(value, list):
        return f"[{', '.join(map(_spelled, value))}]"
    if isinstance(value, tuple):
        items = ", ".join(map(_spelled, value))
        return f"({items},)" if len(value) == 1 else f"({items})"
    if dataclasses.is_dataclass(value):
        return _spelled(_given(value))
    if value is None or isinstance(value, str | bytes | int):
        return ascii(value)
    raise TypeError(f"a {type(value).__name__} has no spelling in fingerprints")
