"""The rows for `imagepatch wheel`."""

import json
import os
import shutil
import sys
import zipfile

from measure import TOOL, compare, print_row

from imagepatch.targets.download import download_wheel

RAY = "2.50.0"
PADDING_MIB = 2400


def _patching(wheel, scratch):
    step = {"set_value": {"name": "DEFAULT_DASHBOARD_PORT", "from": 8265, "to": 8266}}
    patch = {"id": "port", "why": "A benchmark.", "module": "ray._private.ray_constants", "steps": [step]}
    spec = scratch / "ray.yaml"
    spec.write_text(json.dumps({"version": 1, "patches": [patch]}))
    return [[TOOL, "wheel", spec, "--from", wheel, "--output", scratch / "wheels"]]


def _megabytes(path):
    return f"{os.path.getsize(path) / 1e6:,.0f} MB"


def _clear(scratch):
    shutil.rmtree(scratch / "wheels", ignore_errors=True)


def ray_wheel(scratch):
    wheel, folder = download_wheel("ray", RAY, ["3.11"]), scratch / "wheels"
    repacking = [
        [sys.executable, "-m", "wheel", "unpack", wheel, "--dest", folder],
        [sys.executable, "-m", "wheel", "pack", folder / f"ray-{RAY}", "--dest-dir", folder],
    ]
    ours, theirs = compare(_patching(wheel, scratch), repacking, reset=lambda: _clear(scratch), rounds=3)
    title = f"`wheel` with one patch, on Ray's {_megabytes(wheel)}"
    print_row(title, ours, beside="`wheel unpack` and `wheel pack`", theirs=theirs, limit=0.125)


def large_wheel(scratch):
    """Ray's wheel, with one more member of random bytes."""
    large = shutil.copy(download_wheel("ray", RAY, ["3.11"]), scratch)
    with zipfile.ZipFile(large, "a") as archive, archive.open("ray/padding.bin", "w", force_zip64=True) as member:
        block = os.urandom(1 << 20)
        for _ in range(PADDING_MIB):
            member.write(block)
    copying = [["dd", f"if={large}", f"of={scratch / 'copy'}", "bs=1M", "conv=fsync"]]
    ours, theirs = compare(_patching(large, scratch), copying, reset=lambda: _clear(scratch), rounds=3)
    print_row(f"The same, padded to {_megabytes(large)}", ours, beside="copying it", theirs=theirs, memory_limit=100)
    _clear(scratch)
    os.remove(large)
    os.remove(scratch / "copy")
