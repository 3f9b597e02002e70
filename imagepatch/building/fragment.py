"""The Dockerfile lines for a spec."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from imagepatch.building.render import in_quotes, render
from imagepatch.core.errors import UsageError
from imagepatch.loader.path import VARIABLE, PathRule
from imagepatch.node.layout import RUNTIME
from imagepatch.spec.load import find_specs
from imagepatch.spec.model import Patch, Spec
from imagepatch.spec.packs import pack_paths
from imagepatch.spec.settings import settings_of
from imagepatch.targets.engine import Base

BEGIN, END = "# imagepatch: begin", "# imagepatch: end"
DEFAULT_BUNDLE = ".imagepatch-bundle"
# A mount on a folder that every image has leaves no trace in the layer.
MOUNTED_AT, COPIED_TO = "/media", "/tmp/imagepatch"
CHAIN = [RUNTIME, "exec", "--"]


class Overlay(NamedTuple):
    source: str
    destination: str

    @classmethod
    def parse(cls, text: str) -> "Overlay":
        source, colon, destination = text.rpartition(":/")
        if not colon or not source:
            raise UsageError(
                f"--overlay {text}: it needs a source and an absolute destination", "write it like ./miles:/root/miles"
            )
        return cls(source, f"/{destination}")


class Recipe(NamedTuple):
    """All that a fragment is made from. Paths start at the build context."""

    spec: Spec
    patches: Sequence[Patch]  # those that apply to the base, if that is known
    spec_root: str  # the folder, on this machine, that the spec's files are laid out from
    inputs: Sequence[tuple[str, str]]  # where each is in the context, and where it goes under `spec/`
    base: Base = Base()
    bundle: str = DEFAULT_BUNDLE
    overlays: Sequence[Overlay] = ()
    mounts: bool = True
    strict: bool = False
    pythons: Sequence[str] = ()


def inside(path: str, context: str) -> str:
    relative = os.path.relpath(path, context)
    if relative.split("/")[0] == "..":
        raise UsageError(
            f"{path} is outside the build context {os.path.abspath(context)}", "move it there, or give --context"
        )
    return relative


def apply_command(recipe: Recipe) -> list[str]:
    home = MOUNTED_AT if recipe.mounts else COPIED_TO
    packs = {path: name for name, path in pack_paths().items()}
    files = [path for source in recipe.spec.sources for path in find_specs(source, "", None)]
    sources = [packs.get(path) or f"{home}/spec/{inside(path, recipe.spec_root)}" for path in files]
    flags = [f"--set={name}={value}" for name, value in sorted(recipe.spec.params.items())]
    flags += [f"--python={python}" for python in recipe.pythons] + ["--strict"] * recipe.strict
    return ["/bin/sh", f"{home}/tool/imagepatch", "apply", *sources, *flags]


def path_value(rule: PathRule, base: Base) -> str:
    """For an ENV line. If the base is unknown, Docker fills in its path, and never leaves an empty entry."""
    if base.variables is not None:
        return in_quotes(":".join(rule.ordered(base.variables.get(VARIABLE))))
    first, last = (in_quotes(":".join(folders)) for folders in (rule.prepend + rule.aliases, rule.append))
    if first:
        return f"{first}${{{VARIABLE}:+:${VARIABLE}}}" + f":{last}" * bool(last)
    return f"${{{VARIABLE}:+${VARIABLE}:}}{last}" if last else f"${{{VARIABLE}}}"


def chained(entrypoint: Sequence[str]) -> list[str]:
    return [*entrypoint] if [*entrypoint[: len(CHAIN)]] == CHAIN else [*CHAIN, *entrypoint]


def render_fragment(recipe: Recipe) -> str:
    settings, base = settings_of(recipe.patches), recipe.base
    return render(
        "fragment.Dockerfile.j2",
        recipe=recipe,
        home=MOUNTED_AT if recipe.mounts else COPIED_TO,
        apply=apply_command(recipe),
        path=path_value(settings.path, base) if settings.path else None,
        variables=settings.variables,
        user="" if base.user in ("root", "0") else base.user,
        entrypoint=chained(base.entrypoint or ()) if settings.needs_node else None,
        ids=",".join(patch.id for patch in recipe.patches),
    )


def caveats(recipe: Recipe) -> list[str]:
    """What a fragment can't get right without knowing its base."""
    settings, found = settings_of(recipe.patches), []
    if settings.needs_node and recipe.base.entrypoint is None:
        found.append("ENTRYPOINT replaces the base's own and clears its CMD; give --from, or --entrypoint and --cmd")
    if recipe.base.variables is None:
        if settings.path.remove:
            found.append(f"an ENV line can't remove folders from an unknown {VARIABLE}; give --from")
        conditional = [patch.id for patch in recipe.patches if patch.requires and any(settings_of([patch])[:2])]
        found += [f"the ENV lines of {id} are written whatever its `requires` says; give --from" for id in conditional]
    return found


def with_block(dockerfile: str, fragment: str, name: str) -> str:
    """The Dockerfile with its marked block replaced, or with one added at the end."""
    if "\r\n" in dockerfile:
        fragment = fragment.replace("\n", "\r\n")
    begins, ends = (list(re.finditer(rf"^{mark}\b.*\n?", dockerfile, re.MULTILINE)) for mark in (BEGIN, END))
    if re.search(r"\A(#.*\n)*?#\s*escape\s*=\s*`", dockerfile):
        raise UsageError(f"{name} sets ` as its escape character, and the block needs \\", "remove the directive")
    if not re.search(r"^[ \t\ufeff]*FROM\s+[^\s:]", dockerfile, re.MULTILINE | re.IGNORECASE):
        raise UsageError(f"{name} has no FROM line, so it is not a Dockerfile", "give --update the Dockerfile")
    if not begins and not ends:
        return dockerfile + "\n" * (bool(dockerfile) and not dockerfile.endswith("\n")) + fragment
    if len(begins) != 1 or len(ends) != 1 or ends[0].start() < begins[0].start():
        raise UsageError(f"{name} must have one `{BEGIN}` line, and one `{END}` line after it", "mend the markers")
    return dockerfile[: begins[0].start()] + fragment + dockerfile[ends[0].end() :]
