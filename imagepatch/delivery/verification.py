"""The check that a new image must pass before it is tagged."""

import dataclasses
from collections.abc import Iterable
from typing import NamedTuple

from imagepatch.core.results import PatchResult, Result
from imagepatch.core.trees.tree import Tree
from imagepatch.delivery.build_request import Order
from imagepatch.delivery.label import Inherited, patches_in_place, with_inherited
from imagepatch.plan.policy import Policy
from imagepatch.plan.run import plan_run
from imagepatch.spec.model import Spec
from imagepatch.targets.git import import_roots
from imagepatch.targets.view import View


class Verified(NamedTuple):
    result: Result
    in_place: list[str]  # the ids for its label


def verify_built(view: View, order: Order, inherited: Inherited) -> Verified:
    policy = Policy(after_overlay=bool(order.overlays), strict=order.strict, must_be_in_place=True)
    result = plan_run(order.spec, view, policy).result
    destinations = [overlay.destination for overlay in order.overlays]
    result = with_unpatched_copies(result, order.spec, view.tree, destinations, policy)
    in_place = patches_in_place(result, view, inherited)
    return Verified(with_inherited(result, in_place, inherited, prune=order.prune), in_place)


def with_unpatched_copies(result: Result, spec: Spec, tree: Tree, overlaid: Iterable[str], policy: Policy) -> Result:
    """An overlay off the import path isn't patched, yet a job that starts in its folder imports it."""
    for folder in overlaid:
        if result.ok and tree.is_dir(folder):
            result = _with_copies_in(folder, result, spec, tree, policy)
    return result


def _with_copies_in(folder: str, result: Result, spec: Spec, tree: Tree, policy: Policy) -> Result:
    view = View(tree=tree, paths=tuple(map(tree.real, import_roots(tree, folder))))
    copies = plan_run(dataclasses.replace(spec, goals=()), view, Policy()).result.patches
    patches = []
    for patch, copy in zip(result.patches, copies, strict=True):
        if unpatched := _unpatched_files(tree, patch, copy):
            warning = (
                f"the overlay's {unpatched[0]} is not patched, since Python doesn't import from there; overlay "
                f"the installed copy, or put {folder} on the base's PYTHONPATH"
            )
            patch = dataclasses.replace(patch, severity=policy.warning, warnings=(*patch.warnings, warning))
        patches.append(patch)
    return dataclasses.replace(result, patches=tuple(patches))


def _unpatched_files(tree: Tree, installed: PatchResult, copy: PatchResult) -> list[str]:
    if copy.state not in ("pending", "drifted"):
        return []
    return [file for file in copy.files if file not in installed.files and tree.is_file(file)]
