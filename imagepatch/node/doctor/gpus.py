"""The node's GPUs, and whether the image has code for them."""

import re
from collections.abc import Iterator
from functools import partial

from imagepatch.node import cuda
from imagepatch.node.doctor.findings import Finding
from imagepatch.node.doctor.pythons import Package
from imagepatch.node.doctor.system import System
from imagepatch.node.loader.elf import ElfError
from imagepatch.node.loader.gpu_code import GpuCode, parse_gpu_code

# The driver's files give only a GPU's name. The first that fits counts.
_ARCHITECTURES = (
    (r"G?B300", 103),
    (r"G?B[12]00", 100),
    (r"GB10\b", 121),
    (r"RTX 50[5-9]0|RTX PRO .*Blackwell", 120),
    (r"G?H(100|200|800|20)\b", 90),
    (r"L(4|20|40S?)\b|RTX 40[5-9]0|.*\bAda\b", 89),
    (r"A(100|800|30)\b", 80),
    (r"A(10G?|16|2|40)\b|RTX (30[5-9]0|A\d{3,4})", 86),
    (r"T4G?\b|RTX 20[6-8]0|Quadro RTX", 75),
    (r"V100", 70),
    (r"P100", 60),
)
# NVIDIA's other libraries, such as cuFFT, keep their kernels in a form of their own.
_SHOWS_ALL_ITS_CODE = re.compile(r"nvidia-(cublas|cudnn|curand|cusolver|cusparse|nccl)(-cu\d+)?$")
_LEFT_BY_THE_LINKER = GpuCode(52, is_machine_code=True)  # nvcc's default, in a library that has no kernels


def gpu_models(system: System) -> list[str]:
    files = system.tree.glob("/proc/driver/nvidia/gpus/*/information") if system.is_node else []
    found = [re.search(r"^Model:\s*(.*\S)", system.tree.text(path), re.MULTILINE) for path in files]
    return sorted({model[1] for model in found if model})


def check_architecture(system: System) -> Iterator[Finding]:
    for gpu, name in _architectures(system).items():
        for python in system.pythons:
            for package in python.packages:
                yield from check_package(system, package, gpu, name)


def _architectures(system: System) -> dict[int, str]:
    """Each with the name of a GPU that has it."""
    known: dict[int, str] = {}
    models = gpu_models(system)
    for model in models:
        fitting = [number for pattern, number in _ARCHITECTURES if re.search(rf"\b(?:{pattern})", model)]
        known.update(dict.fromkeys(fitting[:1], model))
    if system.has_gpu and not known:
        answer = cuda.ask_smi(system.tree, system.variables, "compute_cap")
        known = {int(major + minor): "GPU" for major, minor in re.findall(r"^(\d+)\.(\d)$", answer, re.MULTILINE)}
    return known


def check_package(system: System, package: Package, gpu: int, name: str) -> Iterator[Finding]:
    """A package may have a library for each architecture, so one that fits is enough."""
    if package.name.startswith("nvidia-") and not _SHOWS_ALL_ITS_CODE.match(package.name):
        return
    main = [path for path in package.libraries if path.endswith("/libtorch_cuda.so")]
    code_by_file = {}
    for path in main or package.libraries:
        code = _gpu_code(system, path, gpu)
        if any(each.runs_on(gpu) for each in code):
            return
        if code - {_LEFT_BY_THE_LINKER}:
            code_by_file[path] = code
    if not code_by_file:
        return
    path = next(iter(code_by_file))
    kinds = sorted({each for code in code_by_file.values() for each in code})
    yield Finding(
        code="gpu-architecture",
        severity="error" if main else "warning",
        file=path,
        message=(
            f"{package} has code for {', '.join(map(str, kinds))}, and none of that runs on the {name}, which is "
            f"sm_{gpu}: its kernels fail with `no kernel image is available`"
        ),
        fix=f"install a build for sm_{gpu}, or build it with TORCH_CUDA_ARCH_LIST={gpu // 10}.{gpu % 10}",
    )


def _gpu_code(system: System, path: str, gpu: int) -> set[GpuCode]:
    try:
        return system.tree.parse(path, partial(parse_gpu_code, gpu=gpu))
    except (ElfError, OSError):
        return set()
