"""Verbs, NCCL's network plugin, and UCX."""

import posixpath
import re
from collections.abc import Iterator

from imagepatch.node.doctor.findings import Finding
from imagepatch.node.doctor.system import System
from imagepatch.node.net_devices import DEVICES, interfaces, is_bridge
from imagepatch.node.verbs import LIBRARIES, OFI_PLUGINS


def check_verbs_set(system: System) -> Iterator[Finding]:
    core, *providers = map(system.winner, LIBRARIES)
    if not core or not core.elf:
        return
    for provider in providers:
        needs = provider.elf.version_needs if provider and provider.elf else ()
        lacking = [v for name, v in needs if name == LIBRARIES[0] and "PRIVATE" in v and v not in core.elf.versions]
        if provider and lacking:
            offered = ", ".join(sorted(version for version in core.elf.versions if "PRIVATE" in version)) or "none"
            message = f"it is from another rdma-core than {core.path}: it needs {lacking[0]}, and that offers {offered}"
            fix = "use the `verbs` pack, or have the host mount its whole verbs set"
            yield Finding("split-verbs", "error" if "mlx5" in provider.path else "warning", provider.path, message, fix)
            return
    if system.tree.is_dir("/etc/libibverbs.d") and not system.tree.names("/etc/libibverbs.d"):
        message = "it is empty, so libibverbs loads no provider and finds no device"
        yield Finding("no-verbs-providers", "warning", "/etc/libibverbs.d", message, "install ibverbs-providers")


def check_ofi_plugin(system: System) -> Iterator[Finding]:
    named = system.winner("libnccl-net-ofi.so")
    present = [path for pattern in OFI_PLUGINS for path in system.tree.glob(pattern)] + ([named.path] if named else [])
    choices = system.variables.get("NCCL_NET_PLUGIN", "").split(",")
    looked_for = [name for c in choices for name in ((c, f"libnccl-net-{c}.so") if c else ("libnccl-net.so",))]
    if present and choices != ["none"] and not any(map(system.winner, looked_for)):
        on_path = system.winner(posixpath.basename(present[0]))
        reason = f"it looks for {looked_for[-1]}" if on_path else "its folder is not on the loader path"
        message = f"NCCL won't find it: {reason}. NCCL then falls back to a slower transport, and says so only at INFO"
        yield Finding("ofi-plugin-not-found", "warning", present[0], message, "use the `efa` pack")


def check_ucx(system: System) -> Iterator[Finding]:
    copies = [copy.path for copy in filter(None, [system.winner("libucp.so.0")])]
    copies += [path for path in system.wheel_libraries if posixpath.basename(path).startswith("libucp")]
    chosen = system.variables.get(DEVICES, "all")
    if chosen.startswith("^"):
        yield Finding(
            "ucx-deny-list",
            "warning",
            None,
            f"{DEVICES}={chosen} is fatal before UCX 1.21",
            "unset it, and use the `ucx-devices` pack",
        )
    elif copies and system.is_node:
        bridges = [
            name
            for name in interfaces(system.tree)
            if is_bridge(system.tree, name) and re.match("docker|br-|virbr|cni|podman", name)
        ]
        if picked := [name for name in bridges if chosen == "all" or name in chosen.split(",")]:
            message = f"UCX before 1.16 may pick {', '.join(picked)} between nodes, where each has the same address"
            yield Finding("ucx-bridge", "warning", copies[0], message, "use the `ucx-devices` pack")
