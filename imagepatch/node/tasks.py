"""The tasks that a build left for the node, and the form of their decisions."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from imagepatch.core.trees.tree import Tree
from imagepatch.node import layout, stamp
from imagepatch.node.loader.path import VARIABLE, PathRule
from imagepatch.node.marks import unmarked

Task = dict[str, Any]  # "do" is its kind; the other keys depend on that
ALIAS_OF = {"verbs": layout.VERBS_ALIAS, "cuda-compat": layout.COMPAT_ALIAS}
NCCL_PLUGIN = "NCCL_NET_PLUGIN"
UCX_DEVICES = "UCX_NET_DEVICES"
_VARIABLE_OF = {"nccl-plugin": NCCL_PLUGIN, "net-devices": UCX_DEVICES}


class Decision(NamedTuple):
    task: str  # its kind
    says: str
    folder: str | None = None  # where the task's alias should lead; None is off
    variables: Mapping[str, str] = {}
    problem: str = ""  # a finding's code
    dropped: Sequence[str] = ()  # entries that must come off the loader's path

    @property
    def is_news(self) -> bool:
        return bool(self.folder or self.variables or self.problem or self.dropped)


def read_tasks(tree: Tree, more: Sequence[Task] = ()) -> list[Task]:
    """One of each kind, with those for variables as they come. A file that can't be read becomes a task that fails."""
    tasks: list[Task] = []
    for path in tree.glob(f"{layout.TASKS}/*.json"):
        try:
            stored = json.loads(tree.text(path))
            if stored["version"] != layout.TASKS_FORMAT:
                raise ValueError
            for task in stored["tasks"]:
                _add(tasks, task)
        except (ValueError, KeyError, TypeError):
            tasks.append({"do": path})
    for task in more:
        _add(tasks, json.loads(json.dumps(task)))  # as if it had been stored
    return tasks


def _add(tasks: list[Task], task: Task) -> None:
    """A task replaces an earlier one of its kind, but their lists are joined."""
    merged = {**task}
    for earlier in tasks:
        if earlier["do"] == task["do"] and task["do"] not in ("env", "nccl-plugin"):
            for key, value in earlier.items():
                if isinstance(value, list):
                    merged[key] = value + task[key]
            tasks.remove(earlier)
            break
    tasks.append(merged)


def variables_of(tasks: list[Task]) -> list[str]:
    """The names of those that the tasks may set."""
    names = set()
    for task in tasks:
        if task["do"] in _VARIABLE_OF:
            names.add(_VARIABLE_OF[task["do"]])
        elif isinstance(task.get("set"), dict):
            names.update(task["set"])
    return sorted(name for name in names if name.isascii() and name.isidentifier())


def own_variables(variables: Mapping[str, str], tasks: list[Task]) -> dict[str, str]:
    """The environment without what an earlier run of the runtime put there, and with the aliases on its path."""
    own = {name: value for name, value in unmarked(variables).items() if name not in stamp.NAMES}
    rule = PathRule()
    for task in tasks:
        if alias := ALIAS_OF.get(task["do"]):
            # The snapshot must be on the path only through its alias.
            rule = rule.then(PathRule(aliases=(alias,), remove=(layout.SNAPSHOT,)))
    if rule:
        own[VARIABLE] = ":".join(rule.ordered(own.get(VARIABLE)))
    return own
