"""Plans each patch's steps on packages, in every environment that they are meant for."""

import posixpath
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial

from packaging.utils import canonicalize_name

from imagepatch.code.environments.distributions import Distribution, all_distributions
from imagepatch.code.environments.environment import Environment
from imagepatch.code.environments.modules import Modules
from imagepatch.core.drift import Absent, Drift
from imagepatch.core.errors import nearest
from imagepatch.core.record import Stage
from imagepatch.core.trees.file import File
from imagepatch.core.trees.overlay import Overlay
from imagepatch.core.trees.tree import Tree, is_inside
from imagepatch.plan.edit.editor import PatchPlanner
from imagepatch.plan.edit.packages import presence
from imagepatch.plan.edit.packages.installed import is_hollow, refuse_unremovable
from imagepatch.plan.edit.packages.replacement import Replacement
from imagepatch.plan.edit.packages.scheme import scheme_of
from imagepatch.plan.edit.packages.unpack import Unpacked, refuse_unsuited, unpack
from imagepatch.plan.locate.locator import Locator
from imagepatch.plan.outcome import Exemption, Outcome
from imagepatch.plan.requirements import Broken, newly_broken
from imagepatch.spec.model import Patch
from imagepatch.spec.steps.base import Wanted
from imagepatch.targets.python_platform import platform_of
from imagepatch.targets.record.ledger import Ledger
from imagepatch.targets.view import View
from imagepatch.targets.wanted_wheel import find_wheel, is_wanted_version

# Wheels ship these by mistake, and a checkout on the import path has its own.
_STRAY_FOLDERS = {"benchmarks", "docs", "examples", "scripts", "test", "tests", "tools"}


class PackagePlanner:
    """Puts its changes in `overlay`, and their history in `ledger`."""

    def __init__(
        self,
        view: View,
        overlay: Overlay,
        ledger: Ledger,
        *,
        is_own: Callable[[Stage], bool] = lambda _: True,
        after_overlay: bool = False,
    ) -> None:
        """`is_own` is as in `Replacement`."""
        self._view, self._overlay, self._ledger = view, overlay, ledger
        self._is_own, self._after_overlay = is_own, after_overlay
        self._planned: dict[tuple[str, str], tuple[Wanted, str]] = {}  # by environment and name, with the patch's id
        self._newly_broken = cache(self._find_newly_broken)
        self.downloads: list[str] = []

    def plan(self, patches: Sequence[Patch]) -> dict[str, Outcome]:
        """By their ids, for those that have steps on packages."""
        return {patch.id: self._plan(patch) for patch in patches if patch.package_steps}

    def _plan(self, patch: Patch) -> Outcome:
        outcome = Outcome(patch)
        mark, histories, planned = self._overlay.mark(), dict(self._ledger.histories), dict(self._planned)
        try:
            self._plan_steps(outcome)
        except Drift as drift:
            self._overlay.roll_back(mark)
            self._ledger.histories, self._planned = histories, planned
            return outcome.as_drifted(drift, outcome.failed_step)
        outcome.failed_step = None
        return outcome

    def _plan_steps(self, outcome: Outcome) -> None:
        patch = outcome.patch
        allowed, exemption = self._allowed(outcome)
        if exemption:
            outcome.skipped, outcome.is_obsolete = exemption
            return
        for placed in patch.package_steps:
            outcome.failed_step, wanted = placed, placed.step.wanted
            environments = self._environments_for(wanted, patch, allowed)
            if not environments and not patch.optional:
                outcome.object_to(self._not_installed(wanted, allowed))
            elif not environments:
                exemption = Exemption(f"optional, and {wanted.name} is not installed")
            for environment in environments:
                self._refuse_contradiction(wanted, patch, environment)
                if wanted.version:
                    self._install(wanted, environment, outcome)
                else:
                    self._uninstall(wanted, environment, outcome)
        if exemption and not outcome.distributions:
            outcome.skipped, outcome.is_obsolete = exemption

    def _allowed(self, outcome: Outcome) -> tuple[list[Environment], Exemption | None]:
        """The environments that the patch's conditions allow, and if there are none, why."""
        patch, environments = outcome.patch, self._view.environments
        if not patch.has_conditions:
            return list(environments), None
        locators = [Locator(Modules(self._overlay, environment)) for environment in environments]
        editor = PatchPlanner(self._view, [patch], locators, overlay=self._overlay, ledger=self._ledger)
        allowed, reason = [], None
        for environment, planner in zip(environments, editor.file_planners, strict=True):
            # Conditions speak of the version that the patch has replaced.
            is_done = presence.is_recorded(patch, self._ledger) and self._is_in_place(patch, environment)
            if exemption := None if is_done else editor.exemption_in(planner, patch, outcome):
                outcome.exempt_from.add(environment.roots)
                reason = exemption
            else:
                allowed.append(environment)
        return allowed, None if allowed else reason

    def _environments_for(self, wanted: Wanted, patch: Patch, allowed: Sequence[Environment]) -> list[Environment]:
        """Those that have the distribution, or had it. One that none has goes into all that were asked for."""
        holding = [each for each in allowed if self._copies(wanted, each) or self._was_removed(wanted, each)]
        if holding or patch.optional or not wanted.version:
            return holding
        return [each for each in allowed if not each.is_started] or list(allowed)

    def _copies(self, wanted: Wanted, environment: Environment) -> list[Distribution]:
        """The one that Python finds comes first."""
        modules = Modules(self._overlay, environment)
        modules.refuse_locked_roots()
        named = [each for each in all_distributions(modules) if canonicalize_name(each.name) == wanted.name]
        return [each for each in named if not is_hollow(each)]

    def _was_removed(self, wanted: Wanted, environment: Environment) -> bool:
        return not wanted.version and presence.was_removed(self._overlay, wanted, environment.roots, self._ledger)

    def _not_installed(self, wanted: Wanted, environments: Sequence[Environment]) -> Drift:
        installed = [each.name for env in environments for each in all_distributions(Modules(self._overlay, env))]
        close = nearest(wanted.name, installed)
        fix = f"did you mean `{close}`?" if close else "correct `package`, or set `optional: true`"
        found = "none, and nothing shows that this patch has removed it"
        return Absent(f"the package {wanted.name}", found, fix=fix, key="package", code="unproven")

    def _refuse_contradiction(self, wanted: Wanted, patch: Patch, environment: Environment) -> None:
        earlier, author = self._planned.setdefault((environment.home, wanted.name), (wanted, patch.id))
        if earlier._replace(file="") != wanted._replace(file=""):
            fix = "keep one step for it; `install` removes the old version by itself"
            raise Drift(f"one step on {wanted.name}", f"another in {author}", fix=fix, code="not-settled")

    def lacking(self, patches: Sequence[Patch]) -> list[Patch]:
        """Those whose steps on packages are not in place. Nothing is planned or downloaded."""
        return [patch for patch in patches if patch.package_steps and self._lacks(patch)]

    def _lacks(self, patch: Patch) -> bool:
        try:
            allowed, _ = self._allowed(Outcome(patch))
            return not all(
                self._has(placed.step.wanted, environment, Outcome(patch))
                for placed in patch.package_steps
                for environment in self._environments_for(placed.step.wanted, patch, allowed)
            )
        except Drift:
            return True

    def _is_in_place(self, patch: Patch, environment: Environment) -> bool:
        return all(self._has(placed.step.wanted, environment, Outcome(patch)) for placed in patch.package_steps)

    def _has(self, wanted: Wanted, environment: Environment, outcome: Outcome) -> bool:
        copies = self._copies(wanted, environment)
        if not wanted.version:
            return not copies
        if len(_beside_first(copies)) != 1:
            return False
        record = self._view.store.record
        if presence.claims_to_be(copies[0], wanted, outcome.patch, self._ledger):
            changed = presence.changed_files(copies[0], record)
            if not changed or "overridden" in outcome.patch.accept:
                return True
            if self._after_overlay:  # to install it again would undo the overlay
                outcome.warn(
                    f"an overlay has replaced files of {wanted.name}, such as {self._overlay.shown(changed[0])}"
                )
                return True
        if not wanted.file or not is_wanted_version(wanted, copies[0].version() or ""):
            return False
        return presence.has_files_of(self._unpacked(wanted, environment, copies[0].root), copies[0], record)

    def _unpacked(self, wanted: Wanted, environment: Environment, site: str) -> Unpacked:
        scheme, platform = scheme_of(site, environment), platform_of(self._view, environment)
        wheel = find_wheel(wanted, platform)
        if not wanted.file:
            self.downloads.append(wheel.path)
        unpacked = unpack(wheel, scheme, is_from_index=not wanted.file)
        refuse_unsuited(wheel, unpacked, platform)
        return unpacked

    def _install(self, wanted: Wanted, environment: Environment, outcome: Outcome) -> None:
        old = _beside_first(self._copies(wanted, environment))
        if self._has(wanted, environment, outcome):
            outcome.distributions.append(old[0].path)
            return
        if old and _belongs_to_base(old[0], environment):  # as with pip, the venv gets a copy of its own
            old = []
        for distribution in old:
            refuse_unremovable(distribution)
        site = old[0].root if old else environment.home
        unpacked = self._unpacked(wanted, environment, site)
        outcome.distributions.append(unpacked.dist_info)
        if len(old) == 1 and presence.has_files_of(unpacked, old[0], self._view.store.record):
            return
        self._replace(wanted, environment, outcome, site, old=old, files=unpacked.files)
        outcome.deferred.append(partial(self._object_to_hidden, unpacked, site, environment, outcome))

    def _uninstall(self, wanted: Wanted, environment: Environment, outcome: Outcome) -> None:
        outcome.distributions.append(environment.home)
        for distribution in self._copies(wanted, environment):
            refuse_unremovable(distribution)
            if _belongs_to_base(distribution, environment):
                found, fix = "it in the Python that the venv is based on", "name that Python instead"
                expected = f"{wanted.name} in {environment.venv}"
                raise Drift(expected, found, path=distribution.path, fix=fix, code="cannot-edit")
            outcome.distributions[-1] = distribution.path
            self._replace(wanted, environment, outcome, distribution.root, old=[distribution], files={})

    def _replace(
        self,
        wanted: Wanted,
        environment: Environment,
        outcome: Outcome,
        site: str,
        *,
        old: Sequence[Distribution],
        files: Mapping[str, File],
    ) -> None:
        Replacement(
            overlay=self._overlay,
            ledger=self._ledger,
            outcome=outcome,
            name=wanted.name,
            scheme=scheme_of(site, environment),
            is_own=self._is_own,
        ).plan(old, files)
        index = self._view.environments.index(environment)
        outcome.deferred.append(partial(self._object_to_broken, wanted.name, index, outcome))

    def _find_newly_broken(self, index: int) -> list[Broken]:
        """In one of the view's environments, once all steps of the run have had their turn."""
        return newly_broken(self._view, self._view.environments[index], self._overlay)

    def _object_to_broken(self, name: str, index: int, outcome: Outcome) -> None:
        if broken := [each.words for each in self._newly_broken(index) if name in each.involved]:
            fix = "add an `install` step for a version that fits, or an `uninstall` step for what needs it"
            found = f"that {'; '.join(broken)}"
            outcome.object_to(Drift("requirements that stay met", found, fix=fix, code="broken-requirement"))

    def _object_to_hidden(self, unpacked: Unpacked, site: str, environment: Environment, outcome: Outcome) -> None:
        modules = Modules(self._overlay, environment)
        tops = {posixpath.relpath(path, site).partition("/")[0] for path in unpacked.files if path.endswith(".py")}
        for top in sorted(tops - _STRAY_FOLDERS):
            name = top.removesuffix(".py")
            module = modules.find(name) if name.isidentifier() else None
            is_elsewhere = module and module.path and not is_inside(module.path, site)
            if module and is_elsewhere and modules.root_of(module.path or "") not in environment.standard_library:
                found = f"that {environment.name} imports {self._overlay.shown(module.path or '')} instead"
                fix = "take that copy off the import path"
                outcome.object_to(Drift("a package that Python uses", found, fix=fix, code="hidden-copy"))


def left_behind(outcome: Outcome, tree: Tree, others: Sequence[Locator]) -> list[str]:
    """The names of those other environments that keep a version which the patch is there to replace."""
    names = []
    for locator in others:
        versions: dict[str, str] = {}
        for distribution in all_distributions(locator.on(tree).modules):
            versions.setdefault(canonicalize_name(distribution.name), distribution.version() or "")
        for placed in outcome.patch.package_steps:
            wanted = placed.step.wanted
            if wanted.name in versions and not is_wanted_version(wanted, versions[wanted.name]):
                names.append(locator.modules.environment.name)
    return list(dict.fromkeys(names))


def _beside_first(copies: Sequence[Distribution]) -> list[Distribution]:
    """A careless upgrade leaves two .dist-info folders in one place."""
    return [each for each in copies if each.root == copies[0].root]


def _belongs_to_base(distribution: Distribution, environment: Environment) -> bool:
    """Whether a venv sees it only through `include-system-site-packages`."""
    if not environment.venv or environment.home not in environment.roots:
        return False
    later = environment.roots[environment.roots.index(environment.home) + 1 :]
    is_in_venv = is_inside(distribution.root, distribution.tree.real(environment.venv))
    return distribution.root in later and distribution.root.endswith("-packages") and not is_in_venv
