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
CONSTANT = {"module": "ray._private.ray_constants", "name": "DEFAULT_DASHBOARD_PORT", "from": 8265, "to": 8266}
IN_HUB = {"module": "ray._private.worker", "name": "SCRIPT_MODE", "from": 0, "to": 9}  # its imports reach most of Ray
ARGUMENT = {"module": "ray._private.node", "call": "ray._private.services.start_reaper", "name": "fate_share", "to": 5}


def _patching(wheel, scratch, kind, fields):
    patch = {"id": "one", "why": "A benchmark.", "steps": [{kind: fields}]}
    spec = scratch / f"{fields['module']}.yaml"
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
    ours = [_patching(wheel, scratch, "set_argument", ARGUMENT)]
    ours += [_patching(wheel, scratch, "set_value", fields) for fields in (CONSTANT, IN_HUB)]
    argument, constant, in_hub, theirs = compare(*ours, repacking, reset=lambda: _clear(scratch), rounds=3)
    title = f"`wheel` sets an argument in Ray's {_megabytes(wheel)}"
    print_row(title, argument, beside="`wheel unpack` and `wheel pack`", theirs=theirs, limit=0.125)
    print_row("It sets a constant there", constant, beside="the same", theirs=theirs, limit=0.125)
    print_row("It sets one in a module that imports most of Ray", in_hub, beside="the same", theirs=theirs, limit=0.125)


def large_wheel(scratch):
    """Ray's wheel, with one more member of random bytes."""
    large = shutil.copy(download_wheel("ray", RAY, ["3.11"]), scratch)
    with zipfile.ZipFile(large, "a") as archive, archive.open("ray/padding.bin", "w", force_zip64=True) as member:
        block = os.urandom(1 << 20)
        for _ in range(PADDING_MIB):
            member.write(block)
    copying = [["cp", "--reflink=never", large, scratch / "wheels.copy"]]
    patching = _patching(large, scratch, "set_value", CONSTANT)
    ours, theirs = compare(patching, copying, reset=lambda: _clear(scratch), rounds=3)
    print_row(
        f"A constant, with the wheel padded to {_megabytes(large)}",
        ours,
        beside="`cp`",
        theirs=theirs,
        memory_limit=100,
    )
    _clear(scratch)
    os.remove(large)
    os.remove(scratch / "wheels.copy")
