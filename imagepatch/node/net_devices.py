"""An allow-list of devices for UCX. It must be one: before 1.21, a `^docker0` deny-list is fatal."""

import posixpath
from collections.abc import Mapping, Sequence

from imagepatch.fs.folder import Folder
from imagepatch.fs.tree import Tree
from imagepatch.loader.path import matches
from imagepatch.node.tasks import Decision

DEVICES = "UCX_NET_DEVICES"
_NET = "/sys/class/net"


def interfaces(tree: Tree) -> list[str]:
    """Those that UCX's TCP transport would consider: up, not part of a bond or bridge, and with an address."""
    names = sorted(name for name in tree.names(_NET) if name != "lo" and not tree.exists(f"{_NET}/{name}/master"))
    up = [name for name in names if _is_up(tree, name)]
    return [name for name in up if _has_address(tree, name)] if isinstance(tree, Folder) and tree.live else up


def _is_up(tree: Tree, name: str) -> bool:
    """`operstate` can lag a second behind `carrier`, and a container's link is new when we look."""
    return tree.text(f"{_NET}/{name}/carrier").strip() == "1" or tree.text(f"{_NET}/{name}/operstate").strip() in (
        "up",
        "unknown",
    )


def is_bridge(tree: Tree, name: str) -> bool:
    return tree.is_dir(f"{_NET}/{name}/bridge")


def _has_address(tree: Tree, name: str) -> bool:
    import _socket  # `socket` takes several times as long to import
    import fcntl

    get_address = 0x8915
    probe = _socket.socket(_socket.AF_INET, _socket.SOCK_DGRAM)
    try:
        fcntl.ioctl(probe.fileno(), get_address, name.encode().ljust(40, b"\0"))
    except OSError:
        rows = (line.split() for line in tree.text("/proc/net/if_inet6").splitlines())
        return any(row[-1] == name and not row[0].startswith("fe80") for row in rows if row)
    finally:
        probe.close()
    return True


def _rdma_ports(tree: Tree) -> list[str]:
    active = (path for path in tree.glob("/sys/class/infiniband/*/ports/*") if "ACTIVE" in tree.text(f"{path}/state"))
    return [f"{path.split('/')[4]}:{posixpath.basename(path)}" for path in active]


def decide_devices(tree: Tree, variables: Mapping[str, str], exclude: Sequence[str]) -> Decision:
    if DEVICES in variables:
        return Decision("net-devices", f"{DEVICES}={variables[DEVICES]} (yours)")
    devices = _rdma_ports(tree) + interfaces(tree)
    excluded = [name for name in devices if matches(name, exclude) or matches(name.partition(":")[0], exclude)]
    if not excluded:
        return Decision("net-devices", f"{DEVICES} not set: no excluded device is up")
    allowed = ",".join(name for name in devices if name not in excluded) or "lo"
    return Decision("net-devices", f"{DEVICES}={allowed}, without {', '.join(excluded)}", None, {DEVICES: allowed})
