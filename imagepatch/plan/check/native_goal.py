"""The goal `native_code_loads`: `doctor`'s checks of binaries, on the image as the run would leave it."""

from collections.abc import Iterator, Sequence

from imagepatch.core.results import GoalResult
from imagepatch.core.trees.overlay import Overlay
from imagepatch.core.trees.tree import Tree
from imagepatch.node.doctor.findings import Finding
from imagepatch.node.doctor.gpus import check_package
from imagepatch.node.doctor.libraries import check_libraries
from imagepatch.node.doctor.native import check_native_code, findings_for, package_failures
from imagepatch.node.doctor.pythons import Package, Python, canonical
from imagepatch.node.doctor.system import System
from imagepatch.plan.edit.edited import Edited
from imagepatch.plan.outcome import Outcome
from imagepatch.spec.actions import RebuildLoaderCache
from imagepatch.spec.config import config_change
from imagepatch.spec.model import NativeCodeLoads
from imagepatch.targets.ldconfig.rebuild import run_ldconfig


def native_goal_result(goal: NativeCodeLoads, edited: Edited, outcomes: Sequence[Outcome]) -> GoalResult:
    policy = edited.selection.policy
    if edited.selection.view.files_only:
        return GoalResult(True, "native code is not checked, since this target is only code", origin=goal.origin)
    system = _planned_system(edited, outcomes)
    wanted = set(map(canonical, goal.packages))
    packages = [each for python in system.pythons for each in python.packages if not wanted or each.name in wanted]
    if absent := wanted - {package.name for package in packages}:
        message = f"can't tell whether {', '.join(sorted(absent))} loads: no environment has native code of that name"
        return GoalResult(False, message, policy.of_drift(None), origin=goal.origin, code="goal-unmet")
    findings = [*_faults(system, packages if wanted else None), *_for_other_gpus(system, packages, goal.gpus)]
    faults = [finding for finding in findings if finding.severity != "info"]
    if not faults:
        files = sum(len(package.libraries) for package in packages)
        message = "; ".join([f"native code loads: {files} files were checked", *(each.message for each in findings)])
        return GoalResult(True, message, origin=goal.origin)
    is_sure = bool(wanted) or any(fault.severity == "error" for fault in faults)
    return GoalResult(
        False,
        f"native code can't load: {', '.join(dict.fromkeys(fault.code for fault in faults))}",
        policy.of_drift(None) if is_sure else policy.warning,
        chain=tuple(f"{fault.message}; fix: {fault.fix}" for fault in faults),
        origin=goal.origin,
        code="goal-unmet",
    )


def _planned_system(edited: Edited, outcomes: Sequence[Outcome]) -> System:
    """It is no node, so the driver's libraries are taken for granted."""
    view, tree = edited.selection.view, _with_new_cache(edited.overlay, outcomes)
    change = config_change([each.patch for each in edited.outcomes if not each.skipped or each.waits_for_image])
    variables = {**(view.config.variables or {}), **change.settings(view.config)}
    pythons = []
    for environment in view.environments:
        sites = [tree.real(root) for root in environment.roots if root.endswith("-packages")]
        pythons.append(Python(tree, environment.executable or None, sites))
    return System(tree, variables, is_node=False, pythons=pythons)


def _with_new_cache(planned: Overlay, outcomes: Sequence[Outcome]) -> Tree:
    has_new_conf = any(change.path.startswith("/etc/ld.so.conf") for change in planned.changes())
    if not has_new_conf and not any(RebuildLoaderCache() in outcome.actions for outcome in outcomes):
        return planned
    tree = planned.copy()
    for path, file in run_ldconfig(planned).items():
        tree.put(path, file, replaces_link=True)
    return tree


def _faults(system: System, packages: Sequence[Package] | None) -> Iterator[Finding]:
    """Without packages, the system's own libraries count too."""
    if packages is None:
        yield from check_native_code(system)
        yield from check_libraries(system)
        return
    yield from findings_for([failure for failure in package_failures(system) if failure.package in packages])
    yield from check_libraries(system, only={path for package in packages for path in package.libraries})


def _for_other_gpus(system: System, packages: Sequence[Package], gpus: Sequence[str]) -> Iterator[Finding]:
    for gpu in gpus:
        for package in packages:
            for finding in check_package(system, package, int(gpu.removeprefix("sm_")), "spec's GPU"):
                yield finding._replace(severity="error")
