"""Tries patches outside a run, for those who write specs or must know ahead what applies."""

from collections.abc import Sequence

from imagepatch.core.trees.overlay import Overlay
from imagepatch.plan.edit.editor import PatchPlanner
from imagepatch.plan.locate.stage import foreign_patches, locators_for, needs_python
from imagepatch.spec.config import config_change
from imagepatch.spec.image_config import ConfigChange
from imagepatch.spec.model import Patch, Spec
from imagepatch.targets.record.ledger import Ledger
from imagepatch.targets.record.store import Store
from imagepatch.targets.view import View


def editor_on(
    overlay: Overlay, view: View, patches: Sequence[Patch], *, store: Store | None = None, is_trial: bool = False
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
        is_trial=is_trial,
    )


def applicable_patches(spec: Spec, view: View) -> list[Patch]:
    """Those that their own conditions don't rule out. Nothing is edited."""
    return editor_on(Overlay(view.tree), view.for_spec(spec), spec.patches, store=view.store).applicable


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
