"""From a step's `module` or `file` to the files that it might mean."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from imagepatch.code.environments.modules import Module, Modules
from imagepatch.core.drift import Absent, Drift
from imagepatch.core.errors import nearest
from imagepatch.spec.location import Location


class Candidate(NamedTuple):
    path: str
    module: str


def alternatives(modules: Modules, location: Location) -> Iterator[list[Candidate]]:
    """For each entry of the location, its files: one, or for `pkg.**` many. A `file` need not exist."""
    for name in location.module:
        found = modules.named(name)
        group = [Candidate(modules.canonical(module.source), module.name) for module in found if module.source]
        for candidate in group:
            modules.tree.refuse_locked(candidate.path)  # it may be a link into a closed folder
        yield group
    for file in location.file:
        path = modules.canonical(posixpath.join(_start_of(modules, file, location), file))
        modules.tree.refuse_locked(path)
        yield [Candidate(path, modules.name_of(path))]


def _start_of(modules: Modules, file: str, location: Location) -> str:
    """The folder that a `file` starts from."""
    if file.startswith("/"):
        return "/"
    # A bare name such as setup.py says less about its import root than the files beside it do.
    clues = [file, *location.beside] if "/" in file else [*location.beside, file]
    return _compared_package(modules, clues, location) or modules.root_for(clues) or modules.environment.home


def _compared_package(modules: Modules, clues: list[str], location: Location) -> str | None:
    """The package that a diff was made from, unless that folder was the project of the same name."""
    for name in location.compared:
        package = modules.find(name) if name.isidentifier() else None
        if not package or not package.path or not package.folders:
            continue
        folder = package.folders[0]
        is_project = any(clue.startswith((f"{name}/", f"src/{name}/")) for clue in clues)
        if not is_project or modules.tree.is_dir(f"{folder}/{name}"):
            return folder
    return None


def not_found(modules: Modules, location: Location) -> Drift:
    """Why none of a location's files exists."""
    where = modules.environment.name
    if location.file:
        for (candidate,) in alternatives(modules, location):
            modules.tree.mode(candidate.path)  # this raises for a loop of links, which is no drift
        return Absent(f"the file {' or '.join(location.file)}", f"none in {where}", fix="correct `file`", key="file")
    expected = f"the module {' or '.join(location.module)}"
    names = [name.removesuffix(".**") for name in location.module]
    for name in names:
        if module := modules.find(name):
            return _without_source(modules, module, expected)
    if not any(map(modules.is_installed, names)):
        found = f"no package {location.package} in {where}"
        return Absent(expected, found, fix=_where_to_look(modules, location.package), key="module")
    close = nearest(names[0], (module.name for module in modules.walk(location.package)), 0.8)
    return Absent(expected, f"none; the nearest is {close}" if close else "none", fix="correct `module`", key="module")


def _without_source(modules: Modules, module: Module, expected: str) -> Absent:
    tree = modules.tree
    if module.source and not tree.mode(module.source):  # this raises if its links form a loop
        return Absent(expected, f"only a broken link, {tree.shown(module.source)}", fix="reinstall the package")
    found = f"only the compiled {tree.shown(module.path)}" if module.path else "a folder without __init__.py"
    return Absent(f"the source of {module.name}", found, fix="name a module that is a .py file", key="module")


def _where_to_look(modules: Modules, package: str) -> str:
    """A --path is easily one level off."""
    for root in modules.roots:
        for folder in (f"{root}/python", f"{root}/src", posixpath.dirname(root)):
            if modules.tree.is_file(f"{folder}/{package}/__init__.py"):
                return f"give the folder that holds the package: --path {modules.tree.shown(folder)}"
    return "choose the environment with --python or --path, or set `optional: true`"
