"""Carries out a node's decisions: swaps the aliases, and works out the environment."""

import contextlib
import json
import os
from collections.abc import Callable, Mapping

from imagepatch.fs.folder import Folder
from imagepatch.loader.path import VARIABLE, entries
from imagepatch.node import layout
from imagepatch.node.guard import decide_all
from imagepatch.node.tasks import ALIAS_OF, MARKER, own_variables, read_tasks


def prepare(
    tree: Folder, variables: Mapping[str, str], log: Callable[[str], None], *, write: bool
) -> tuple[dict[str, str], bool]:
    """Returns the environment for a process on this node, and whether every alias is right."""
    tasks = read_tasks(tree)
    environment = own_variables(variables, tasks)
    added: dict[str, str] = {}
    settled = True
    for decision in decide_all(tasks, tree, environment):
        added.update(decision.variables)
        says = decision.says
        if decision.task in ALIAS_OF:
            alias = ALIAS_OF[decision.task]
            obstacle = _point(tree, alias, decision.folder or layout.OFF, write)
            if obstacle:
                settled = False
                environment[VARIABLE] = _bypass(alias, decision.folder, environment[VARIABLE])
                says += f"; the alias {obstacle}, so only {VARIABLE} carries this, which `docker exec` won't see"
        log(f"{decision.task}: {says}")
    environment.update(added)
    if added or not settled:
        environment[MARKER] = json.dumps(added)
    return environment, settled


def _bypass(alias: str, folder: str | None, path: str) -> str:
    """The loader's path with the folder in the place of the alias; with neither, if there is no folder."""
    folders = [folder if entry == alias else entry for entry in entries(path)]
    return ":".join(entry for entry in folders if entry)


def _point(tree: Folder, alias: str, destination: str, write: bool) -> str | None:
    """Swap the link by a rename, so that no rank ever finds it missing. Returns what stood in the way."""
    if tree.link(alias) == destination:
        return None
    if not write:
        return "is not set yet"
    place = tree.root + tree.entry(alias)
    staged = f"{place}.{os.urandom(8).hex()}"  # ranks in different containers may share a process id
    try:
        os.symlink(destination, staged)
        os.replace(staged, place)
    except OSError as error:
        with contextlib.suppress(OSError):
            os.unlink(staged)
        return f"can't be written ({error.strerror})"
    return None
