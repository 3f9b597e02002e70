"""Opens OLD and NEW as upstream made them, whatever kind of thing the user has named."""

import contextlib
import dataclasses
import glob
import os
import re
from collections.abc import Iterator

from imagepatch.core.drift import Drift
from imagepatch.core.errors import UsageError
from imagepatch.core.trees.folder import Folder
from imagepatch.core.trees.overlay import Overlay
from imagepatch.core.trees.tree import is_inside
from imagepatch.plan.select.lineage import Lineage
from imagepatch.plan.trial import installed_patches
from imagepatch.spec.model import Spec
from imagepatch.targets.folder import roots_with_records
from imagepatch.targets.git import import_roots
from imagepatch.targets.oci.address import has_transport, is_squashed
from imagepatch.targets.open import open_view
from imagepatch.targets.record.edit_fate import fate
from imagepatch.targets.record.ledger import Ledger
from imagepatch.targets.record.store import RECORD, SYSTEM_STATE, Store
from imagepatch.targets.reference import Reference
from imagepatch.targets.view import View
from imagepatch.targets.wheel import wheel_of_release

FORMS = "an import root, a venv, a wheel, NAME==VERSION, REPO@REF or an image"
_GIT_ADDRESS = re.compile(r"(https?|ssh|git|file)://|[\w.-]+@[\w.-]+:(?![0-9a-f]{64})")


def reference_for(flag: str, given: str, image: Reference) -> Reference:
    """`image` has the flags that only an image takes. The result means the same from any folder, on any day."""
    if has_transport(given):
        return image._replace(name=given)
    if site_packages := glob.glob(f"{glob.escape(os.path.realpath(given))}/lib/python*/site-packages"):
        return Reference("folder", "/", paths=tuple(sorted(set(map(os.path.realpath, site_packages)))))
    if os.path.isdir(given):
        return Reference("folder", "/", paths=tuple(import_roots(Folder(), os.path.realpath(given))))
    if os.path.isfile(given) and given.endswith(".whl"):
        return Reference("wheel", os.path.abspath(given))
    if "==" in given:
        return Reference("wheel", wheel_of_release(given))
    repository, _, ref = given.rpartition("@")
    if os.path.isdir(repository):
        return Reference("git", f"{os.path.abspath(repository)}@{ref}", paths=image.paths)
    if _GIT_ADDRESS.match(given):
        return Reference("git", given, paths=image.paths)
    if is_squashed(given) or ":" in given:
        return image._replace(name=given)
    raise UsageError(f"{flag} {given}: there is no such folder or wheel", f"name {FORMS}; an image needs its tag")


@contextlib.contextmanager
def open_unpatched(reference: Reference, spec: Spec) -> Iterator[View]:
    """What the spec itself has applied there is taken out, in memory. Else it would pass for upstream's work."""
    is_shared = _is_in_machine_record(reference)
    with open_view(reference._replace(state=SYSTEM_STATE) if is_shared else reference) as view:
        overlay, ledger, lineage = Overlay(view.tree), Ledger(view.store), Lineage(spec.all_patches)
        name = view.name or reference.paths[0]
        for path, history in view.store.record.files.items():
            if is_shared and not any(is_inside(path, root) for root in view.paths):
                continue
            ours = {stage for stage in history.stages if lineage.namesake(stage) or lineage.heir(stage, history)}
            if not ours or history.original.is_at(view.tree, path):
                continue
            if not history.latest.is_at(view.tree, path):
                _refuse_if_still_patched(view, ledger, path, name)
                continue
            try:
                ledger.take_out(overlay, path, ours)
            except Drift as drift:
                raise _cannot_take_out(view, path, name, drift.found) from None
        yield dataclasses.replace(
            view, tree=overlay, name=name, store=Store(), pristine=True, specs_pythons=spec.pythons
        )


def _is_in_machine_record(reference: Reference) -> bool:
    """An environment that was patched in place has no record of its own."""
    if reference.kind != "folder" or reference.name != "/" or reference.state or not reference.paths:
        return False
    return not roots_with_records(Folder(), reference.paths) and os.access(f"{SYSTEM_STATE}/{RECORD}", os.R_OK)


def refuse_other_project(old: View, spec: Spec) -> None:
    """Without the old code nothing can be merged, and each edit would be reported as a conflict."""
    may_be_absent = any(patch.optional or patch.if_present or patch.package_steps for patch in spec.patches)
    if spec.patches and not may_be_absent and not installed_patches(spec, old):
        package = spec.patches[0].packaged_steps[0].location.package
        raise UsageError(f"--from {old.name} has no {package}, nor any other package of the spec", f"name {FORMS}")


def _refuse_if_still_patched(view: View, ledger: Ledger, path: str, name: str) -> None:
    """An upgrade in place leaves a record of files that are upstream's again. An edit by hand leaves the patch in."""
    history = ledger.histories[path]
    current = history.latest.read(view.tree, path)
    change = ledger.change_by(ledger.histories[path], 0, current)
    if change and current.data and fate(change.before.data, change.after.data, current.data) == "intact":
        raise _cannot_take_out(view, path, name, "that it has changed since it was patched")


def _cannot_take_out(view: View, path: str, name: str, found: str) -> UsageError:
    message = f"{name} has this spec's patches, and they can't be taken out of {view.tree.shown(path)}: found {found}"
    return UsageError(message, "name upstream's own code, such as its wheel or a clean checkout")
