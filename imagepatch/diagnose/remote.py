"""Runs the node runtime's `doctor` where imagepatch is not installed."""

import subprocess
import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

from imagepatch.core.errors import MachineError, UsageError
from imagepatch.node.archive import BOOTSTRAP, runtime_archive
from imagepatch.node.doctor.findings import Diagnosis, Finding

_ARGUMENTS = ("doctor", "--format", "json")
_SECONDS = 120  # for the whole cluster to answer
_SHORT_ID = 8  # characters of a Ray node's id


class _Group(NamedTuple):
    nodes: list[str]
    diagnosis: Diagnosis


def examine_cluster(address: str, variables: Mapping[str, str]) -> list[tuple[list[str], Diagnosis]]:
    """Nodes with the same diagnosis form a group. The largest group comes first."""
    try:
        import ray
    except ImportError:
        raise UsageError("--ray needs Ray, in the cluster's version", "pip install 'imagepatch[ray]'") from None

    try:
        ray.init(address=address, logging_level="ERROR", log_to_driver=False)
    except Exception as error:
        raise MachineError(
            f"can't reach Ray at {address}: {error}", "check the address, and that Ray's versions agree"
        ) from None
    try:
        return _grouped(_examine_nodes(variables))
    finally:
        ray.shutdown()


def _examine_nodes(variables: Mapping[str, str]) -> list[tuple[str, Diagnosis]]:
    """The name and the diagnosis of each living node."""
    import ray
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    # Nested, so that Ray sends the function itself and not a reference to this module.
    def on_node(bootstrap: str, archive: bytes, arguments: tuple[str, ...], extra: dict[str, str]) -> bytes:
        import os

        command = [sys.executable, "-I", "-S", "-c", bootstrap, *arguments]
        done = subprocess.run(command, input=archive, capture_output=True, env={**os.environ, **extra})
        return done.stdout or done.stderr

    task: Any = ray.remote(num_cpus=0)(on_node)
    names = []
    answers = []
    for node in ray.nodes():
        if node["Alive"]:
            pinned = task.options(scheduling_strategy=NodeAffinitySchedulingStrategy(node["NodeID"], soft=False))
            answers.append(pinned.remote(BOOTSTRAP, runtime_archive(), _ARGUMENTS, dict(variables)))
            names.append(f"{node['NodeManagerHostname']} ({node['NodeID'][:_SHORT_ID]})")
    ray.wait(answers, num_returns=len(answers), timeout=_SECONDS)
    return [(name, _diagnosis_in(answer)) for name, answer in zip(names, answers, strict=True)]


def _diagnosis_in(answer: Any) -> Diagnosis:
    import ray

    try:
        return Diagnosis.from_json(ray.get(answer, timeout=1))
    except Exception as error:  # one dead node must not hide the others
        silence = Finding(
            code="node-silent",
            severity="error",
            file=None,
            message=f"no diagnosis came back ({type(error).__name__})",
            fix="run `imagepatch-node doctor` there",
        )
        return Diagnosis([silence])


def _grouped(examined: list[tuple[str, Diagnosis]]) -> list[tuple[list[str], Diagnosis]]:
    groups: dict[str, _Group] = {}
    for name, diagnosis in examined:
        group = groups.setdefault(diagnosis.as_json(), _Group(nodes=[], diagnosis=diagnosis))
        group.nodes.append(name)
    for group in groups.values():
        group.nodes.sort()
    largest_first = sorted(groups.values(), key=lambda group: (-len(group.nodes), group.nodes))
    return list(largest_first)
