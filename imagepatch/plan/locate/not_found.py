"""What the report says when a step's `module` or `file` isn't there."""

import posixpath

from imagepatch.code.environments.modules import Module, Modules
from imagepatch.core.drift import Absent, Drift
from imagepatch.core.errors import nearest
from imagepatch.spec.location import Location


def missing_file(modules: Modules, location: Location) -> Drift:
    what = "a text file that matches" if location.has_wildcard else "the file"
    expected = f"{what} {' or '.join(location.file)}"
    return Absent(expected, f"none in {modules.environment.name}", fix="correct `file`", key="file")


def missing_module(modules: Modules, location: Location) -> Drift:
    where = modules.environment.name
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
