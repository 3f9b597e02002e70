"""From a change set to the name and the members of the patched wheel."""

import hashlib
import posixpath
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from imagepatch.code.environments.patched_wheels import HASH_LENGTH, SBOM
from imagepatch.core.errors import UsageError
from imagepatch.core.trees.file import File
from imagepatch.core.trees.tree import folders_above
from imagepatch.delivery.wheel.sbom import PatchedFile, render_sbom
from imagepatch.delivery.wheel.upstream import Upstream, version_field
from imagepatch.plan.changeset import ChangeSet
from imagepatch.spec.model import Patch
from imagepatch.targets.wheel import installed_name

SIGNATURES = ("RECORD.jws", "RECORD.p7s")  # of RECORD, which changes


class Contents(NamedTuple):
    file_name: str
    version: str
    dist_info: str
    members: dict[str, File | str]  # all but RECORD: each a new file, or the name of upstream's member


def patched_contents(upstream: Upstream, changes: ChangeSet, patches: Sequence[Patch]) -> Contents:
    files = _patched_files(changes, patches)
    _check_metadata(upstream, files)
    version = _version(upstream, files)
    stem = f"{upstream.name.replace('-', '_')}-{version}"

    edits = {name: file.after for name, file in files.items()}
    metadata = f"{upstream.dist_info}/METADATA"
    edits[metadata] = _with_version(edits.get(metadata) or File(upstream.read(metadata)), version)
    shipped = {_renamed(name, upstream, stem): file._replace(after=edits[name]) for name, file in files.items()}
    edits[f"{upstream.dist_info}/{SBOM}"] = File(render_sbom(upstream, version, shipped))
    for name in _outdated(upstream, changes):
        edits.setdefault(name, File(None))

    members = {_renamed(name, upstream, stem): member for name, member in _members(upstream, edits).items()}
    dist_info = f"{stem}.dist-info"
    metadata_last = sorted(members, key=lambda name: name.startswith(f"{dist_info}/"))  # as the format recommends
    return Contents(f"{stem}-{upstream.tags}", version, dist_info, {name: members[name] for name in metadata_last})


def _patched_files(changes: ChangeSet, patches: Sequence[Patch]) -> dict[str, PatchedFile]:
    """By their paths from site-packages. No patch has written the plan's RECORD, so that is left out."""
    assert changes.record
    histories = changes.record.after.files
    by_id = {patch.id: patch for patch in patches}
    return {
        path.removeprefix("/"): PatchedFile(before, after, [by_id[patch] for patch in histories[path].patches])
        for path, before, after in changes.files
        if path in histories
    }


def _check_metadata(upstream: Upstream, files: Mapping[str, PatchedFile]) -> None:
    for name, file in files.items():
        inside = name.removeprefix(f"{upstream.dist_info}/")
        if inside == name:
            continue
        is_ours = inside in ("RECORD", SBOM, *SIGNATURES)
        loses_wheel_file = inside == "WHEEL" and file.after.data is None
        changes_version = inside == "METADATA" and _stated_version(file.before) != _stated_version(file.after)
        if is_ours or loses_wheel_file or changes_version:
            patch = file.patches[0]
            message = f"{patch.origin}: {patch.id} changes {name} in a way that a patched wheel can't keep"
            raise UsageError(message, "take that step out; imagepatch writes the version and RECORD itself")


def _stated_version(metadata: File) -> bytes | None:
    field = version_field(metadata.data or b"")
    return field[1] if field else None


def _with_version(metadata: File, version: str) -> File:
    field = version_field(metadata.data or b"")
    assert field and metadata.data
    return metadata.holding(metadata.data[: field.start(1)] + version.encode() + metadata.data[field.end(1) :])


def _version(upstream: Upstream, files: Mapping[str, PatchedFile]) -> str:
    """The SBOM has the hash of upstream's wheel and of every change, so its own hash stands for all the content."""
    digest = hashlib.sha256(render_sbom(upstream, str(upstream.version), files)).hexdigest()
    # PEP 440 reads a segment of digits as a number, and drops its leading zeros. So ours starts with a letter.
    label = "abcdef"[int(digest, 16) % 6] + digest[: HASH_LENGTH - 1]
    separator = "." if upstream.version.local else "+"
    return f"{upstream.version}{separator}patched.{label}"


def _outdated(upstream: Upstream, changes: ChangeSet) -> list[str]:
    """What goes with the old content. Python imports `x.pyc` if no `x.py` is beside it, and an empty folder too."""
    paths = list(changes.stale_bytecode)
    for change in changes.files:
        if change.path.endswith(".py"):
            paths.append(f"{change.path}c")
        if change.after.data is None:
            paths += [f"{folder}/" for folder in folders_above(change.path)]
    paths += [f"{posixpath.dirname(path)}/" for path in changes.stale_bytecode]
    paths += [f"/{upstream.dist_info}/{name}" for name in ("RECORD", *SIGNATURES)]
    return [path.removeprefix("/") for path in paths]


def _members(upstream: Upstream, edits: Mapping[str, File]) -> dict[str, File | str]:
    """By their names in upstream's wheel. `edits` go by where they are installed."""
    members: dict[str, File | str] = {name: edits.get(installed_name(name), name) for name in upstream.members}
    installed = {installed_name(name): name for name in upstream.members}
    for name, file in edits.items():
        if name not in installed and file.data is not None:
            members[_library_folder(name, installed) + name] = file
    return {name: member for name, member in members.items() if isinstance(member, str) or member.data is not None}


def _library_folder(name: str, installed: Mapping[str, str]) -> str:
    """A new file goes with its package, since purelib and platlib may be installed apart."""
    package = name.partition("/")[0] + "/"
    for other, member in installed.items():
        if other.startswith(package):
            return member.removesuffix(other)
    return ""


def _renamed(name: str, upstream: Upstream, stem: str) -> str:
    if name.startswith(f"{upstream.dist_info}/"):
        return f"{stem}.dist-info{name.removeprefix(upstream.dist_info)}"
    return re.sub(r"^[^/]+\.data/", f"{stem}.data/", name)
