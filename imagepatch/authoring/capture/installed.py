"""Finds the edits to an installed package, by its wheel."""

import dataclasses
import posixpath
from collections.abc import Collection

from imagepatch.authoring.capture.destination import Destination
from imagepatch.authoring.capture.edits import Edits, edits_of
from imagepatch.code.environments.distributions import (
    Distribution,
    find_dist_info,
    installed_version,
    record_hash,
    recorded_files,
)
from imagepatch.code.environments.modules import Modules
from imagepatch.core.drift import Drift
from imagepatch.core.errors import UsageError
from imagepatch.core.trees.file import MISSING, FileChange, read_file
from imagepatch.core.trees.overlay import Overlay
from imagepatch.core.trees.tree import Tree, is_inside
from imagepatch.targets.download import download_tagged_wheel
from imagepatch.targets.record.ledger import Ledger
from imagepatch.targets.view import View
from imagepatch.targets.wheel import open_wheel


def from_package(view: View, name: str, wheel: str | None, destination: Destination) -> Edits:
    """RECORD says which files belong to it. What imagepatch wrote is no edit, but for a patch to be replaced."""
    modules = _installed_in(view, name)
    version = installed_version(modules, name)
    distribution = find_dist_info(modules, name)
    if not version or not distribution:
        raise UsageError(
            f"{name} is not installed in {modules.environment.name}", "choose the environment with --python"
        )
    if distribution.is_editable():
        raise UsageError(f"{name} is an editable install", "capture its checkout instead")
    root, hashes = distribution.root, distribution.hashes()
    original = Overlay(view.tree)
    for path in _added_modules(modules, root, list(hashes)):
        original.put(f"{root}/{path}", MISSING)
    changed = [path for path in hashes if not _has_hash(view.tree, f"{root}/{path}", hashes[path])]
    ledger = Ledger(view.store)
    known = [patch.id for patch in destination.spec.patches] if destination.spec else []
    unrecorded = [path for path in changed if not _put_as_recorded(original, ledger, f"{root}/{path}", known)]
    if unrecorded:
        with open_wheel(wheel or download_tagged_wheel(name, version, distribution.tags())) as release:
            for path in unrecorded:
                _put_as_released(original, release, distribution, path, hashes[path])
    if destination.id and destination.id in known:
        _take_out(original, ledger, destination.id, root)
    changes = [FileChange(path, after, before) for path, before, after in original.changes()]
    edits = edits_of(dataclasses.replace(view.only(modules.environment), tree=original), changes, [root])
    if not unrecorded or not edits.files:
        return edits
    note = f"`status` and `revert` don't know of edits by hand: for those, install {name} again, and then `apply`"
    return edits._replace(left_out=(*edits.left_out, note))


def _put_as_recorded(original: Overlay, ledger: Ledger, path: str, known: Collection[str]) -> bool:
    """For a file that was edited on top of patches. Returns whether it is one, and the record has its original."""
    history = ledger.histories.get(path)
    if not history or not history.stages:
        return False
    if strangers := [author.patch for author in history.authors if author.patch not in known]:
        message = f"{original.shown(path)} was edited on top of the patch {strangers[0]}"
        raise UsageError(message, "name the spec that has that patch with --into, so that its part can be left out")
    unpatched = ledger.content(history.original, read_file(original, path))
    if unpatched:
        original.put(path, unpatched)
    return unpatched is not None


def _put_as_released(original: Overlay, release: View, distribution: Distribution, path: str, installed: str) -> None:
    released = read_file(release.tree, f"/{path}")
    if released.data is None or record_hash(released.data) != installed:
        raise UsageError(
            f"{path} in {release.name} is not the file that was installed",
            "give the wheel that was installed with --wheel, or `revert` first",
        )
    whole_path = f"{distribution.root}/{path}"
    edited = read_file(original, whole_path)
    # An installer sets modes of its own, which are no edit.
    original.put(whole_path, released if edited.data is None else released._replace(mode=edited.mode))


def _take_out(original: Overlay, ledger: Ledger, patch: str, root: str) -> None:
    for path, history in list(ledger.histories.items()):
        stages = [stage for stage in history.stages if stage.author.patch == patch]
        if not stages or not is_inside(path, root) or not ledger.is_as_recorded(original, path):
            continue
        try:
            ledger.take_out(original, path, stages)
        except Drift as drift:
            raise UsageError(f"can't tell what {patch} wrote to {original.shown(path)}: {drift}", drift.fix) from None


def _installed_in(view: View, name: str) -> Modules:
    """The one environment, of those that a glob has matched, that has the distribution."""
    every = [Modules(view.tree, environment) for environment in view.environments]
    with_package = [modules for modules in every if find_dist_info(modules, name)]
    if len(with_package) > 1:
        names = ", ".join(modules.environment.name for modules in with_package)
        raise UsageError(f"{name} is installed in several environments: {names}", "name the edited one with --python")
    return (with_package or every)[0]


def _added_modules(modules: Modules, root: str, installed: list[str]) -> list[str]:
    """Source files in the packages of the `installed` paths that no distribution owns. All are from the root."""
    owned = recorded_files(modules.tree, root)
    packages = {path.partition("/")[0] for path in installed if "/" in path}
    added = []
    for package in packages:
        for module in modules.walk(package):
            if module.source and is_inside(module.source, root):
                path = posixpath.relpath(module.source, root)
                if path not in owned:
                    added.append(path)
    return added


def _has_hash(tree: Tree, path: str, expected: str) -> bool:
    return tree.is_file(path) and record_hash(tree.read(path)) == expected
