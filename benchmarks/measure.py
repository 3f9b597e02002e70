"""Times commands from outside, as a user feels them."""

import os
import statistics
import subprocess
import time

ROUNDS = 11
# Bytecode is cached, as on a user's machine.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}


def once(commands, **options):
    """Seconds for the commands one after another, and the largest memory peak in MB."""
    start, peak = time.perf_counter(), 0
    for command in commands:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "env": ENVIRONMENT}
        process = subprocess.Popen([*map(str, command)], **quiet, cwd=options.get("cwd"))
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in options.get("codes", (0,)):
            raise SystemExit(f"exit {process.returncode}: {command}")
        peak = max(peak, usage.ru_maxrss / 1024)
    return time.perf_counter() - start, peak


def compare(*rivals, reset=lambda: None, rounds=ROUNDS, **options):
    """The median seconds and peak memory of each. They take turns, so that a busy moment hits all alike."""
    samples = [[] for _ in rivals]
    for _ in range(rounds + 1):
        for commands, taken in zip(rivals, samples, strict=True):
            reset()
            taken.append(once(commands, **options))
    return [(statistics.median(s for s, _ in taken[1:]), max(mb for _, mb in taken)) for taken in samples]


def row(work, ours, beside, theirs, limit=None):
    ratio = ours[0] / theirs[0]
    target = "" if limit is None else f"at most {limit}" + ("" if ratio <= limit and ours[1] < 200 else ": **missed**")
    print(
        f"| {work} | {ours[0] * 1000:,.0f} ms, {ours[1]:.0f} MB | {beside} | {theirs[0] * 1000:,.0f} ms | "
        f"{ratio:.2f} | {target} |",
        flush=True,
    )
