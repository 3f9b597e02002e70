"""Whether this node should use the image's cuda-compat library in place of the host's driver library."""

from collections.abc import Callable, Mapping

from imagepatch.core.trees.folder import Folder
from imagepatch.core.trees.tree import Tree
from imagepatch.node import cuda
from imagepatch.node.compat_routes import has_toolkit_chosen, is_compat_folder, is_ngc_route
from imagepatch.node.cuda import Compat, Version, shown
from imagepatch.node.loader.path import VARIABLE, entries
from imagepatch.node.tasks import Decision

_TASK = "cuda-compat"
Probe = Callable[[str, Mapping[str, str]], int | None]  # see cuda.cu_init


def decide_compat(tree: Tree, variables: Mapping[str, str], mode: str, probe: Probe | None = None) -> Decision:
    """Compat folders that were put on the path come off it. Those of NGC's own test stay, unless they can't work."""
    if probe is None and isinstance(tree, Folder) and tree.live:
        probe = cuda.cu_init
    on_path = [folder for folder in entries(variables.get(VARIABLE)) if is_compat_folder(folder)]
    kept = []
    if mode != "never":
        kept = [folder for folder in on_path if is_ngc_route(tree, folder) and _may_work(tree, variables, folder)]
    in_use = [folder for folder in kept if cuda.compat_in(tree, folder)]
    if in_use and mode == "auto":
        decision = Decision(_TASK, f"left to the image's own test, which has switched on {in_use[0]}")
    else:
        decision = _decide(tree, variables, mode, probe)
    return decision._replace(dropped=[folder for folder in on_path if folder not in kept])


def _may_work(tree: Tree, variables: Mapping[str, str], folder: str) -> bool:
    """A link or an entry may be left from another node."""
    compat = cuda.compat_in(tree, folder)
    if not compat:
        return True
    host = cuda.host_driver(tree, variables)
    return not host or compat.version == host or not compat_obstacle(tree, host, compat)


def _decide(tree: Tree, variables: Mapping[str, str], mode: str, probe: Probe | None) -> Decision:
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
    if not compat:
        return _stay_off(host, needed, "the image has no compat library")
    obstacle = compat_obstacle(tree, host, compat)
    if probe and not obstacle:
        obstacle = _refusal(compat, variables, probe)
    if obstacle:
        return _stay_off(host, needed, obstacle)
    says = f"on: compat {shown(compat.version)} is newer than the host's {shown(host)}"
    return Decision(_TASK, says, compat.folder)


def _stay_off(host: Version, needed: Version | None, obstacle: str) -> Decision:
    """Compat can't be used. That is a problem only if the host's own driver is too old."""
    if not needed or host >= cuda.minimum_driver(needed):
        return Decision(_TASK, f"off: {obstacle}")
    says = (
        f"off, and CUDA {shown(needed)} can't work: it needs driver {shown(cuda.minimum_driver(needed))}, "
        f"the host has {shown(host)}, and {obstacle}"
    )
    return Decision(_TASK, says, problem="driver-too-old")


def _someone_elses_job(tree: Tree) -> str | None:
    if tree.exists("/dev/dxg") or tree.exists("/usr/lib/wsl/lib"):
        return "this is WSL, where compat doesn't work"
    if tree.exists("/etc/nv_tegra_release") or tree.exists("/sys/module/nvgpu"):
        return "on Jetson, the container toolkit decides"
    if has_toolkit_chosen(tree):
        return "the container toolkit has decided already"
    return None


def compat_obstacle(tree: Tree, host: Version, compat: Compat) -> str | None:
    """Why this compat library can't serve on that driver, as far as files can tell."""
    name = f"compat {shown(compat.version)}"
    if compat.version <= host:
        return f"{name} is not newer than the host's {shown(host)}"
    host_branch = host[0]
    branches = cuda.supported_branches(tree, compat)
    # A library that lists no branches is taken to serve every older one.
    is_supported = host_branch < compat.version[0] if branches is None else host_branch in branches
    if not is_supported:
        return f"{name} doesn't support driver branch {host_branch}"
    return None


def _refusal(compat: Compat, variables: Mapping[str, str], probe: Probe) -> str | None:
    """Only the driver knows whether this GPU is eligible."""
    inherited = variables.get(VARIABLE)
    trial = {**variables, VARIABLE: f"{compat.folder}:{inherited}" if inherited else compat.folder}
    # Hiding the GPUs from one rank must not change the choice for the whole node.
    trial.pop("CUDA_VISIBLE_DEVICES", None)
    code = probe(f"{compat.folder}/{cuda.LIBCUDA}", trial)
    if code == 0:
        return None
    outcome = "gave no answer" if code is None else f"returned {code}"
    return f"cuInit with compat {shown(compat.version)} {outcome}"
