"""What the record holds, patch by patch."""

import posixpath
from dataclasses import dataclass, field

from imagepatch.core.record import Record
from imagepatch.core.trees.tree import Tree


@dataclass
class RecordedPatch:
    id: str
    spec: str = ""  # empty if the record doesn't say
    via: str = ""
    files: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)  # those of its files that are no longer as it left them

    @property
    def state(self) -> str:
        return "changed" if self.changed else "present"


def recorded_patches(record: Record, tree: Tree) -> list[RecordedPatch]:
    """Two specs may use one id. Each then has its own entry."""
    found: dict[tuple[str, str], RecordedPatch] = {}
    record.prepare_packages(tree)
    for path, history in record.files.items():
        is_intact = history.latest.is_at(tree, path)
        for stage in history.stages:
            patch = stage.author.patch
            entry = found.setdefault((patch, stage.spec), RecordedPatch(patch, stage.spec, stage.via))
            if not stage.package or not is_intact:
                entry.files.append(tree.shown(path))
            elif path.endswith(".dist-info/RECORD"):  # it stands for the package's other files
                entry.files.append(tree.shown(posixpath.dirname(path)))
            if not is_intact:
                entry.changed.append(tree.shown(path))
    for path, history in record.files.items():
        for patch in history.displaced:
            key = next((key for key in found if key[0] == patch), (patch, ""))
            entry = found.setdefault(key, RecordedPatch(patch))
            entry.files.append(tree.shown(path))
            entry.changed.append(tree.shown(path))
    return list(found.values())
