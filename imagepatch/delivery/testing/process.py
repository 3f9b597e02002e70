"""Runs one test, which may hang, abort, print without end, or leave children behind."""

import contextlib
import glob
import os
import select
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

_KEPT_BYTES = 8000
_POLL_SECONDS = 0.05
_MARK = "IMAGEPATCH_TEST_RUN"


class Run(NamedTuple):
    failure: str  # such as "exited with 1"; empty if it has passed
    output: str


def run_test(command: Sequence[str], variables: Mapping[str, str], seconds: int, user: tuple[int, int] | None) -> Run:
    """`user` is whom root runs it as."""
    with tempfile.TemporaryDirectory(prefix="imagepatch-", ignore_cleanup_errors=True) as folder:
        if user:
            os.chown(folder, *user)
        try:
            process = subprocess.Popen(
                command,
                cwd=folder,
                env={**variables, "TMPDIR": folder, "PWD": folder, _MARK: folder},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
                user=user[0] if user else None,
                group=user[1] if user else None,
                extra_groups=[] if user else None,
            )
        except OSError as error:
            return Run(f"can't start {command[0]}: {error.strerror}", "")
        with process:
            try:
                output = _last_output(process, deadline=time.monotonic() + seconds)
                code = process.poll()
            finally:
                _end_all(process.pid, mark=f"{_MARK}={folder}")
    return Run(_failure(code, seconds), output.decode(errors="replace").strip())


def _last_output(process: "subprocess.Popen[bytes]", deadline: float) -> bytes:
    """Until the process itself ends. Its children may keep the pipe open, and go on writing."""
    assert process.stdout
    pipe, kept = process.stdout.fileno(), b""
    has_ended = False
    while not has_ended and time.monotonic() < deadline:
        has_ended = process.poll() is not None
        if select.select([pipe], [], [], 0 if has_ended else _POLL_SECONDS)[0]:
            chunk = os.read(pipe, 1 << 20)
            kept = (kept + chunk)[-_KEPT_BYTES:]
            if not chunk:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
    return kept


def _end_all(group: int, mark: str) -> None:
    """A daemon has left the group, as Ray's do, but still has our variable."""
    with contextlib.suppress(OSError):
        os.killpg(group, signal.SIGKILL)
    for path in glob.glob("/proc/[0-9]*/environ"):
        with contextlib.suppress(OSError):
            if os.fsencode(mark) in Path(path).read_bytes().split(b"\0"):
                os.kill(int(path.split("/")[2]), signal.SIGKILL)


def _failure(code: int | None, seconds: int) -> str:
    if code is None:
        return f"timed out after {seconds} s"
    if code < 0:
        return f"was ended by signal {-code} ({signal.strsignal(-code)})"
    return f"exited with {code}" if code else ""
