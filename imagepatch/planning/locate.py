"""From a step's `module` or `file` to the files that it might mean."""

import posixpath
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from imagepatch.core.drift import Absent, Drift
from imagepatch.core.errors import nearest
from imagepatch.pyenv.distributions import installed_version
from imagepatch.pyenv.modules import Modules
from imagepatch.spec.model import Location, Patch

if TYPE_CHECKING:
    from packaging.specifiers import SpecifierSet


class Candidate(NamedTuple):
    path: str
    module: str


def alternatives(modules: Modules, location: Location) -> Iterator[list[Candidate]]:
    """For each entry of the location, its files: one, or for `pkg.**` many. A `file` need not exist."""
    for name in location.module:
        found = modules.named(name)
        yield [Candidate(modules.canonical(module.source), module.name) for module in found if module.source]
    for file in location.file:
        root = (
            "/"
            if file.startswith("/")
            else modules.root_for([file, *location.beside] if "/" in file else [*location.beside, file])
            or modules.environment.home
        )
        path = modules.canonical(posixpath.join(root, file))
        yield [Candidate(path, modules.name_of(path))]


def reason_to_skip(modules: Modules, patch: Patch) -> str | None:
    for requirement in patch.requires:
        version = installed_version(modules, requirement.name)
        if version and not _in_range(version, requirement.specifier):
            return f"requires {requirement}, and {version} is installed"
    locations = [placed.location for placed in patch.steps if placed.location]
    if patch.if_present and locations and _has_package(modules, locations[0]):
        paths = (candidate.path for where in locations for group in alternatives(modules, where) for candidate in group)
        if not any(map(modules.tree.is_file, paths)):
            return f"this version has no {(locations[0].module or locations[0].file)[0]}"
    if patch.optional and locations:
        if not any(_has_package(modules, location) for location in locations):
            return f"optional, and {_package_of(locations[0])} is not installed"
    elif patch.optional and any(not installed_version(modules, r.name) for r in patch.requires):
        return f"optional, and {patch.requires[0].name} is not installed"
    return None


def is_for(modules: Modules, patch: Patch) -> bool:
    """Whether some package that the patch names is there."""
    named = (
        Location(module=p.location.module, file=tuple(f for f in p.location.file if f[0] != "/")) for p in patch.steps
    )
    return any(_has_package(modules, location) for location in named)


def _in_range(version: str, specifier: "SpecifierSet") -> bool:
    from packaging.version import InvalidVersion, Version

    try:
        return specifier.contains(Version(version), prereleases=True)
    except InvalidVersion:
        return True  # then the code itself decides


def _has_package(modules: Modules, location: Location) -> bool:
    if any(modules.is_installed(name.removesuffix(".**")) for name in location.module):
        return True
    folders = (posixpath.dirname(file) for file in location.file if file.startswith("/"))
    relative = (file for file in location.file if not file.startswith("/"))
    return any(map(modules.tree.is_dir, folders)) or any(modules.root_for([file]) for file in relative)


def _package_of(location: Location) -> str:
    if location.module:
        return location.module[0].partition(".")[0]
    return posixpath.dirname(location.file[0]) if location.file[0][0] == "/" else location.file[0].partition("/")[0]


def not_found(modules: Modules, location: Location) -> Drift:
    """Why none of a location's files exists."""
    where = modules.environment.name
    if location.file:
        for (candidate,) in alternatives(modules, location):
            modules.tree.mode(candidate.path)  # a loop of links or a locked folder is not drift
        return Absent(f"the file {' or '.join(location.file)}", f"none in {where}", fix="correct `file`", key="file")
    expected = f"the module {' or '.join(location.module)}"
    names = [name.removesuffix(".**") for name in location.module]
    for name in names:
        if module := modules.find(name):
            if module.source and not modules.tree.mode(module.source):  # this raises if its links form a loop
                return Absent(
                    expected, f"only a broken link, {modules.tree.shown(module.source)}", fix="reinstall the package"
                )
            found = (
                f"only the compiled {modules.tree.shown(module.path)}"
                if module.path
                else "a folder without __init__.py"
            )
            return Absent(f"the source of {name}", found, fix="name a module that is a .py file", key="module")
    if not any(map(modules.is_installed, names)):
        fix = "choose the environment with --python or --path, or set `optional: true`"
        nearby = (f for root in modules.roots for f in (posixpath.dirname(root), f"{root}/src", f"{root}/python"))
        for folder in (f for f in nearby if modules.tree.is_file(f"{f}/{_package_of(location)}/__init__.py")):
            fix = f"give the folder that holds the package: --path {modules.tree.shown(folder)}"
        return Absent(expected, f"no package {_package_of(location)} in {where}", fix=fix, key="module")
    close = nearest(names[0], (module.name for module in modules.walk(_package_of(location))), 0.8)
    return Absent(expected, f"none; the nearest is {close}" if close else "none", fix="correct `module`", key="module")
