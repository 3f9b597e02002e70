"""Verbs, NCCL's network plugin, and UCX."""

import posixpath
from collections.abc import Iterator

from imagepatch.node.doctor.findings import Finding
from imagepatch.node.doctor.system import System
from imagepatch.node.net_devices import DEVICES, interfaces, is_bridge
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
                    fix="use the `verbs` pack, or have the host mount its whole verbs set",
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
    setting = system.variables.get("NCCL_NET_PLUGIN", "")
    if not plugins or setting == "none":
        return
    looked_for = _names_that_nccl_tries(setting)
    if any(system.winner(name) for name in looked_for):
        return
    if system.winner(posixpath.basename(plugins[0])):
        reason = f"it looks for {looked_for[-1]}"
    else:
        reason = "its folder is not on the loader path"
    yield Finding(
        code="ofi-plugin-not-found",
        severity="warning",
        file=plugins[0],
        message=f"NCCL won't find it: {reason}. NCCL then falls back to a slower transport, and says so only at INFO",
        fix="use the `efa` pack",
    )


def _names_that_nccl_tries(setting: str) -> list[str]:
    names = []
    for choice in setting.split(","):
        if choice:
            names += [choice, f"libnccl-net-{choice}.so"]
        else:
            names.append("libnccl-net.so")
    return names


def check_ucx(system: System) -> Iterator[Finding]:
    library = _ucx_library(system)
    chosen = system.variables.get(DEVICES, "all")
    if chosen.startswith("^"):
        yield Finding(
            code="ucx-deny-list",
            severity="warning",
            file=None,
            message=f"{DEVICES}={chosen} is fatal before UCX 1.21",
            fix="unset it, and use the `ucx-devices` pack",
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
            fix="use the `ucx-devices` pack",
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
