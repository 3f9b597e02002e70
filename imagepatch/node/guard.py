"""Runs decisions in a child process, so that one that hangs or crashes can't stop a container from starting."""

import contextlib
import json
import os
import select
import signal
import time
from collections.abc import Iterator, Mapping

from imagepatch.fs.tree import Tree
from imagepatch.node.tasks import Decision, Task, decide

_SECONDS = 30.0  # cuInit can take a while on a node with eight GPUs


def decide_all(tasks: list[Task], tree: Tree, variables: Mapping[str, str]) -> list[Decision]:
    """The children run side by side, and share one deadline."""
    try:
        seconds = min(float(variables.get("IMAGEPATCH_TIMEOUT", _SECONDS)), 3600)
    except ValueError:
        seconds = _SECONDS
    deadline = time.monotonic() + seconds
    children = [_start(task, tree, variables) for task in tasks]
    return [_finish(task, child, deadline) for task, child in zip(tasks, children, strict=True)]


def _start(task: Task, tree: Tree, variables: Mapping[str, str]) -> tuple[int, int] | None:
    try:
        reader, writer = os.pipe()
        pid = os.fork()
    except OSError:
        return None
    if pid:
        os.close(writer)
        return pid, reader
    try:
        with contextlib.suppress(OSError):
            os.setpgid(0, 0)  # so that its own probes can be ended with it
        try:
            decision = decide(task, tree, variables)
        except Exception as error:
            decision = _undecided(task, f"{type(error).__name__}: {error}")
        with open(writer, "w") as pipe:
            json.dump(decision, pipe)
    finally:
        os._exit(0)


def _output(reader: int, deadline: float) -> Iterator[bytes]:
    while select.select([reader], [], [], max(deadline - time.monotonic(), 0))[0]:
        if not (chunk := os.read(reader, 1 << 16)):
            return
        yield chunk
    raise TimeoutError


def _finish(task: Task, child: tuple[int, int] | None, deadline: float) -> Decision:
    if not child:
        return _undecided(task, "no process could be started for it")
    pid, reader = child
    wait = 0
    try:
        return Decision(*json.loads(b"".join(_output(reader, deadline))))
    except ValueError:
        return _undecided(task, "its probe crashed")
    except TimeoutError:
        wait = os.WNOHANG  # a process that is stuck in a driver can't even be killed
        with contextlib.suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
        return _undecided(task, "its probe ran out of time (IMAGEPATCH_TIMEOUT)")
    finally:
        os.close(reader)
        with contextlib.suppress(OSError):
            os.waitpid(pid, wait)


def _undecided(task: Task, reason: str) -> Decision:
    return Decision(task["do"], f"off: {reason}", problem="node-probe-failed")
