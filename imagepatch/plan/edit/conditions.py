"""Whether a patch is meant for an environment: `requires`, `optional` and `if_present`.

Conditions are read when the patch has its turn, since an earlier patch may change the answer.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from imagepatch.code.environments.distributions import installed_version
from imagepatch.code.environments.modules import Modules
from imagepatch.code.environments.patched_wheels import upstream_version
from imagepatch.core.errors import nearest
from imagepatch.plan.locate.locator import Locator
from imagepatch.spec.model import Patch

if TYPE_CHECKING:
    from packaging.specifiers import SpecifierSet


def outside_range(modules: Modules, patch: Patch) -> str | None:
    for requirement in patch.requires:
        version = installed_version(modules, requirement.name)
        if version and not _in_range(upstream_version(version), requirement.specifier):
            return f"requires {requirement}, and {version} is installed"
    return None


def lacks_its_code(locator: Locator, patch: Patch) -> str | None:
    """For a patch that says that it may."""
    modules, locations = locator.modules, [placed.location for placed in patch.file_steps]
    if patch.if_present and locations:
        first = locations[0]
        if locator.has_package(first) and not any(any(locator.existing_files(location)) for location in locations):
            return f"this version has no {(first.module or first.file)[0]}"
    if patch.optional and locations:
        if not any(locator.has_package(location) for location in locations):
            return f"optional, and {locations[0].package} is not installed"
    elif patch.optional:
        for requirement in patch.requires:
            if not installed_version(modules, requirement.name):
                modules.refuse_locked_roots()
                return f"optional, and {requirement.name} is not installed"
    return None


def unplaceable_target(patch: Patch, patches: Sequence[Patch]) -> str:
    """For a patch that is not for this code: a target of it that may well be this project's all the same.

    Only a package's name says which project a file belongs to. `patches` are all those of the run.
    """
    steps = [placed for other in patches for placed in other.file_steps]
    packages = {name.partition(".")[0] for placed in steps for name in placed.location.module if "." in name}
    packages.update(requirement.name.replace("-", "_") for other in patches for requirement in other.requires)
    for placed in patch.file_steps:
        if not placed.step.creates_files and placed.location.package not in packages:
            return (placed.location.module or placed.location.file)[0]
    return ""


def mistyped_package(patch: Patch, modules: Modules) -> str:
    """For a patch that is not for this code: words for a package here whose name is a slip of the finger away."""
    for placed in patch.file_steps:
        package = placed.location.package
        of_its_length = [name for name in modules.top_level_names() if abs(len(name) - len(package)) <= 1]
        if meant := nearest(package, of_its_length, cutoff=0.75):
            return f"{meant}, and no {package}"
    return ""


def _in_range(version: str, specifier: "SpecifierSet") -> bool:
    from packaging.version import InvalidVersion, Version

    try:
        return specifier.contains(Version(version), prereleases=True)
    except InvalidVersion:
        return True  # then the code itself decides
