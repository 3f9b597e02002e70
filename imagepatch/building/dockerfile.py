"""The Dockerfile lines for a recipe."""

from imagepatch.building.recipe import Recipe
from imagepatch.building.render import in_quotes, render
from imagepatch.changes.config import ConfigChange, ImageConfig
from imagepatch.loader.path import VARIABLE, PathRule
from imagepatch.spec.config import config_change


def render_fragment(recipe: Recipe) -> str:
    base, change = recipe.base, recipe.change
    return render(
        "fragment.Dockerfile.j2",
        recipe=recipe,
        environment=environment_lines(change, base),
        user="" if base.user in ("root", "0") else base.user,
        entrypoint=change.chained(base.entrypoint or ()) if change.entrypoint else None,
    )


def environment_lines(change: ConfigChange, base: ImageConfig) -> list[str]:
    lines = [f'ENV {VARIABLE}="{_path_value(change.path, base)}"'] if change.path else []
    return lines + [f'ENV {name}="{in_quotes(value)}"' for name, value in change.variables.items()]


def _path_value(rule: PathRule, base: ImageConfig) -> str:
    """If the base is unknown, Docker fills in its path, and never leaves an empty entry."""
    if base.variables is not None:
        return in_quotes(":".join(rule.ordered(base.variables.get(VARIABLE))))
    first = in_quotes(":".join(rule.prepend + rule.aliases))
    last = in_quotes(":".join(rule.append))
    if first:
        start = f"{first}${{{VARIABLE}:+:${VARIABLE}}}"
        return f"{start}:{last}" if last else start
    if last:
        return f"${{{VARIABLE}:+${VARIABLE}:}}{last}"
    return f"${{{VARIABLE}}}"


def caveats(recipe: Recipe) -> list[str]:
    """What a fragment can't get right without knowing its base."""
    found = []
    if recipe.change.entrypoint and recipe.base.entrypoint is None:
        found.append("ENTRYPOINT replaces the base's own and clears its CMD; give --from, or --entrypoint and --cmd")
    if recipe.base.variables is not None:
        return found
    if recipe.change.path.remove:
        found.append(f"an ENV line can't remove folders from an unknown {VARIABLE}; give --from")
    for patch in recipe.spec.patches:
        if patch.requires and config_change([patch]).sets_environment:
            found.append(f"the ENV lines of {patch.id} are written whatever its `requires` says; give --from")
    return found
