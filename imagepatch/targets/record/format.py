"""The record as it is stored: JSON, in format 1.

With a `base`, paths are stored relative to it, so that a checkout can move.
"""

import json
import posixpath
import re
from collections.abc import Mapping
from typing import Any

from imagepatch.core.record import PACK, Author, History, Record, Stage, Version

FORMAT = 1
_MODE_BITS = 0o177777


class DamagedRecord(ValueError):
    pass


class NewerRecord(ValueError):
    def __init__(self, format_: int) -> None:
        super().__init__(format_)
        self.format = format_


def dump_record(record: Record, base: str) -> bytes:
    stored = {
        "version": FORMAT,
        "files": _dump_histories(record.files, base),
        "folders": sorted(_dump_path(folder, base) for folder in record.folders),
    }
    if record.intent:
        stored["intent"] = _dump_histories(record.intent, base)
    return json.dumps(stored, indent=1).encode() + b"\n"


def _dump_histories(histories: Mapping[str, History], base: str) -> dict[str, Any]:
    return {_dump_path(path, base): _dump_history(history, base) for path, history in sorted(histories.items())}


def _dump_history(history: History, base: str) -> dict[str, Any]:
    stored = {
        "root": _dump_path(history.root, base),
        "original": _dump_version(history.original),
        "layers": [_dump_stage(stage, base) for stage in history.stages],
        "displaced": history.displaced,
    }
    if history.inherited:
        stored["inherited"] = [author._asdict() for author in history.inherited]
    return stored


def _dump_stage(stage: Stage, base: str) -> dict[str, Any]:
    stored = {**stage.author._asdict(), **_dump_version(stage.result)}
    for key, name in (("spec", stage.spec), ("via", stage.via)):
        if name:
            stored[key] = name if name.startswith(PACK) else _dump_path(name, base)
    if stage.alone:
        stored["alone"] = _dump_version(stage.alone)
    if stage.builds_on:
        stored["builds_on"] = stage.builds_on
    if stage.package:
        stored["package"] = stage.package
    return stored


def _dump_path(path: str, base: str) -> str:
    return posixpath.relpath(path, base) if base and path else path


def _dump_version(version: Version) -> dict[str, Any]:
    return {"sha256": version.sha256, "mode": f"{version.mode:o}"}


def parse_record(data: bytes, base: str) -> Record:
    """Raises DamagedRecord or NewerRecord."""
    try:
        stored = json.loads(data)
        format_ = stored["version"]
        if format_ == FORMAT:
            return Record(
                files=_parse_histories(stored["files"], base),
                folders=tuple(_parse_path(folder, base) for folder in stored["folders"]),
                intent=_parse_histories(stored.get("intent", {}), base),
            )
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise DamagedRecord from error
    if isinstance(format_, int) and format_ > FORMAT:
        raise NewerRecord(format_)
    raise DamagedRecord


def _parse_histories(stored: Any, base: str) -> dict[str, History]:
    return {
        _parse_path(path, base): History(
            original=_parse_version(entry["original"]),
            stages=tuple(_parse_stage(stage, base) for stage in entry["layers"]),
            root=_parse_path(entry["root"], base),
            displaced=tuple(_text(patch) for patch in entry["displaced"]),
            inherited=tuple(map(_parse_author, entry.get("inherited", ()))),
        )
        for path, entry in stored.items()
    }


def _parse_stage(stored: Any, base: str) -> Stage:
    return Stage(
        author=_parse_author(stored),
        result=_parse_version(stored),
        spec=_parse_spec(stored.get("spec", ""), base),
        via=_parse_spec(stored.get("via", ""), base),
        alone=_parse_version(stored["alone"]) if "alone" in stored else None,
        builds_on=tuple(map(_text, stored.get("builds_on", ()))),
        package=_text(stored.get("package", "")),
    )


def _parse_author(stored: Any) -> Author:
    return Author(_text(stored["patch"]), _text(stored["fingerprint"]))


def _parse_spec(stored: Any, base: str) -> str:
    return _text(stored) if _text(stored).startswith(PACK) else _parse_path(stored, base)


def _parse_path(stored: Any, base: str) -> str:
    if not _text(stored):
        return ""
    return posixpath.normpath(posixpath.join(base or "/", stored))


def _parse_version(stored: Any) -> Version:
    digest = stored["sha256"]
    if digest is not None and not re.fullmatch("[0-9a-f]{64}", digest):
        raise ValueError("a hash is malformed")
    return Version(digest, int(stored["mode"], 8) & _MODE_BITS)


def _text(value: object) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise TypeError("a name is not text")
    return value
