"""Finds the lines of a user's Dockerfile that would undo a patch."""

import glob
import json
import os
import posixpath
import re
from collections.abc import Iterator, Sequence

from imagepatch.code.diffs.names import fits_glob
from imagepatch.code.environments.patterns import is_glob
from imagepatch.core.codes import accept_line
from imagepatch.core.results import PatchResult
from imagepatch.core.trees.tree import is_inside
from imagepatch.delivery.dockerfile.block import Block
from imagepatch.delivery.dockerfile.recipe import Recipe
from imagepatch.delivery.dockerfile.stage_state import assignments
from imagepatch.delivery.dockerfile.stages import Instruction
from imagepatch.delivery.dockerignore import IGNORE_FILE, DockerIgnore
from imagepatch.node.layout import COMMAND_NAME
from imagepatch.node.loader.path import VARIABLE
from imagepatch.spec.config import config_change
from imagepatch.spec.image_config import BASES_BASH_ENV, BASH_ENV
from imagepatch.spec.model import Patch

_CODE = "overridden"
_MOVE_UP = "move that line above the block"
_INSTALL = re.compile(r"\b(?:pip3?|uv|conda|mamba|micromamba)\b[^;&|]*\b(?:install|add)\b([^;&|]*)")


def undone_patches(recipe: Recipe, block: Block, context: str) -> list[PatchResult]:
    results = []
    for patch in recipe.spec.patches:
        found = next(_undoing(patch, recipe, block, context), None)
        if found and _CODE not in patch.accept:
            place, what, fix = found
            results.append(
                PatchResult(
                    patch.id,
                    "drifted",
                    severity="warning" if patch.on_drift == "warn" else "error",
                    code=_CODE,
                    expected="a Dockerfile that leaves the patch in place",
                    found=f"that {place} {what}",
                    impact=patch.impact,
                    hint=fix,
                    accept=accept_line(_CODE, patch.accept),
                )
            )
    return results


def _undoing(patch: Patch, recipe: Recipe, block: Block, context: str) -> Iterator[tuple[str, str, str]]:
    """Each is a place, what it does, and the cure."""
    start = recipe.start
    for name, value in config_change([patch]).variables.items():
        if name in start.set_at and start.variable(name) != value and name in recipe.change.variables:
            yield start.set_at[name], f"sets {name}, which wins over the spec's {value}", "take that out"
    for instruction in block.below:
        place = block.place_of(instruction)
        for what, fix in _of_settings(patch, instruction):
            yield place, what, fix
        if instruction.name in ("COPY", "ADD") and _copies_over(patch, instruction, recipe, context):
            yield place, "copies files over the patched ones", f"{_MOVE_UP}, or make it an --overlay"
        if instruction.name == "RUN" and _installs_again(patch, instruction):
            yield place, "installs the patched package again", _MOVE_UP


def _of_settings(patch: Patch, instruction: Instruction) -> Iterator[tuple[str, str]]:
    change = config_change([patch])
    if instruction.name == "ENTRYPOINT" and change.entrypoint and COMMAND_NAME not in instruction.value:
        yield "replaces the entrypoint that has the node runtime", _MOVE_UP
    if instruction.name != "ENV":
        return
    for name, written in assignments(instruction):
        if name == VARIABLE and change.path and VARIABLE not in written:
            yield f"replaces the spec's {VARIABLE}", _MOVE_UP
        elif name == BASH_ENV and change.entrypoint:
            yield "replaces the node's hook", f"{_MOVE_UP}, or set {BASES_BASH_ENV} there"
        elif name in change.variables and written.strip("\"'") != change.variables[name] and name not in written:
            yield f"replaces the spec's {name}", "take that out"


def _copies_over(patch: Patch, instruction: Instruction, recipe: Recipe, context: str) -> bool:
    flags, paths = _copy_arguments(instruction.value)
    if len(paths) < 2:
        return False
    *sources, destination = paths
    destination = posixpath.join(recipe.final.workdir or "/", destination)
    patched = [path for placed in patch.file_steps for path in placed.location.relative_paths]
    is_from_context = not any(flag.startswith("--from") for flag in flags)
    for source in sources:
        matches = glob.glob(os.path.join(glob.escape(context), source.lstrip("/"))) if is_from_context else []
        if not matches and _may_land_on(patched, source, destination, [each.destination for each in recipe.overlays]):
            return True
        for match in matches:
            for place in _places(match, destination, context):
                if any(_is_named(place, path) for path in patched):
                    return True
    return False


def _is_named(place: str, path: str) -> bool:
    """`path` is absolute, or starts at some import root. It may be a glob."""
    anywhere = path if path.startswith("/") else f"*/{path}"
    return place == path or place.endswith(f"/{path}") or (is_glob(path) and fits_glob(place.lstrip("/"), anywhere))


def _copy_arguments(value: str) -> tuple[list[str], list[str]]:
    flags = re.match(r"(?:--\S+\s+)*", value)
    assert flags
    rest = value[flags.end() :]
    try:
        paths = [str(path) for path in json.loads(rest)]
    except (ValueError, TypeError):
        paths = rest.split()
    return flags.group().split(), paths


def _places(source: str, destination: str, context: str) -> Iterator[str]:
    """Where each file of a source in the build context goes."""
    if os.path.isfile(source):
        yield from (posixpath.normpath(destination), posixpath.join(destination, os.path.basename(source)))
    rules = DockerIgnore(os.path.join(context, IGNORE_FILE))
    for folder, folders, files in os.walk(source):
        folders[:] = [name for name in folders if name != ".git"]
        for name in files:
            path = os.path.join(folder, name)
            if not rules.ignores(os.path.relpath(path, context)):
                yield posixpath.normpath(posixpath.join(destination, os.path.relpath(path, source)))


def _may_land_on(patched: Sequence[str], source: str, destination: str, overlays: Sequence[str]) -> bool:
    """For a source that we can't look into, such as another stage's, by its name and its destination."""
    destination = posixpath.normpath(destination)
    suffix = posixpath.splitext(source)[1]
    if suffix and suffix not in (".tar", ".gz", ".tgz", ".git"):  # one file
        name = posixpath.basename(source)
        return any(place.endswith(path) for path in patched for place in (destination, f"{destination}/{name}"))
    for path in patched:
        if path.startswith("/") and is_inside(path, destination):
            return True
        package = path.partition("/")[0]
        last = posixpath.basename(destination)
        holds_packages = last.endswith("-packages") or "venv" in last
        if package and (package == last or holds_packages or any(is_inside(each, destination) for each in overlays)):
            return True
    return False


def _installs_again(patch: Patch, instruction: Instruction) -> bool:
    packages = {placed.location.package.lower() for placed in patch.packaged_steps}
    for arguments in _INSTALL.findall(instruction.value):
        names = {re.split(r"[^\w-]", word.strip("\"'"))[0].lower().replace("-", "_") for word in arguments.split()}
        if not packages.isdisjoint(names):
            return True
    return False
