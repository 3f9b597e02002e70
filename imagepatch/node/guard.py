"""Runs decisions in a child process, so that one that hangs or crashes can't stop a container from starting."""

import contextlib
import json
import os
import select
import signal
import time
from collections.abc import Mapping

from imagepatch.core.trees.tree import Tree
from imagepatch.node.decide import decide
from imagepatch.node.tasks import Decision, Task

_DEFAULT_SECONDS = 30.0  # cuInit can take a while on a node with eight GPUs
_MAX_SECONDS = 3600
_MAX_SECONDS_IN_APPTAINER = 45  # it gives up on a container whose scripts take a minute
_CHUNK_BYTES = 1 << 16


def decide_all(tasks: list[Task], tree: Tree, variables: Mapping[str, str]) -> list[Decision]:
    """The children run side by side, and share one deadline."""
    is_in_apptainers_shell = "IMAGEPATCH_IN_APPTAINER" in variables
    most_seconds = _MAX_SECONDS_IN_APPTAINER if is_in_apptainers_shell else _MAX_SECONDS
    try:
        seconds = min(float(variables.get("IMAGEPATCH_TIMEOUT", _DEFAULT_SECONDS)), most_seconds)
    except ValueError:
        seconds = _DEFAULT_SECONDS
    deadline = time.monotonic() + seconds
    for_probes = {**variables, "IMAGEPATCH_NO_HOOKS": "1"}  # nvidia-smi may be a shell script
    children = [_Child(task, tree, for_probes) for task in tasks]
    return [child.decision(deadline) for child in children]


class _Child:
    """A process that decides one task, and answers in JSON through a pipe. It starts at once."""

    def __init__(self, task: Task, tree: Tree, variables: Mapping[str, str]) -> None:
        self._task = task
        self._pid: int | None = None
        try:
            self._reader, writer = os.pipe()
            self._pid = os.fork()
        except OSError:
            return
        if self._pid == 0:
            try:
                self._answer(writer, tree, variables)
            finally:
                os._exit(0)  # never return into the parent's code
        os.close(writer)

    def _answer(self, writer: int, tree: Tree, variables: Mapping[str, str]) -> None:
        with contextlib.suppress(OSError):
            os.setpgid(0, 0)  # so that its own probes can be ended with it
        with contextlib.suppress(OSError):
            # A shell waits until its hook's output is closed, which a probe that is stuck would never do.
            os.dup2(2, 1)
        try:
            decision = decide(self._task, tree, variables)
        except Exception as error:
            decision = self._undecided(f"{type(error).__name__}: {error}")
        with open(writer, "w") as pipe:
            json.dump(decision, pipe)

    def decision(self, deadline: float) -> Decision:
        """Wait for the answer, in the parent."""
        if self._pid is None:
            return self._undecided("no process could be started for it")
        wait_options = 0
        try:
            return Decision(*json.loads(self._read_answer(deadline)))
        except ValueError:
            return self._undecided("its probe crashed")
        except TimeoutError:
            wait_options = os.WNOHANG  # a process that is stuck in a driver can't even be killed
            with contextlib.suppress(OSError):
                os.killpg(self._pid, signal.SIGKILL)
            return self._undecided("its probe ran out of time (IMAGEPATCH_TIMEOUT)")
        finally:
            os.close(self._reader)
            with contextlib.suppress(OSError):
                os.waitpid(self._pid, wait_options)

    def _read_answer(self, deadline: float) -> bytes:
        answer = b""
        while True:
            seconds_left = max(deadline - time.monotonic(), 0)
            readable, _, _ = select.select([self._reader], [], [], seconds_left)
            if not readable:
                raise TimeoutError
            chunk = os.read(self._reader, _CHUNK_BYTES)
            if not chunk:
                return answer
            answer += chunk

    def _undecided(self, reason: str) -> Decision:
        return Decision(self._task["do"], f"off: {reason}", problem="node-probe-failed")
