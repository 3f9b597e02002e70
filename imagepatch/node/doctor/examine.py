"""Runs every check."""

from collections.abc import Mapping

from imagepatch.core.trees.tree import Tree
from imagepatch.node import cuda, layout
from imagepatch.node.doctor import (
    container,
    driver,
    gpus,
    libraries,
    loader_settings,
    native,
    network,
    rdma,
    rivals,
    runtime,
    selectors,
)
from imagepatch.node.doctor.findings import SEVERITIES, Diagnosis, Finding
from imagepatch.node.doctor.system import System
from imagepatch.node.tasks import ALIAS_OF

CHECKS = (
    runtime.check_runtime,
    driver.check_driver_files,
    driver.check_driver,
    network.check_verbs_set,
    native.check_native_code,
    libraries.check_libraries,
    gpus.check_architecture,
    container.check_container,
    rdma.check_rdma,
    selectors.check_selectors,
    network.check_ofi_plugin,
    network.check_ucx,
    rivals.check_rival_libraries,
    rivals.check_shared_files,
    loader_settings.check_path,
    loader_settings.check_cache,
)
# Which copies of these win tells one kind of node from another.
_TELLING_LIBRARIES = (cuda.LIBCUDA, "libibverbs.so.1", "libfabric.so.1", "libnccl.so.2")


def examine(tree: Tree, variables: Mapping[str, str]) -> Diagnosis:
    """IMAGEPATCH_IMAGE_ONLY says that this container is not on a node, so that the host around it means nothing."""
    system = System(tree, variables, is_node=not variables.get("IMAGEPATCH_IMAGE_ONLY"))
    findings: list[Finding] = []
    for check in CHECKS:
        try:
            findings += check(system)
        except (OSError, ValueError) as error:  # a damaged system is what we are here for; the other checks go on
            failure = Finding(
                code="check-failed",
                severity="warning",
                file=getattr(error, "filename", None),
                message=f"{check.__name__}: {error}",
                fix="look at that file",
            )
            findings.append(failure)
    findings.sort(key=lambda finding: SEVERITIES.index(finding.severity))
    return Diagnosis(findings, _facts(system))


def _facts(system: System) -> dict[str, str]:
    tree = system.tree
    facts = {}
    if system.driver:
        facts["driver"] = cuda.shown(system.driver)
    if image_cuda := cuda.image_cuda(tree, system.variables):
        facts["image's CUDA"] = cuda.shown(image_cuda)
    for name in _TELLING_LIBRARIES:
        if copy := system.winner(name):
            facts[name] = tree.real(copy.path)
            if copy.elf and copy.elf.versions:
                newest = max(copy.elf.versions, key=_version_order)
                if newest != name:  # a library lists its own name among its versions
                    facts[name] += f" ({newest})"
    for task, alias in ALIAS_OF.items():
        if destination := tree.link(alias):
            facts[task] = "off" if destination == layout.OFF else "on"
    return facts


def _version_order(symbol_version: str) -> tuple[cuda.Version, str]:
    """Sorts IBVERBS_1.9 before IBVERBS_1.14, and names without a dotted number before both."""
    number = cuda.version_in(symbol_version.replace("_", " "))
    return number or (), symbol_version
