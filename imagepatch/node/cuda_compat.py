"""Whether this node should use the image's cuda-compat library in place of the host's driver library."""

from collections.abc import Callable, Mapping

from imagepatch.fs.folder import Folder
from imagepatch.fs.tree import Tree
from imagepatch.loader.path import VARIABLE
from imagepatch.node import cuda, layout
from imagepatch.node.cuda import Compat, Version, shown
from imagepatch.node.tasks import Decision

_TASK = "cuda-compat"
Probe = Callable[[str, Mapping[str, str]], int | None]


def decide_compat(tree: Tree, variables: Mapping[str, str], mode: str, probe: Probe | None = None) -> Decision:
    compat = cuda.find_compat(tree)
    if mode == "never":
        return Decision(_TASK, "off: the mode is `never`")
    if mode == "always" and compat:
        return Decision(_TASK, f"on: the mode is `always` (compat {shown(compat.version)})", compat.folder)
    if reason := _someone_elses_job(tree):
        return Decision(_TASK, f"off: {reason}")
    host = cuda.host_driver(tree, variables)
    if not host:
        return Decision(_TASK, "off: this node shows no NVIDIA driver")
    needed = cuda.image_cuda(tree, variables)
    if needed and cuda.covers(host, needed):
        return Decision(_TASK, f"off: the host's driver {shown(host)} covers CUDA {shown(needed)}")
    if probe is None and isinstance(tree, Folder) and tree.live:
        probe = cuda.cu_init
    obstacle = compat_obstacle(tree, host, compat) if compat else "the image has no compat library"
    if compat and probe and not obstacle:
        obstacle = _refusal(compat, variables, probe)
    if compat and not obstacle:
        return Decision(
            _TASK, f"on: compat {shown(compat.version)} is newer than the host's {shown(host)}", compat.folder
        )
    if needed and host < (minimum := cuda.MINIMUM_DRIVERS.get(needed[0], ())):
        says = (
            f"off, and CUDA {shown(needed)} can't work: it needs driver {shown(minimum)}, the host has "
            f"{shown(host)}, and {obstacle}"
        )
        return Decision(_TASK, says, problem="driver-too-old")
    return Decision(_TASK, f"off: {obstacle}")


def _someone_elses_job(tree: Tree) -> str | None:
    if tree.exists("/dev/dxg") or tree.exists("/usr/lib/wsl/lib"):
        return "this is WSL, where compat doesn't work"
    if tree.exists("/etc/nv_tegra_release") or tree.exists("/sys/module/nvgpu"):
        return "on Jetson, the container toolkit decides"
    if tree.glob(layout.TOOLKIT_CHOICE):
        return "the container toolkit has decided already"
    return None


def compat_obstacle(tree: Tree, host: Version, compat: Compat) -> str | None:
    name = f"compat {shown(compat.version)}"
    if compat.version <= host:
        return f"{name} is not newer than the host's {shown(host)}"
    branches = cuda.supported_branches(tree, compat)
    if (compat.version[0] <= host[0]) if branches is None else (host[0] not in branches):
        return f"{name} doesn't support driver branch {host[0]}"
    return None


def _refusal(compat: Compat, variables: Mapping[str, str], probe: Probe) -> str | None:
    """Only the driver knows whether this GPU is eligible."""
    path = ":".join(filter(None, [compat.folder, variables.get(VARIABLE)]))
    # Hiding the GPUs from one rank must not change the choice for the whole node.
    visible = {name: value for name, value in variables.items() if name != "CUDA_VISIBLE_DEVICES"}
    code = probe(f"{compat.folder}/{cuda.LIBCUDA}", {**visible, VARIABLE: path})
    outcome = "gave no answer" if code is None else f"returned {code}"
    return None if code == 0 else f"cuInit with compat {shown(compat.version)} {outcome}"
