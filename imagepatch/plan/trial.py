"""Tries patches outside a run, for those who write specs or must know ahead what applies."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from imagepatch.core.trees.overlay import Overlay
from imagepatch.plan.edit.editor import PatchPlanner
from imagepatch.plan.locate.stage import foreign_patches, locators_for, needs_python
from imagepatch.plan.outcome import Outcome
from imagepatch.plan.policy import Policy
from imagepatch.plan.request import Request
from imagepatch.plan.select.stage import select
from imagepatch.spec.config import config_change
from imagepatch.spec.image_config import ConfigChange
from imagepatch.spec.model import Patch, Spec
from imagepatch.targets.record.ledger import Ledger
from imagepatch.targets.record.store import Store
from imagepatch.targets.view import View

if TYPE_CHECKING:
    from imagepatch.plan.edit.packages.planner import PackagePlanner


def editor_on(
    overlay: Overlay,
    view: View,
    patches: Sequence[Patch],
    *,
    store: Store | None = None,
    installed: Mapping[str, Outcome] | None = None,
    is_trial: bool = False,
) -> PatchPlanner:
    """It edits `overlay` itself. Without a store, only content counts."""
    locators = locators_for(view, overlay) if needs_python(patches) else ()
    return PatchPlanner(
        view,
        patches,
        locators,
        overlay=overlay,
        ledger=Ledger(store or Store()),
        foreign=foreign_patches(view, patches, locators),
        installed=installed,
        is_trial=is_trial,
    )


def applicable_patches(spec: Spec, view: View) -> list[Patch]:
    """Those that their own conditions don't rule out. Nothing is edited."""
    view, overlay, installed = view.for_spec(spec), Overlay(view.tree), {}
    if _has_packages(spec) and not view.files_only and any(patch.has_conditions for patch in spec.patches):
        installed = _package_planner(view, overlay).plan(spec.patches)
    return editor_on(overlay, view, spec.patches, store=view.store, installed=installed).applicable


def wheels_to_download(spec: Spec, view: View) -> list[str]:
    """Downloads the wheels that a run on this target would take from the package index, and gives their paths."""
    if not spec.steps_that_download:
        return []
    view = view.for_spec(spec)
    start = select(Request(spec=spec, view=view, policy=Policy())).start
    planner = _package_planner(view, start.overlay, start.ledger)
    planner.plan(spec.patches)
    return list(dict.fromkeys(planner.downloads))


def patches_lacking_packages(spec: Spec, view: View, policy: Policy) -> list[Patch]:
    """For a way of delivery that can't install or remove anything. A checkout skips those steps."""
    if view.paths or not _has_packages(spec):
        return []
    view = replace(view.for_spec(spec), is_only_code=False)
    return _package_planner(view, Overlay(view.tree), after_overlay=policy.after_overlay).lacking(spec.patches)


def _has_packages(spec: Spec) -> bool:
    return any(patch.package_steps for patch in spec.patches)


def _package_planner(
    view: View, overlay: Overlay, ledger: Ledger | None = None, *, after_overlay: bool = False
) -> "PackagePlanner":
    from imagepatch.plan.edit.packages.planner import PackagePlanner

    return PackagePlanner(view, overlay, ledger or Ledger(view.store), after_overlay=after_overlay)


def config_change_for(spec: Spec, view: View) -> ConfigChange:
    return config_change(applicable_patches(spec, view))


def installed_patches(spec: Spec, view: View) -> tuple[Patch, ...]:
    """Those that need no package, or whose package some environment has."""
    locators = locators_for(view, view.tree)
    return tuple(
        patch
        for patch in spec.patches
        if not patch.packaged_steps or any(each.has_package_of(patch) for each in locators)
    )
