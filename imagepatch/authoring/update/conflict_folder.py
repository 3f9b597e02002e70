"""The folder beside a spec in which conflicts wait: a copy of each file with markers, and what `--continue` needs."""

import contextlib
import hashlib
import itertools
import json
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from imagepatch.authoring.update.patch_conflict import ConflictCopy, PatchConflict
from imagepatch.authoring.update.result import Finding
from imagepatch.core.cache import cache_folder
from imagepatch.core.errors import UsageError
from imagepatch.core.record import PACK
from imagepatch.core.trees.file import File, read_file
from imagepatch.core.trees.tree import Tree
from imagepatch.delivery.folder.atomic_files import clear_temporaries, write
from imagepatch.spec.find import DEFAULT_SPEC, find_specs
from imagepatch.spec.packs import pack_name
from imagepatch.targets.reference import Access, Reference

_SESSION, _IGNORE = "update.json", ".gitignore"
_FORMAT = 1


class Session(NamedTuple):
    sources: Sequence[str]
    params: dict[str, str]
    old: str  # for the report
    new: Reference
    conflicts: list[PatchConflict]
    only: str = ""  # the id of a backport's patch
    skipped: Sequence[str] = ()  # the ids of patches that are turned off


def folder_for(sources: Sequence[str]) -> str:
    paths = [path for source in sources or [DEFAULT_SPEC] for path in find_specs(source) if not pack_name(path)]
    return folder_beside(paths[0] if paths else DEFAULT_SPEC)


def folder_beside(spec: str) -> str:
    return f"{os.path.splitext(os.path.abspath(spec))[0]}.update"


def last_folder() -> str:
    """That of the last update from this working directory, so that `--continue` needs no SPEC."""
    with contextlib.suppress(OSError):
        folder = _pointer().read_text(errors="surrogateescape")
        if Path(folder, _SESSION).exists():
            return folder
    return folder_beside(DEFAULT_SPEC)


def _pointer() -> Path:
    return Path(cache_folder("updates", hashlib.sha256(os.getcwdb()).hexdigest()[:16]))


def read_session(folder: str) -> Session | None:
    """With each copy as the user has left it."""
    path = Path(folder, _SESSION)
    if not path.exists():
        return None
    try:
        stored = json.loads(path.read_bytes())
        kind, name, pythons, paths = stored["new"]
        new = Reference(kind, name, tuple(pythons), tuple(paths), access=_access(stored["access"]))
        conflicts = [_read_conflict(conflict, folder) for conflict in stored["holds"]]
        sources = [_read_source(source, folder) for source in stored["sources"]]
        only, skipped = str(stored.get("only", "")), list(stored.get("skipped", ()))
        return Session(sources, dict(stored["params"]), str(stored["old"]), new, conflicts, only=only, skipped=skipped)
    except (ValueError, TypeError, KeyError, AttributeError):
        hint = f"move {folder} away, with any edits in it, and run the update again"
        raise UsageError(f"{path} is damaged", hint) from None


def _read_source(stored: str, folder: str) -> str:
    return stored.removeprefix(PACK) if stored.startswith(PACK) else os.path.relpath(os.path.join(folder, stored))


def _access(stored: Any) -> Access:
    return Access(tuple(stored["platforms"]), bool(stored["insecure"]))


def _read_conflict(stored: Any, folder: str) -> PatchConflict:
    copies = []
    for copy in stored["copies"]:
        if os.path.isabs(copy["file"]) or ".." in copy["file"].split("/"):
            raise ValueError
        file = Path(folder, copy["file"])
        start = None if copy["start"] is None else os.fsencode(copy["start"])
        edited = file.read_bytes() if file.is_file() else None
        generated = os.fsencode(copy["offered"])
        copies.append(
            ConflictCopy(copy["root"], copy["path"], start, generated, file=str(file), saved=edited, edited=edited)
        )
    return PatchConflict(stored["patch"], list(stored["keys"]), [Finding(*each) for each in stored["findings"]], copies)


def adopt_added_files(conflicts: Sequence[PatchConflict], upstream: Tree) -> None:
    """A user may put a file beside the copies, such as the one that some code has moved to. It is a copy too."""
    known = {copy.file for conflict in conflicts for copy in conflict.copies}
    for conflict in sorted(conflicts, key=lambda conflict: not conflict.is_resolved):
        for model in conflict.copies[:1]:
            top = Path(model.file.removesuffix(model.path))
            for file in sorted(top.rglob("*")):
                copy = ConflictCopy(model.root, file.relative_to(top).as_posix(), None, b"", file=str(file))
                is_source = upstream.is_file(copy.whole_path) or (file.suffix == ".py" and file.name[0] not in ".#")
                if copy.file not in known and file.is_file() and is_source:
                    start, content = read_file(upstream, copy.whole_path).data, file.read_bytes()
                    conflict.copies.append(
                        replace(copy, start=start, generated=start or b"", saved=content, edited=content)
                    )
                    known.add(copy.file)


def name_copies(folder: str, conflicts: Sequence[PatchConflict], ended: Sequence[PatchConflict]) -> None:
    """A name is never that of a file that someone has edited."""
    free = {copy.file for conflict in ended for copy in conflict.copies if not copy.is_edited}
    given = {copy.file for conflict in conflicts for copy in conflict.copies}
    for conflict in conflicts:
        for copy in conflict.copies:
            stem = os.path.join(folder, conflict.patch.replace("/", "-"))
            names = (os.path.join(f"{stem}.{count}" if count > 1 else stem, copy.path) for count in itertools.count(1))
            while not copy.file:
                name = next(names)
                if name not in given and (name in free or not os.path.lexists(name)):
                    copy.file = name
            given.add(copy.file)


def save(folder: str, session: Session, done: Sequence[PatchConflict]) -> None:
    """`done` are earlier conflicts whose copies can go. Without any conflicts, so does the folder."""
    copies = [copy for conflict in session.conflicts for copy in conflict.copies]
    if copies:
        write(os.path.join(folder, _IGNORE), File(b"*\n"))
        for copy in copies:
            if copy.content != copy.saved and (copy.saved is None or _is_as_read(copy)):
                write(copy.file, File(copy.content))
        write(os.path.join(folder, _SESSION), File(_dumped(session, folder)))
        with contextlib.suppress(OSError):  # `--continue SPEC` works without it
            write(str(_pointer()), File(os.fsencode(folder)))
    spare = {copy.file for conflict in done for copy in conflict.copies if _is_as_read(copy)} - {
        copy.file for copy in copies
    }
    if not copies and Path(folder, _SESSION).exists():
        spare.update(os.path.join(folder, name) for name in (_SESSION, _IGNORE))
    for file in spare:
        Path(file).unlink(missing_ok=True)
    for inner, _, _ in os.walk(folder, topdown=False):
        clear_temporaries(inner)
        with contextlib.suppress(OSError):  # it is not empty
            os.rmdir(inner)


def _is_as_read(copy: ConflictCopy) -> bool:
    """The user may have saved it again during the run."""
    return not os.path.isfile(copy.file) or Path(copy.file).read_bytes() == copy.saved


def _dumped(session: Session, folder: str) -> bytes:
    new = session.new
    stored = {
        "version": _FORMAT,
        "sources": [_dumped_source(source, folder) for source in session.sources],
        "params": session.params,
        "skipped": session.skipped,
        "old": session.old,
        "only": session.only,
        "new": [new.kind, new.name, new.pythons, new.paths],
        "access": {"platforms": new.access.platforms, "insecure": new.access.insecure},
        "holds": [_dumped_conflict(conflict, folder) for conflict in session.conflicts],
    }
    return json.dumps(stored).replace("<", "\\u003c").encode()  # a search for markers should find only the copies


def _dumped_source(source: str, folder: str) -> str:
    is_pack = pack_name(find_specs(source)[0])
    return PACK + source if is_pack else os.path.relpath(source, folder)


def _dumped_conflict(conflict: PatchConflict, folder: str) -> dict[str, object]:
    copies = [
        {
            "root": copy.root,
            "path": copy.path,
            "start": None if copy.start is None else os.fsdecode(copy.start),
            "offered": os.fsdecode(copy.generated),
            "file": os.path.relpath(copy.file, folder),
        }
        for copy in conflict.copies
    ]
    return {"patch": conflict.patch, "keys": conflict.keys, "findings": conflict.findings, "copies": copies}
