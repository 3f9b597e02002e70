"""From the errors in a log to their likely cause."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from imagepatch.node.doctor.findings import Diagnosis, Finding
from imagepatch.source.text import brief


class _Symptom(NamedTuple):
    code: str
    pattern: str
    cause: str
    fix: str
    severity: str = "error"


def _cuda_error(number: int, *texts: str) -> str:
    """A pattern for a CUDA error, by its number or by any of its texts."""
    by_number = rf"(?:cuda|cuInit).{{0,60}}(?:error|failure|code|returned|result)\W{{0,3}}{number}\b"
    return "|".join([by_number, *texts])


_SYMPTOMS = (
    _Symptom(
        code="old-libfabric",
        pattern=r"FABRIC_\d+\.\d+.{0,3} not found",
        cause="The image's old libfabric wins over the host's.",
        fix="use the `efa` pack",
    ),
    _Symptom(
        code="split-verbs",
        pattern=r"IBVERBS_PRIVATE_\d+.{0,3} not found",
        cause="libibverbs and its providers are from different releases; the host has probably mounted its own "
        "over the image's.",
        fix="use the `verbs` pack; if the job doesn't need the importer, a `lazy_import` step, as in the `miles` "
        "and `verl` packs",
    ),
    _Symptom(
        code="verbs-conflict",
        pattern=r"\b(EFA|MLX5|IBVERBS)_\d+\.\d+.{0,3} not found",
        cause="An older verbs library wins over the one that the host's stack needs.",
        fix="use the `efa` pack, and take any always-on copy of the verbs libraries off the path",
    ),
    _Symptom(
        code="nccl-plugin-failed",
        pattern=r"Failed to initialize any NET plugin|NET/OFI .{0,80}(?:initialization failed|Failed to initialize)",
        cause="NCCL's OFI plugin can't start, usually because it got an old libfabric.",
        fix="use the `efa` pack; `imagepatch doctor` on the node names the library",
    ),
    _Symptom(
        code="ofi-plugin-not-found",
        pattern=r"NET/Plugin.{0,40}(?:Could not find|No plugin found|Plugin load returned)",
        cause="NCCL found no network plugin. On EFA it then uses a much slower transport; elsewhere this is harmless.",
        fix="on EFA, use the `efa` pack",
        severity="warning",
    ),
    _Symptom(
        code="failed-dlopen",
        pattern=r"Inconsistency detected by ld\.so.{0,80}tls|_dl_allocate_tls_init",
        cause="glibc aborted while it set up a thread, which can follow a failed import that was caught.",
        fix="don't attempt the import: use a `lazy_import` step, as in the `miles` and `verl` packs",
    ),
    _Symptom(
        code="ray-after-shutdown",
        pattern=r"Check failed: !?core_worker_process",
        cause="Ray was called after it had shut down, usually from a __del__.",
        fix="use the `nemo-rl` pack, or guard the call with ray.is_initialized()",
    ),
    _Symptom(
        code="server-deadline",
        pattern=r"not ready after 30(?:\.0)? ?s",
        cause="A server got only 30 s to bind.",
        fix="use the `miles` pack, or a `set_argument` step",
    ),
    _Symptom(
        code="fabric-manager",
        pattern=_cuda_error(802, "system not yet initiali[sz]ed", "SYSTEM_NOT_READY", "cudaErrorSystemNotReady"),
        cause="Error 802 usually means that the host's Fabric Manager is missing, or doesn't match its driver. It "
        "is often blamed on cuda-compat.",
        fix="no image patch can fix this: start nvidia-fabricmanager of the driver's version on the host, or use "
        "a newer host image",
    ),
    _Symptom(
        code="compat-shadows-driver",
        pattern=_cuda_error(803, "unsupported display driver / cuda driver combination", "SYSTEM_?DRIVER_?MISMATCH"),
        cause="libcuda doesn't match the kernel's driver (803); usually an older cuda-compat wins over the "
        "host's library.",
        fix="use the `cuda-compat` pack",
    ),
    _Symptom(
        code="compat-unsupported",
        pattern=_cuda_error(804, "forward compatibility was attempted on non supported HW", "COMPAT_?NOT_?SUPPORTED"),
        cause="cuda-compat is in use on a GPU that doesn't allow it (804).",
        fix="use the `cuda-compat` pack, which tries it first",
    ),
    _Symptom(
        code="driver-too-old",
        pattern=_cuda_error(
            35, "driver version is insufficient", "driver on your system is too old", "InsufficientDriver"
        ),
        cause="The host's driver is too old for the image's CUDA (35).",
        fix="upgrade the driver, or install cuda-compat and use the `cuda-compat` pack",
    ),
    _Symptom(
        code="stub-shadows-driver",
        pattern=_cuda_error(34, "driver is a stub library", "STUB_?LIBRARY"),
        cause="The toolkit's stub wins over the real driver (34).",
        fix="take the stubs folder off the path, with a `loader_path` step",
    ),
    _Symptom(
        code="broken-driver-file",
        pattern=r"lib(?:cuda|nvidia-ml)\.so[.\d]*: file too short",
        cause="An empty driver file is in the image.",
        fix="remove it; `imagepatch doctor --image` finds it",
    ),
    _Symptom(
        code="ucx-bridge",
        pattern=r"connect\(.{0,80}\b172\.1[7-9]\.0\.1\b.{0,40}(?:refused|No route|timed out)",
        cause="UCX picked a Docker bridge, whose address is the same on every node.",
        fix="use the `ucx-devices` pack",
    ),
    _Symptom(
        code="ucx-deny-list",
        pattern=r"network devices? '\^",
        cause="Before 1.21, UCX reads a leading ^ as part of a device's name.",
        fix="unset UCX_NET_DEVICES, and use the `ucx-devices` pack",
    ),
    _Symptom(
        code="dmabuf-524",
        pattern=r"ibv_reg_dmabuf_mr.{0,300}524",
        cause="GPU memory can't be registered; on GB200, the GPU's sibling NICs are probably down.",
        fix="no image patch can fix this: bring those NICs up. The `ucx-direct-nic` pack is a partial workaround",
    ),
)
# Two sieves, since few lines of a long log matter. Each symptom must contain one of the hints, the faster sieve.
_ANY_SYMPTOM = re.compile("|".join(f"(?:{symptom.pattern})" for symptom in _SYMPTOMS), re.IGNORECASE)
_HINTS = re.compile(
    "found|nccl|net/|tls|check failed|ready|cuda|cuinit|driver|system|compat|stub|short|connect|device|dmabuf"
)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_CONTEXT_BEFORE = 80  # characters of a line that are quoted ahead of the match
_LONGEST_QUOTE = 200


@dataclass
class _Sighting:
    first_line: int
    quote: str
    repeats: int = 0


def explain(lines: Iterable[str], name: str) -> Diagnosis:
    """One finding for each cause, with its first line, however many ranks repeat it."""
    sightings: dict[_Symptom, _Sighting] = {}
    for number, written in enumerate(lines, 1):
        line = _COLOUR.sub("", written)
        if not _HINTS.search(line.lower()) or not _ANY_SYMPTOM.search(line):
            continue
        for symptom in _SYMPTOMS:
            match = re.search(symptom.pattern, line, re.IGNORECASE)
            if not match:
                continue
            if symptom in sightings:
                sightings[symptom].repeats += 1
            else:
                start = max(match.start() - _CONTEXT_BEFORE, 0)
                sightings[symptom] = _Sighting(first_line=number, quote=line[start:])
    return Diagnosis([_finding(symptom, sighting, name) for symptom, sighting in sightings.items()])


def _finding(symptom: _Symptom, sighting: _Sighting, log_name: str) -> Finding:
    where = f"Line {sighting.first_line}"
    if sighting.repeats:
        where += f" and {sighting.repeats} more"
    return Finding(
        code=symptom.code,
        severity=symptom.severity,
        file=log_name,
        message=f"{symptom.cause} {where}: {brief(sighting.quote, _LONGEST_QUOTE)}",
        fix=symptom.fix,
    )
