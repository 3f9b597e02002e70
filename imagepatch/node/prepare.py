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
    result = own_variables(variables, tasks)
    ours: dict[str, str] = {}
    settled = True
    for decision in decide_all(tasks, tree, result):
        ours.update(decision.variables)
        alias, note = ALIAS_OF.get(decision.task), ""
        if alias and (obstacle := _point(tree, alias, decision.folder or layout.OFF, write)):
            path = [decision.folder if entry == alias else entry for entry in entries(result[VARIABLE])]
            result[VARIABLE] = ":".join(filter(None, path))
            note = f"; the alias {obstacle}, so only {VARIABLE} carries this, which `docker exec` won't see"
            settled = False
        log(f"{decision.task}: {decision.says}{note}")
    return {**result, **ours, **({MARKER: json.dumps(ours)} if ours or not settled else {})}, settled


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
