"""The record's patches, for `imagepatch status`."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

from imagepatch.core.record import PACK
from imagepatch.report.json import document
from imagepatch.report.text import detail, printable, short_path, state_column
from imagepatch.targets.record.summary import RecordedPatch


def as_json(patches: Sequence[RecordedPatch], folder: str, notes: Sequence[str]) -> str:
    return document(record=folder, patches=[patch_fields(patch) for patch in patches], notes=notes)


def patch_fields(patch: RecordedPatch) -> dict[str, Any]:
    return {**dataclasses.asdict(patch), "state": patch.state}


def as_text(patches: Sequence[RecordedPatch], folder: str, notes: Sequence[str]) -> str:
    lines = [line for patch in patches for line in _patch_lines(patch)]
    lines += [f"note: {printable(note)}" for note in notes]
    count = len(patches) if patches else "nothing is"
    lines.append(f"{count} recorded in {printable(short_path(folder))}")
    return "\n".join(lines)


def _patch_lines(patch: RecordedPatch) -> Iterator[str]:
    yield f"{state_column(patch.state, 'yellow' if patch.changed else 'green')} {printable(patch.id)}"
    source = spec_title(patch.spec) if patch.spec else "not recorded"
    yield detail("spec", f"{source}, through {spec_title(patch.via)}" if patch.via else source)
    for file in dict.fromkeys(patch.files):
        remark = " (changed since; `verify` says whether the patch is still in it)" if file in patch.changed else ""
        yield detail("file", short_path(file) + remark)


def spec_title(name: str) -> str:
    return f"the pack {name.removeprefix(PACK)}" if name.startswith(PACK) else short_path(name)
