"""An allow-list of devices for UCX. It must be one: before 1.21, a `^docker0` deny-list is fatal."""

from collections.abc import Mapping, Sequence

from imagepatch.core.trees.folder import Folder
from imagepatch.core.trees.tree import Tree
from imagepatch.node.loader.path import matches
from imagepatch.node.tasks import UCX_DEVICES, Decision

_TASK = "net-devices"
_NET = "/sys/class/net"
_SIOCGIFADDR = 0x8915  # the ioctl that gets an interface's IPv4 address
_IFREQ_SIZE = 40  # of its argument, which starts with the interface's name
_LINK_LOCAL = "fe80"


def decide_devices(tree: Tree, variables: Mapping[str, str], exclude: Sequence[str]) -> Decision:
    if UCX_DEVICES in variables:
        return Decision(_TASK, f"{UCX_DEVICES}={variables[UCX_DEVICES]} (yours)")
    allowed = []
    excluded = []
    for device in _rdma_ports(tree) + interfaces(tree):
        without_port = device.partition(":")[0]
        if matches(device, exclude) or matches(without_port, exclude):
            excluded.append(device)
        else:
            allowed.append(device)
    if not excluded:
        return Decision(_TASK, f"{UCX_DEVICES} not set: no excluded device is up")
    value = ",".join(allowed) or "lo"
    return Decision(_TASK, f"{UCX_DEVICES}={value}, without {', '.join(excluded)}", variables={UCX_DEVICES: value})


def _rdma_ports(tree: Tree) -> list[str]:
    """The active ones, as UCX names them: mlx5_0:1."""
    ports = []
    for path in tree.glob("/sys/class/infiniband/*/ports/*"):
        if "ACTIVE" in tree.text(f"{path}/state"):
            device, _, port = path.removeprefix("/sys/class/infiniband/").split("/")
            ports.append(f"{device}:{port}")
    return ports


def interfaces(tree: Tree) -> list[str]:
    """Those that UCX's TCP transport would consider: up, not part of a bond or bridge, and with an address."""
    can_ask_kernel = isinstance(tree, Folder) and tree.live
    usable = []
    for name in sorted(tree.names(_NET)):
        if name == "lo" or tree.exists(f"{_NET}/{name}/master") or not _is_up(tree, name):
            continue
        if not can_ask_kernel or _has_ipv4_address(name) or _has_ipv6_address(tree, name):
            usable.append(name)
    return usable


def is_bridge(tree: Tree, name: str) -> bool:
    return tree.is_dir(f"{_NET}/{name}/bridge")


def _is_up(tree: Tree, name: str) -> bool:
    """`operstate` can lag a second behind `carrier`, and a container's link is new when we look."""
    if tree.text(f"{_NET}/{name}/carrier").strip() == "1":
        return True
    return tree.text(f"{_NET}/{name}/operstate").strip() in ("up", "unknown")


def _has_ipv4_address(name: str) -> bool:
    import _socket  # `socket` takes several times as long to import
    import fcntl

    probe = _socket.socket(_socket.AF_INET, _socket.SOCK_DGRAM)
    try:
        fcntl.ioctl(probe.fileno(), _SIOCGIFADDR, name.encode().ljust(_IFREQ_SIZE, b"\0"))
    except OSError:
        return False
    finally:
        probe.close()
    return True


def _has_ipv6_address(tree: Tree, name: str) -> bool:
    """Each line of the kernel's table starts with an address, and ends with its interface."""
    lines = tree.text("/proc/net/if_inet6").splitlines()
    return any(line.endswith(f" {name}") and not line.startswith(_LINK_LOCAL) for line in lines)
