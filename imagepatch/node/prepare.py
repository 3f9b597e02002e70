"""Carries out a node's decisions: swaps the aliases, and works out the environment."""

from collections.abc import Callable, Collection, Mapping, Sequence

from imagepatch.core.trees.folder import Folder
from imagepatch.node import layout, stamp
from imagepatch.node.aliases import point
from imagepatch.node.guard import decide_all
from imagepatch.node.loader.path import VARIABLE, entries
from imagepatch.node.marks import set_marked
from imagepatch.node.tasks import ALIAS_OF, Decision, Task, own_variables, read_tasks, variables_of

Log = Callable[[str], None]


def prepare(
    tree: Folder,
    variables: Mapping[str, str],
    log: Log,
    *,
    write: bool,
    only_news: bool = False,
    more_tasks: Sequence[Task] = (),
) -> tuple[dict[str, str], bool]:
    """Returns the environment for a process on this node, and whether every alias is right.

    With `only_news`, a decision that changes nothing is not logged.
    """
    tasks = read_tasks(tree, more_tasks)
    environment = own_variables(variables, tasks)
    settled = True
    for decision in decide_all(tasks, tree, environment):
        says = decision.says
        for name, value in decision.variables.items():
            set_marked(environment, name, value)
        if decision.dropped:
            environment[VARIABLE] = _without(decision.dropped, environment[VARIABLE])
            says += f"; {', '.join(decision.dropped)} is taken off {VARIABLE}"
        if obstacle := _switch(tree, decision, environment, write):
            settled = False
            says += f"; the alias {obstacle}, so only {VARIABLE} carries this, to what a shell or this command starts"
        if decision.is_news or not only_news:
            log(f"{decision.task}: {says}")
    return environment, settled


def settle(tree: Folder, variables: Mapping[str, str], log: Log, *, only_news: bool = False) -> dict[str, str]:
    """Like `prepare`, and the shells that start after it need not decide again."""
    environment, _ = prepare(tree, variables, log, write=True, only_news=only_news)
    watched = variables_of(read_tasks(tree))
    place = stamp.current_place(tree)
    decided = stamp.stamped(environment, watched, place)
    stamp.remember(variables, decided, watched, place)
    return decided


def _switch(tree: Folder, decision: Decision, environment: dict[str, str], write: bool) -> str | None:
    """Returns what kept the decision's alias from being set. The environment then does without that alias."""
    if decision.task not in ALIAS_OF:
        return None
    alias = ALIAS_OF[decision.task]
    obstacle = point(tree, alias, decision.folder or layout.OFF, write=write)
    if obstacle:
        set_marked(environment, VARIABLE, _bypass(alias, decision.folder, environment[VARIABLE]))
    return obstacle


def _bypass(alias: str, folder: str | None, path: str) -> str:
    """The loader's path with the folder in the place of the alias; with neither, if there is no folder."""
    folders = [folder if entry == alias else entry for entry in entries(path)]
    return ":".join(dict.fromkeys(entry for entry in folders if entry))


def _without(folders: Collection[str], path: str) -> str:
    return ":".join(entry for entry in entries(path) if entry not in folders)
