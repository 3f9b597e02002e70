"""The tasks that a build left for the node, and what each decides."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from imagepatch.fs.tree import Tree
from imagepatch.loader.path import VARIABLE, PathRule
from imagepatch.node import layout

Task = dict[str, Any]
# Names what the runtime set, so that it can't pass as the user's when a launcher copies it to another node.
MARKER = "IMAGEPATCH_NODE"
ALIAS_OF = {"verbs": layout.VERBS_ALIAS, "cuda-compat": layout.COMPAT_ALIAS}


class Decision(NamedTuple):
    """`folder` is where the task's alias should lead; None is off. `problem` is a finding's code."""

    task: str
    says: str
    folder: str | None = None
    variables: Mapping[str, str] = {}
    problem: str = ""


def read_tasks(tree: Tree) -> list[Task]:
    """One of each kind, with `env` tasks as they come. A file that can't be read becomes a task that fails."""
    tasks: list[Task] = []
    for path in tree.glob(f"{layout.TASKS}/*.json"):
        try:
            stored = json.loads(tree.text(path))
            if stored["version"] != layout.TASKS_FORMAT:
                raise ValueError
            for task in stored["tasks"]:
                earlier = next((other for other in tasks if other["do"] == task["do"] != "env"), {})
                lists = {key: earlier[key] + task[key] for key in earlier if isinstance(earlier[key], list)}
                tasks = [*(other for other in tasks if other is not earlier), {**task, **lists}]
        except (ValueError, KeyError, TypeError):
            tasks.append({"do": path})
    return tasks


def own_variables(variables: Mapping[str, str], tasks: list[Task]) -> dict[str, str]:
    """The environment without what an earlier run of the runtime put there, and with the aliases on its path."""
    try:
        marked = dict(json.loads(variables.get(MARKER, "{}")))
    except (ValueError, TypeError):
        marked = {}
    own = {name: value for name, value in variables.items() if name != MARKER and marked.get(name) != value}
    rule = PathRule()
    for alias in (ALIAS_OF[task["do"]] for task in tasks if task["do"] in ALIAS_OF):
        real = (layout.SNAPSHOT,) if alias == layout.VERBS_ALIAS else layout.COMPAT_FOLDERS
        rule = rule.then(PathRule(aliases=(alias,), remove=real))
    return {**own, VARIABLE: ":".join(rule.ordered(own.get(VARIABLE)))} if rule else own


def decide(task: Task, tree: Tree, variables: Mapping[str, str]) -> Decision:
    """Each kind's code is loaded only if the image has such a task: this runs before every command."""
    if task["do"] == "verbs":
        from imagepatch.node.verbs import decide_verbs

        return decide_verbs(tree, variables, task["consumers"])
    if task["do"] == "cuda-compat":
        from imagepatch.node.cuda_compat import decide_compat

        return decide_compat(tree, variables, task["mode"])
    if task["do"] == "net-devices":
        from imagepatch.node.net_devices import decide_devices

        return decide_devices(tree, variables, task["exclude"])
    if task["do"] == "env":
        return _decide_env(tree, variables, task["set"], task["if_exists"])
    raise ValueError("this runtime can't read the task")


def _decide_env(tree: Tree, variables: Mapping[str, str], wanted: Mapping[str, str], paths: list[str]) -> Decision:
    found = next((path for pattern in paths for path in tree.glob(pattern)), None)
    if not found:
        return Decision(
            "env", f"{', '.join(wanted)} not set: this node has no {paths[0]}" + " or the like" * (len(paths) > 1)
        )
    said = ", ".join(f"{n}={variables[n]} (yours)" if n in variables else f"{n}={value}" for n, value in wanted.items())
    return Decision(
        "env", f"{said}: this node has {found}", None, {n: v for n, v in wanted.items() if n not in variables}
    )
