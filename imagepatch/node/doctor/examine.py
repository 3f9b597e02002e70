"""Runs every check."""

from collections.abc import Mapping

from imagepatch.fs.tree import Tree
from imagepatch.node import cuda, layout
from imagepatch.node.doctor import driver, libraries, loader_settings, network, rivals, runtime
from imagepatch.node.doctor.findings import SEVERITIES, Diagnosis, Finding
from imagepatch.node.doctor.system import System
from imagepatch.node.tasks import ALIAS_OF

CHECKS = (
    runtime.check_runtime,
    driver.check_driver_files,
    driver.check_driver,
    network.check_verbs_set,
    libraries.check_libraries,
    network.check_ofi_plugin,
    network.check_ucx,
    rivals.check_rival_libraries,
    rivals.check_shared_files,
    loader_settings.check_path,
    loader_settings.check_cache,
)
_TELLING = (cuda.LIBCUDA, "libibverbs.so.1", "libfabric.so.1", "libnccl.so.2")


def examine(tree: Tree, variables: Mapping[str, str]) -> Diagnosis:
    """IMAGEPATCH_IMAGE_ONLY says that this container is not on a node, so that the host around it means nothing."""
    system = System(tree, variables, is_node=not variables.get("IMAGEPATCH_IMAGE_ONLY"))
    findings: list[Finding] = []
    for check in CHECKS:
        try:
            findings += check(system)
        except (OSError, ValueError) as error:  # a damaged system is what we are here for; the other checks go on
            findings.append(
                Finding(
                    "check-failed",
                    "warning",
                    getattr(error, "filename", None),
                    f"{check.__name__}: {error}",
                    "look at that file",
                )
            )
    return Diagnosis(sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity)), _facts(system))


def _facts(system: System) -> dict[str, str]:
    tree = system.tree
    versions = {"driver": system.driver, "image's CUDA": cuda.image_cuda(tree, system.variables)}
    facts = {name: cuda.shown(version) for name, version in versions.items() if version}
    for name in _TELLING:
        if copy := system.winner(name):
            newest = max(
                copy.elf.versions if copy.elf else (),
                key=lambda v: (cuda.version_in(v.replace("_", " ")) or (), v),
                default=name,
            )
            facts[name] = tree.real(copy.path) + f" ({newest})" * (newest != name)
    facts.update({task: "off" if tree.link(a) == layout.OFF else "on" for task, a in ALIAS_OF.items() if tree.link(a)})
    return facts
