"""Runs the node runtime's `doctor` where imagepatch is not installed."""

import subprocess
import sys
from collections.abc import Mapping
from typing import Any

from imagepatch.core.errors import MachineError, UsageError
from imagepatch.node.archive import BOOTSTRAP, runtime_archive
from imagepatch.node.doctor.findings import Diagnosis, Finding
from imagepatch.targets.container import no_python, python_in
from imagepatch.targets.engine import inspect

_ARGUMENTS = ("doctor", "--format", "json")
_SECONDS = 120


def examine_image(image: str, variables: Mapping[str, str]) -> Diagnosis:
    options = [f"--env={name}={value}" for name, value in {**variables, "IMAGEPATCH_IMAGE_ONLY": "1"}.items()]
    command = python_in(inspect(image), BOOTSTRAP, *_ARGUMENTS, options=options)
    done = subprocess.run(command, input=runtime_archive(), capture_output=True)
    try:
        return Diagnosis.from_json(done.stdout)
    except ValueError:
        raise no_python(image, done.stderr) from None


def examine_cluster(address: str, variables: Mapping[str, str]) -> list[tuple[list[str], Diagnosis]]:
    """Nodes with the same diagnosis form a group. The largest group comes first."""
    try:
        import ray
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy
    except ImportError:
        raise UsageError("--ray needs Ray, in the cluster's version", "pip install 'imagepatch[ray]'") from None

    # Nested, so that Ray sends the function itself and not a reference to this module.
    def on_node(bootstrap: str, archive: bytes, arguments: tuple[str, ...], extra: dict[str, str]) -> bytes:
        import os

        command = [sys.executable, "-I", "-S", "-c", bootstrap, *arguments]
        done = subprocess.run(command, input=archive, capture_output=True, env={**os.environ, **extra})
        return done.stdout or done.stderr

    try:
        ray.init(address=address, logging_level="ERROR", log_to_driver=False)
    except Exception as error:
        raise MachineError(
            f"can't reach Ray at {address}: {error}", "check the address, and that Ray's versions agree"
        ) from None
    try:
        remote: Any = ray.remote(num_cpus=0)(on_node)
        inputs = BOOTSTRAP, runtime_archive(), _ARGUMENTS, dict(variables)
        alive = [node for node in ray.nodes() if node["Alive"]]
        pinned = (
            remote.options(scheduling_strategy=NodeAffinitySchedulingStrategy(node["NodeID"], soft=False))
            for node in alive
        )
        answers = [task.remote(*inputs) for task in pinned]
        ray.wait(answers, num_returns=len(answers), timeout=_SECONDS)
        groups: dict[str, tuple[list[str], Diagnosis]] = {}
        for node, answer in zip(alive, answers, strict=True):
            try:
                diagnosis = Diagnosis.from_json(ray.get(answer, timeout=1))
            except Exception as error:  # one dead node must not hide the others
                diagnosis = Diagnosis(
                    [
                        Finding(
                            "node-silent",
                            "error",
                            None,
                            f"no diagnosis came back ({type(error).__name__})",
                            "run `imagepatch-node doctor` there",
                        )
                    ]
                )
            groups.setdefault(diagnosis.as_json(), ([], diagnosis))[0].append(
                f"{node['NodeManagerHostname']} ({node['NodeID'][:8]})"
            )
    finally:
        ray.shutdown()
    return sorted(
        ((sorted(nodes), diagnosis) for nodes, diagnosis in groups.values()),
        key=lambda group: (-len(group[0]), group[0]),
    )
