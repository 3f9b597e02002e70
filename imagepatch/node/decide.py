"""Hands each task to the code for its kind."""

from collections.abc import Mapping

from imagepatch.core.trees.tree import Tree
from imagepatch.node.tasks import Decision, Task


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
    if task["do"] == "nccl-plugin":
        from imagepatch.node.nccl_plugin import decide_plugin

        return decide_plugin(tree, variables, task["name"], task["driver"], task["if_exists"])
    if task["do"] == "env":
        return _decide_env(tree, variables, task["set"], task["if_exists"])
    raise ValueError("this runtime can't read the task")


def _decide_env(tree: Tree, variables: Mapping[str, str], wanted: Mapping[str, str], patterns: list[str]) -> Decision:
    """Set the wanted variables if some path matches a pattern. The user's own values stay."""
    found = _first_match(tree, patterns)
    if not found:
        others = " or the like" if len(patterns) > 1 else ""
        return Decision("env", f"{', '.join(wanted)} not set: this node has no {patterns[0]}{others}")
    added = {}
    settings = []
    for name, value in wanted.items():
        if name in variables:
            settings.append(f"{name}={variables[name]} (yours)")
        else:
            settings.append(f"{name}={value}")
            added[name] = value
    return Decision("env", f"{', '.join(settings)}: this node has {found}", variables=added)


def _first_match(tree: Tree, patterns: list[str]) -> str | None:
    for pattern in patterns:
        if paths := tree.glob(pattern):
            return paths[0]
    return None
