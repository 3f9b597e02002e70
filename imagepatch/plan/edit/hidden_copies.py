"""Checks that Python imports the very files that a patch is in."""

import posixpath
from collections.abc import Sequence

from imagepatch.code.environments.modules import Modules
from imagepatch.core.drift import Drift
from imagepatch.plan.outcome import Outcome

# Since 3.11, the interpreter has these built in, and doesn't read their files.
_FROZEN = frozenset(
    "_collections_abc _sitebuiltins abc codecs genericpath importlib.machinery importlib.util io ntpath os posixpath "
    "runpy site stat zipimport".split()
)


def check_copies(environments: Sequence[Modules], outcome: Outcome) -> None:
    for path in outcome.files:
        for modules in environments:
            if not modules.root_of(path) or not modules.tree.is_file(path):
                continue
            if winner := _winner_over(modules, path, outcome):
                found = f"that {modules.environment.name} imports {winner} instead"
                fix = "patch that copy, by its `module` or its path"
                outcome.object_to(Drift("a file that Python uses", found, path=path, fix=fix, code="hidden-copy"))
            elif path.endswith(".py") and modules.is_left_out(modules.name_of(path)):
                found = f"that the editable install in {modules.environment.name} doesn't list it"
                fix = "list the file in meson.build, and install the package again"
                outcome.object_to(Drift("a file that Python uses", found, path=path, fix=fix, code="hidden-copy"))
            elif path.endswith(".py"):
                _warn_of_hidden(modules, path, outcome)


def _winner_over(modules: Modules, path: str, outcome: Outcome) -> str:
    """What an import gets in the file's place, unless that is patched too."""
    root, name, tree = modules.root_of(path), modules.name_of(path), modules.tree
    environment = modules.environment
    if root in environment.standard_library and name in _FROZEN and (environment.version or (3, 11)) >= (3, 11):
        return f"its built-in copy of {name}"
    top, _, rest = posixpath.relpath(path, root).partition("/")
    winner = modules.find(name) if path.endswith(".py") else None
    other = winner.path if winner else None
    if not other and rest and top.isidentifier() and tree.is_file(f"{root}/{top}/__init__.py"):
        package = modules.find(top)
        if package and package.folders and f"{root}/{top}" not in package.folders:
            other = posixpath.join(package.folders[0], rest)
    if not other or modules.canonical(other) in outcome.files or tree.entry(other) == tree.entry(path):
        return ""
    return tree.shown(other if tree.exists(other) else other.removesuffix(f"/{rest}"))


def _warn_of_hidden(modules: Modules, path: str, outcome: Outcome) -> None:
    for other in modules.hidden_copies(modules.name_of(path), path):
        if modules.canonical(other) not in outcome.files:
            outcome.warn(f"it hides another copy, which is not patched: {modules.tree.shown(other)}")
