"""The second stage: the Python environments in which the patches' code may be."""

from collections.abc import Sequence

from imagepatch.code.environments.discovery import find_environments
from imagepatch.code.environments.modules import Modules
from imagepatch.core.trees.tree import Tree
from imagepatch.plan.locate.located import Located
from imagepatch.plan.locate.locator import Locator
from imagepatch.plan.select.selection import Selection
from imagepatch.spec.model import NotImported, Patch
from imagepatch.targets.view import View


def locate(selection: Selection) -> Located:
    view, patches, tree = selection.view, selection.patches, selection.start.overlay
    has_import_goal = any(isinstance(goal, NotImported) for goal in selection.goals)
    locators = locators_for(view, tree) if has_import_goal or needs_python(patches) else ()
    return Located(
        selection=selection,
        locators=locators,
        other_locators=_other_locators(view, patches, tree),
        foreign=foreign_patches(view, patches, locators),
    )


def needs_python(patches: Sequence[Patch]) -> bool:
    """Steps on the image work without one."""
    return any(
        patch.file_steps or patch.package_steps or patch.has_conditions or not patch.image_steps for patch in patches
    )


def locators_for(view: View, tree: Tree) -> tuple[Locator, ...]:
    return tuple(Locator(Modules(tree, environment)) for environment in view.environments)


def foreign_patches(view: View, patches: Sequence[Patch], locators: Sequence[Locator]) -> frozenset[str]:
    """A wheel or a repository is one project, and a spec may patch several."""
    if not view.pristine or not locators:
        return frozenset()
    foreign = frozenset(patch.id for patch in patches if not locators[0].has_any_place_for(patch))
    # If no patch is for this code, the wrong target was named, and that must not pass.
    return foreign if len(foreign) < len(patches) else frozenset()


def _other_locators(view: View, patches: Sequence[Patch], tree: Tree) -> tuple[Locator, ...]:
    if view.files_only or not any(patch.packaged_steps or patch.package_steps for patch in patches):
        return ()
    found = find_environments(view.tree, view.config.variables or {}, view.environments)
    return tuple(Locator(Modules(tree, environment)) for environment in found if not view.is_ruled_out(environment))
