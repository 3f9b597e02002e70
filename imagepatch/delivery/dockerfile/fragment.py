"""The Dockerfile lines for a recipe.

See "Shell and exec form" and "RUN --mount" in the Dockerfile reference.
"""

from imagepatch.delivery.dockerfile.recipe import Recipe
from imagepatch.delivery.dockerfile.stage_state import Start
from imagepatch.delivery.operations import Apply, Configure, CopyOverlay
from imagepatch.delivery.templates import bare, in_quotes, render
from imagepatch.node.layout import BASH_HOOK
from imagepatch.node.loader.path import VARIABLE, PathRule
from imagepatch.spec.image_config import BASES_BASH_ENV, BASH_ENV, ConfigChange, unhooked


def render_fragment(recipe: Recipe) -> str:
    start, change = recipe.start, recipe.change
    is_root = start.config.user in ("", "root", "0")
    user = "" if is_root else start.written_user or bare(start.config.user)
    return render(
        "fragment.Dockerfile.j2",
        recipe=recipe,
        Configure=Configure,
        Apply=Apply,
        CopyOverlay=CopyOverlay,
        environment=environment_lines(change, start),
        user=user,
        owner=recipe.owner or user,
        entrypoint=change.chained(start.config.entrypoint or ()) if change.entrypoint else None,
    )


def environment_lines(change: ConfigChange, start: Start) -> list[str]:
    """A variable that the user's own lines set keeps their value."""
    values = {}
    if change.path:
        values[VARIABLE] = _path_value(change.path, start.variable(VARIABLE))
    ours = {name: value for name, value in change.variables.items() if name not in start.set_at}
    values.update({name: in_quotes(value) for name, value in ours.items()})
    if change.entrypoint:
        values[BASES_BASH_ENV] = values.pop(BASH_ENV, "") or _bases_bash_env(start)
        values[BASH_ENV] = BASH_HOOK
    return [f'ENV {name}="{value}"' for name, value in values.items()]


def _path_value(rule: PathRule, inherited: str | None) -> str:
    """If the inherited path is unknown, Docker fills it in, and never leaves an empty entry."""
    if inherited is not None:
        return in_quotes(":".join(rule.ordered(inherited)))
    first = in_quotes(":".join(rule.prepend + rule.aliases))
    last = in_quotes(":".join(rule.append))
    if first:
        start = f"{first}${{{VARIABLE}:+:${VARIABLE}}}"
        return f"{start}:{last}" if last else start
    if last:
        return f"${{{VARIABLE}:+${VARIABLE}:}}{last}"
    return f"${{{VARIABLE}}}"


def _bases_bash_env(start: Start) -> str:
    own = start.variable(BASH_ENV)
    if own is not None:
        return in_quotes(unhooked({BASH_ENV: own, BASES_BASH_ENV: start.variable(BASES_BASH_ENV) or ""})[BASH_ENV])
    if BASH_ENV in start.set_at:
        return f"${{{BASH_ENV}}}"
    return f"${{{BASES_BASH_ENV}:-${BASH_ENV}}}"  # the base may have been patched before
