"""What Dockerfile lines can't get right without knowing their base."""

from collections.abc import Iterator

from imagepatch.core.errors import UsageError
from imagepatch.core.trees.tree import Tree
from imagepatch.delivery.dockerfile.recipe import Recipe
from imagepatch.delivery.overlay import Overlay, read_overlay, split_at_links
from imagepatch.node.loader.path import VARIABLE
from imagepatch.spec.config import config_change


def refuse_blind_entrypoint(recipe: Recipe) -> None:
    """An ENTRYPOINT line drops the base's entrypoint and command, so it must restate both."""
    start = recipe.start
    if not recipe.change.entrypoint:
        return
    if start.config.entrypoint is None:
        message = "the node runtime needs an ENTRYPOINT line, which would drop the base's own entrypoint and CMD"
        raise UsageError(message, "name the base with --from, or give --entrypoint and --cmd ([] for none)")
    if not start.knows_command:
        message = "the node runtime needs an ENTRYPOINT line, which would clear the base's CMD"
        raise UsageError(message, "give --cmd too ([] for none), or name the base with --from")


def refuse_folder_over_link(overlay: Overlay, base: Tree) -> None:
    """One COPY line can't leave a part of its source out."""
    linked = [part for part in split_at_links(read_overlay(overlay), base) if part.source != overlay.source]
    if linked:
        source, destination = linked[0].source, linked[0].destination
        message = f"--overlay: COPY can't put {source} where the base has a link to {destination}"
        raise UsageError(message, f"give `--overlay {source}:{destination}`, and name its neighbours one by one")


def caveats(recipe: Recipe, cure: str) -> Iterator[str]:
    """`cure` says how to make the base known."""
    start, change = recipe.start, recipe.change
    if recipe.overlays and start.config.user.isdecimal() and int(start.config.user) and not recipe.owner:
        user = start.config.user
        yield f"the overlay gets the group {user}, which may not be that user's; write the user as {user}:GID"
    if change.path.remove and start.variable(VARIABLE) is None:
        fix = "set it without ARGs" if start.knows_base else cure
        yield f"an ENV line can't remove folders from an unknown {VARIABLE}, so the build fails if it has one; {fix}"
    if start.knows_base:
        return
    for patch in recipe.spec.patches:
        conditions = [name for name in ("requires", "only_if", "obsolete_if") if getattr(patch, name)]
        if conditions and config_change([patch]).sets_environment:
            yield f"the ENV lines of {patch.id} are written whatever its `{conditions[0]}` says; {cure}"
