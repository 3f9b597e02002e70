"""From the errors in a log to their likely cause."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from imagepatch.node.doctor.findings import Diagnosis, Finding
from imagepatch.source.text import brief


class _Symptom(NamedTuple):
    code: str
    pattern: str
    cause: str
    fix: str


def _cuda_error(number: int, *texts: str) -> str:
    return "|".join([rf"(?:cuda|cuInit).{{0,60}}(?:error|failure|code|returned|result)\W{{0,3}}{number}\b", *texts])


_SYMPTOMS = (
    _Symptom(
        "old-libfabric",
        r"FABRIC_\d+\.\d+.{0,3} not found",
        "The image's old libfabric wins over the host's.",
        "use the `efa` pack",
    ),
    _Symptom(
        "split-verbs",
        r"IBVERBS_PRIVATE_\d+.{0,3} not found",
        "libibverbs and its providers are from different releases; the host has probably mounted its own "
        "over the image's.",
        "use the `verbs` pack; if the job doesn't need the importer, a `lazy_import` step, as in the `miles` "
        "and `verl` packs",
    ),
    _Symptom(
        "verbs-conflict",
        r"\b(EFA|MLX5|IBVERBS)_\d+\.\d+.{0,3} not found",
        "An older verbs library wins over the one that the host's stack needs.",
        "use the `efa` pack, and take any always-on copy of the verbs libraries off the path",
    ),
    _Symptom(
        "nccl-plugin-failed",
        r"Failed to initialize any NET plugin|NET/OFI .{0,80}(?:initialization failed|Failed to initialize)",
        "NCCL's OFI plugin can't start, usually because it got an old libfabric.",
        "use the `efa` pack; `imagepatch doctor` on the node names the library",
    ),
    _Symptom(
        "ofi-plugin-not-found",
        r"NET/Plugin.{0,40}(?:Could not find|No plugin found|Plugin load returned)",
        "NCCL found no network plugin. On EFA it then uses a much slower transport; elsewhere this is harmless.",
        "on EFA, use the `efa` pack",
    ),
    _Symptom(
        "failed-dlopen",
        r"Inconsistency detected by ld\.so.{0,80}tls|_dl_allocate_tls_init",
        "glibc aborted while it set up a thread, which can follow a failed import that was caught.",
        "don't attempt the import: use a `lazy_import` step, as in the `miles` and `verl` packs",
    ),
    _Symptom(
        "ray-after-shutdown",
        r"Check failed: !?core_worker_process",
        "Ray was called after it had shut down, usually from a __del__.",
        "use the `nemo-rl` pack, or guard the call with ray.is_initialized()",
    ),
    _Symptom(
        "server-deadline",
        r"not ready after 30(?:\.0)? ?s",
        "A server got only 30 s to bind.",
        "use the `miles` pack, or a `set_argument` step",
    ),
    _Symptom(
        "fabric-manager",
        _cuda_error(802, "system not yet initiali[sz]ed", "SYSTEM_NOT_READY", "cudaErrorSystemNotReady"),
        "Error 802 usually means that the host's Fabric Manager is missing, or doesn't match its driver. It "
        "is often blamed on cuda-compat.",
        "no image patch can fix this: start nvidia-fabricmanager of the driver's version on the host, or use "
        "a newer host image",
    ),
    _Symptom(
        "compat-shadows-driver",
        _cuda_error(803, "unsupported display driver / cuda driver combination", "SYSTEM_?DRIVER_?MISMATCH"),
        "libcuda doesn't match the kernel's driver (803); usually an older cuda-compat wins over the host's library.",
        "use the `cuda-compat` pack",
    ),
    _Symptom(
        "compat-unsupported",
        _cuda_error(804, "forward compatibility was attempted on non supported HW", "COMPAT_?NOT_?SUPPORTED"),
        "cuda-compat is in use on a GPU that doesn't allow it (804).",
        "use the `cuda-compat` pack, which tries it first",
    ),
    _Symptom(
        "driver-too-old",
        _cuda_error(35, "driver version is insufficient", "driver on your system is too old", "InsufficientDriver"),
        "The host's driver is too old for the image's CUDA (35).",
        "upgrade the driver, or install cuda-compat and use the `cuda-compat` pack",
    ),
    _Symptom(
        "stub-shadows-driver",
        _cuda_error(34, "driver is a stub library", "STUB_?LIBRARY"),
        "The toolkit's stub wins over the real driver (34).",
        "take the stubs folder off the path, with a `loader_path` step",
    ),
    _Symptom(
        "broken-driver-file",
        r"lib(?:cuda|nvidia-ml)\.so[.\d]*: file too short",
        "An empty driver file is in the image.",
        "remove it; `imagepatch doctor --image` finds it",
    ),
    _Symptom(
        "ucx-bridge",
        r"connect\(.{0,80}\b172\.1[7-9]\.0\.1\b.{0,40}(?:refused|No route|timed out)",
        "UCX picked a Docker bridge, whose address is the same on every node.",
        "use the `ucx-devices` pack",
    ),
    _Symptom(
        "ucx-deny-list",
        r"network devices? '\^",
        "Before 1.21, UCX reads a leading ^ as part of a device's name.",
        "unset UCX_NET_DEVICES, and use the `ucx-devices` pack",
    ),
    _Symptom(
        "dmabuf-524",
        r"ibv_reg_dmabuf_mr.{0,300}524",
        "GPU memory can't be registered; on GB200, the GPU's sibling NICs are probably down.",
        "no image patch can fix this: bring those NICs up. The `ucx-direct-nic` pack is a partial workaround",
    ),
)
_ANY = re.compile("|".join(f"(?:{symptom.pattern})" for symptom in _SYMPTOMS), re.IGNORECASE)
_HINTS = re.compile(
    "found|nccl|net/|tls|check failed|ready|cuda|cuinit|driver|system|compat|stub|short|connect|device|dmabuf"
)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def explain(lines: Iterable[str], name: str) -> Diagnosis:
    """One finding for each cause, with its first line, however many ranks repeat it."""
    seen: dict[_Symptom, tuple[int, str, int]] = {}
    for number, written in enumerate(lines, 1):
        line = _COLOUR.sub("", written)
        if _HINTS.search(line.lower()) and _ANY.search(line):
            for symptom in _SYMPTOMS:
                if match := re.search(symptom.pattern, line, re.IGNORECASE):
                    first, text, count = seen.get(symptom, (number, line[max(match.start() - 80, 0) :], 0))
                    seen[symptom] = first, text, count + 1
    findings = []
    for symptom, (number, text, count) in seen.items():
        message = f"{symptom.cause} Line {number}" + f" and {count - 1} more" * (count > 1) + f": {brief(text, 200)}"
        severity = "warning" if symptom.code == "ofi-plugin-not-found" else "error"
        findings.append(Finding(symptom.code, severity, name, message, symptom.fix))
    return Diagnosis(findings)
