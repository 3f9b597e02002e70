"""Whether the node runtime's decisions have reached this process."""

from collections.abc import Iterator

from imagepatch.node import layout
from imagepatch.node.doctor.findings import Finding
from imagepatch.node.doctor.system import System
from imagepatch.node.guard import decide_all
from imagepatch.node.tasks import ALIAS_OF, own_variables, read_tasks

_START_WITH = f"start the process, or `ray start`, with `{layout.RUNTIME} exec --`"
_FIXES = {
    "verbs-conflict": "have the host mount its whole verbs set, or build the image with the host's rdma-core",
    "node-probe-failed": "raise IMAGEPATCH_TIMEOUT if the node is slow; otherwise build the image again",
}


def check_runtime(system: System) -> Iterator[Finding]:
    tree = system.tree
    tasks = read_tasks(tree) if system.is_node else []
    for decision in decide_all(tasks, tree, own_variables(system.variables, tasks)):
        if decision.problem in _FIXES:
            yield Finding(
                decision.problem, "warning", None, f"{decision.task} is {decision.says}", _FIXES[decision.problem]
            )
        for name, value in decision.variables.items():
            if system.variables.get(name) != value:
                message = (
                    f"this node needs {name}={value}, which this process lacks: variables can't travel through an alias"
                )
                yield Finding("node-variable-missing", "warning", None, message, _START_WITH)
        if alias := ALIAS_OF.get(decision.task):
            reached = {tree.real(folder) for folder in system.path if folder.startswith("/")}
            wanted = tree.real(decision.folder) if decision.folder else None
            stale = (
                alias in system.path
                and tree.real(alias) not in (wanted, tree.real(layout.EMPTY))
                and tree.exists(alias)
            )
            if stale or (wanted and wanted not in reached):
                yield Finding(
                    "node-not-prepared",
                    "error",
                    alias,
                    f"{decision.task} should be {decision.says}, but not for this process",
                    _START_WITH,
                )
