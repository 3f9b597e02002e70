"""What each patch did to its files, rebuilt from the record and its copies."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from imagepatch.core.record import History, Version
from imagepatch.core.trees.file import MISSING, File, FileChange
from imagepatch.core.trees.tree import Tree
from imagepatch.targets.record.history_order import Write, in_order
from imagepatch.targets.record.store import LostCopy, MissingCopy, Store, UnreadableCopy
from imagepatch.targets.record.summary import RecordedPatch

_RUN_AS_OWNER = "run as the owner of the files and of the state folder, or as root"
_APPLY_AGAIN = "restore the files from their source, then run `imagepatch apply` again"


class Gap(NamedTuple):
    """A file for which we can't tell what a patch did."""

    path: str
    cause: str
    fix: str


@dataclass
class Work:
    """What one patch did, or a part of that if another patch came between."""

    patch: RecordedPatch
    changes: list[FileChange] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    changed_since: list[str] = field(default_factory=list)  # the paths that are no longer as we left them
    shared: dict[str, str] = field(default_factory=dict)  # by path: the patch that holds an edit which this one needs
    packages: set[str] = field(default_factory=set)  # those that it installs or removes
    large: list[str] = field(default_factory=list)  # the paths of changes that no diff can hold


def work_of(patches: Sequence[RecordedPatch], store: Store, tree: Tree) -> list[Work]:
    """In an order in which the changes can be made again. Patches that have none of their own come last."""
    histories = store.record.files
    by_key = {(patch.id, patch.spec): patch for patch in patches}
    works = []
    for writes in in_order(histories):
        work = Work(by_key[writes[0].key])
        for write in writes:
            _add_write(work, write, store, tree)
        works.append(work)
    for patch in patches:
        own = next((work for work in works if work.patch is patch), None)
        if own is None:
            own = Work(patch)
            works.append(own)
        for path, history in histories.items():
            _add_other_ties(own, path, history, tree)
    return works


def _add_write(work: Work, write: Write, store: Store, tree: Tree) -> None:
    history = store.record.files[write.path]
    try:
        before = _content(write.before, write.path, store, tree)
        after = _content(write.after, write.path, store, tree)
    except LostCopy as lost:
        fix = _RUN_AS_OWNER if isinstance(lost, UnreadableCopy) else _APPLY_AGAIN
        work.gaps.append(Gap(write.path, str(lost), fix))
        return
    if before.is_large or after.is_large:
        work.large.append(write.path)
    else:
        work.changes.append(FileChange(write.path, before.loaded(), after.loaded()))
    if not _is_unchanged(history.latest, write.path, tree):
        work.changed_since.append(write.path)


def _content(version: Version, path: str, store: Store, tree: Tree) -> File:
    """The file itself stands in for a copy only if it has the recorded hash, which goes for a link too."""
    try:
        return store.read_copy(version)
    except LostCopy as lost:
        current = _read(version, path, tree)
        if Version.of(current).sha256 == version.sha256:
            return File(current.content, version.mode)
        # There is no copy of the last state of an added file, nor in early releases of any file.
        if isinstance(lost, MissingCopy) and version == store.record.files[path].latest:
            raise LostCopy("it has changed since it was patched, and there is no copy of what was written") from None
        raise


def _read(version: Version, path: str, tree: Tree) -> File:
    try:
        return version.read(tree, path).loaded()
    except PermissionError as error:
        raise UnreadableCopy(f"it can't be read ({error.strerror})") from None
    except OSError:  # something else has taken its place, such as a folder
        return MISSING


def _is_unchanged(latest: Version, path: str, tree: Tree) -> bool:
    """Stricter than `Version.is_at`: all that a diff shows must be the same."""
    try:
        current = latest.read(tree, path)
        is_same = current.sha256 == latest.sha256
    except OSError:
        return False
    return is_same and current.is_executable == File(b"", latest.mode).is_executable


def _add_other_ties(work: Work, path: str, history: History, tree: Tree) -> None:
    """A patch may be listed for a file without having written the content that the record holds."""
    if work.patch.id in history.displaced and tree.shown(path) in work.patch.changed:
        cause = "it was changed and then patched again, so the record no longer holds this patch's edit"
        work.gaps.append(Gap(path, cause, _APPLY_AGAIN))
    writer = ""
    for stage, before in zip(history.stages, history.versions, strict=False):
        is_own = (stage.author.patch, stage.spec) == (work.patch.id, work.patch.spec)
        if is_own and stage.package:
            work.packages.add(stage.package)
        if stage.result != before:
            writer = "" if is_own else stage.author.patch
        elif is_own and writer:
            work.shared[path] = writer
