"""Verbs, NCCL's network plugin, and UCX."""

import posixpath
from collections.abc import Iterator

from imagepatch.node.doctor import packs
from imagepatch.node.doctor.findings import Finding
from imagepatch.node.doctor.system import System
from imagepatch.node.nccl_plugin import can_nccl_use, names_that_nccl_tries, rdma_drivers
from imagepatch.node.net_devices import interfaces, is_bridge
from imagepatch.node.tasks import NCCL_PLUGIN, UCX_DEVICES
from imagepatch.node.verbs import LIBRARIES

_PROVIDERS_FOLDER = "/etc/libibverbs.d"
_CONTAINER_BRIDGES = ("docker", "br-", "virbr", "cni", "podman")  # how their names start


def check_verbs_set(system: System) -> Iterator[Finding]:
    """libibverbs and its providers share a private interface, whose version changes with the release."""
    core_name, *provider_names = LIBRARIES
    core = system.winner(core_name)
    if not core or not core.elf:
        return
    offered = sorted(version for version in core.elf.versions if "PRIVATE" in version)
    for name in provider_names:
        provider = system.winner(name)
        if not provider or not provider.elf:
            continue
        for library, version in provider.elf.version_needs:
            if library == core_name and "PRIVATE" in version and version not in offered:
                yield Finding(
                    code="split-verbs",
                    severity="error" if "mlx5" in provider.path else "warning",
                    file=provider.path,
                    message=(
                        f"it is from another rdma-core than {core.path}: "
                        f"it needs {version}, and that offers {', '.join(offered) or 'none'}"
                    ),
                    fix=packs.for_verbs(system),
                )
                return
    if system.tree.is_dir(_PROVIDERS_FOLDER) and not system.tree.names(_PROVIDERS_FOLDER):
        yield Finding(
            code="no-verbs-providers",
            severity="warning",
            file=_PROVIDERS_FOLDER,
            message="it is empty, so libibverbs loads no provider and finds no device",
            fix="install ibverbs-providers",
        )


def check_ofi_plugin(system: System) -> Iterator[Finding]:
    plugins = list(system.ofi_plugins)
    if on_path := system.winner("libnccl-net-ofi.so"):
        plugins.append(on_path.path)
    setting = system.variables.get(NCCL_PLUGIN, "")
    if not plugins or can_nccl_use(system.search, setting):
        return
    is_on_path = bool(system.winner(posixpath.basename(plugins[0])))
    if not _is_plugin_wanted(system, is_on_path):
        return
    if is_on_path:
        reason = f"it looks for {names_that_nccl_tries(setting)[-1]}"
    else:
        reason = "its folder is not on the loader path"
    yield Finding(
        code="ofi-plugin-not-found",
        severity="warning",
        file=plugins[0],
        message=f"NCCL won't find it: {reason}. NCCL then falls back to a slower transport, and says so only at INFO",
        fix=packs.for_efa_plugin(system, is_on_path=is_on_path),
    )


def _is_plugin_wanted(system: System, is_on_path: bool) -> bool:
    """Not on another kind of network, and not where the `efa` pack will name it as soon as it is of use."""
    if not system.is_node:
        return not (is_on_path and system.has_task("nccl-plugin"))
    drivers = rdma_drivers(system.tree).values()
    if "efa" in drivers:
        return True
    return not drivers and not system.has_task("nccl-plugin")


def check_ucx(system: System) -> Iterator[Finding]:
    library = _ucx_library(system)
    chosen = system.variables.get(UCX_DEVICES, "all")
    if chosen.startswith("^"):
        yield Finding(
            code="ucx-deny-list",
            severity="warning",
            file=None,
            message=f"{UCX_DEVICES}={chosen} is fatal before UCX 1.21",
            fix=packs.for_ucx(system),
        )
        return
    if not library or not system.is_node:
        return
    bridges = _container_bridges(system)
    if chosen != "all":
        bridges = [name for name in bridges if name in chosen.split(",")]
    if bridges:
        yield Finding(
            code="ucx-bridge",
            severity="warning",
            file=library,
            message=f"UCX before 1.16 may pick {', '.join(bridges)} between nodes, where each has the same address",
            fix=packs.for_ucx(system),
        )


def _ucx_library(system: System) -> str | None:
    """The system's, or else one that a wheel brings."""
    if winner := system.winner("libucp.so.0"):
        return winner.path
    for path in system.wheel_libraries:
        if posixpath.basename(path).startswith("libucp"):
            return path
    return None


def _container_bridges(system: System) -> list[str]:
    tree = system.tree
    return [name for name in interfaces(tree) if name.startswith(_CONTAINER_BRIDGES) and is_bridge(tree, name)]
