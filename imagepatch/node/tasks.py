"""The tasks that a build left for the node, and the form of their decisions."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from imagepatch.fs.tree import Tree
from imagepatch.loader.path import VARIABLE, PathRule
from imagepatch.node import layout

Task = dict[str, Any]  # "do" is its kind; the other keys depend on that
# Names what the runtime set, so that it can't pass as the user's when a launcher copies it to another node.
MARKER = "IMAGEPATCH_NODE"
ALIAS_OF = {"verbs": layout.VERBS_ALIAS, "cuda-compat": layout.COMPAT_ALIAS}
# What an alias may lead to must be on the loader's path only through the alias.
_FOLDERS_BEHIND = {layout.VERBS_ALIAS: (layout.SNAPSHOT,), layout.COMPAT_ALIAS: layout.COMPAT_FOLDERS}


class Decision(NamedTuple):
    task: str  # its kind
    says: str
    folder: str | None = None  # where the task's alias should lead; None is off
    variables: Mapping[str, str] = {}
    problem: str = ""  # a finding's code


def read_tasks(tree: Tree) -> list[Task]:
    """One of each kind, with `env` tasks as they come. A file that can't be read becomes a task that fails."""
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
    return tasks


def _add(tasks: list[Task], task: Task) -> None:
    """A task replaces an earlier one of its kind, but their lists are joined."""
    merged = {**task}
    for earlier in tasks:
        if earlier["do"] == task["do"] and task["do"] != "env":
            for key, value in earlier.items():
                if isinstance(value, list):
                    merged[key] = value + task[key]
            tasks.remove(earlier)
            break
    tasks.append(merged)


def own_variables(variables: Mapping[str, str], tasks: list[Task]) -> dict[str, str]:
    """The environment without what an earlier run of the runtime put there, and with the aliases on its path."""
    try:
        marked = dict(json.loads(variables.get(MARKER, "{}")))
    except (ValueError, TypeError):
        marked = {}
    own = {name: value for name, value in variables.items() if marked.get(name) != value}
    own.pop(MARKER, None)
    rule = PathRule()
    for task in tasks:
        if alias := ALIAS_OF.get(task["do"]):
            rule = rule.then(PathRule(aliases=(alias,), remove=_FOLDERS_BEHIND[alias]))
    if rule:
        own[VARIABLE] = ":".join(rule.ordered(own.get(VARIABLE)))
    return own
