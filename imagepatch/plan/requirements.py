"""The requirements that an environment's distributions have of each other, and that are not met."""

import contextlib
from email.parser import HeaderParser
from typing import NamedTuple

from packaging.markers import UndefinedComparison, UndefinedEnvironmentName
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from imagepatch.code.environments.distributions import all_distributions
from imagepatch.code.environments.environment import Environment
from imagepatch.code.environments.modules import Modules
from imagepatch.core.trees.tree import Tree
from imagepatch.targets.python_platform import PythonPlatform, platform_of
from imagepatch.targets.view import View


class Broken(NamedTuple):
    words: str
    involved: frozenset[str]  # the two distributions, and those that ask for the extra which holds the requirement


class _Metadata(NamedTuple):
    version: str
    requirements: list[Requirement]


def newly_broken(view: View, environment: Environment, after: Tree) -> list[Broken]:
    """Those that the view's own tree doesn't break."""
    platform = platform_of(view, environment)
    broken = _broken_requirements(Modules(after, environment), platform)
    before = _broken_requirements(Modules(view.tree, environment), platform) if broken else {}
    return [each for pair, each in broken.items() if pair not in before]


def _broken_requirements(modules: Modules, platform: PythonPlatform) -> dict[tuple[str, str], Broken]:
    """By the names of who needs and who is needed. An extra counts if an installed distribution asks for it."""
    installed = _installed(modules)
    todo: list[tuple[str, str, tuple[str, ...]]] = [(name, "", ()) for name in installed]
    seen = {(name, "") for name in installed}
    broken: dict[tuple[str, str], Broken] = {}
    for name, extra, askers in todo:  # it grows on the way
        for requirement in installed[name].requirements:
            if not _applies(requirement, platform, extra):
                continue
            needed = canonicalize_name(requirement.name)
            if lack := _lack(requirement, installed.get(needed)):
                user = f"{name}[{extra}]" if extra else name
                words = f"{user} {installed[name].version} needs {needed}{requirement.specifier}, {lack}"
                broken.setdefault((name, needed), Broken(words, frozenset({name, needed, *askers})))
            for wanted in map(canonicalize_name, sorted(requirement.extras)):
                if needed in installed and (needed, wanted) not in seen:
                    seen.add((needed, wanted))
                    todo.append((needed, wanted, (*askers, name)))
    return broken


def _installed(modules: Modules) -> dict[str, _Metadata]:
    installed: dict[str, _Metadata] = {}
    for distribution in all_distributions(modules):
        name = canonicalize_name(distribution.name)
        if name in installed or not distribution.metadata():
            continue
        requirements = []
        for line in HeaderParser().parsestr(distribution.metadata()).get_all("Requires-Dist", []):
            with contextlib.suppress(InvalidRequirement):  # from before the standard
                requirements.append(Requirement(" ".join(str(line).split())))
        installed[name] = _Metadata(distribution.version() or "", requirements)
    return installed


def _applies(requirement: Requirement, platform: PythonPlatform, extra: str) -> bool:
    try:
        return not requirement.marker or requirement.marker.evaluate(platform.markers(extra))
    except (UndefinedComparison, UndefinedEnvironmentName, InvalidVersion):
        return False


def _lack(requirement: Requirement, found: _Metadata | None) -> str:
    if not found:
        return "which would not be installed"
    with contextlib.suppress(InvalidVersion):
        if not requirement.specifier.contains(Version(found.version), prereleases=True):
            return f"and {found.version} would be installed"
    return ""
