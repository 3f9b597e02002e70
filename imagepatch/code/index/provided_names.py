"""Whether a package has a module or a name."""

import ast
import re
import types
from collections.abc import Iterator
from typing import Literal

from imagepatch.code.index.code import Code
from imagepatch.code.index.index import Index
from imagepatch.code.index.sites import Site, reaching
from imagepatch.code.syntax.imports import imported_from
from imagepatch.code.syntax.walk import first_part, last_part

Answer = Literal["yes", "no", "maybe"]

_IN_EVERY_MODULE = {*dir(types.ModuleType("")), "__dict__", "__file__", "__path__", "__cached__", "__builtins__"}
_SIGNS_OF_MADE_NAMES = (
    r"(?:globals|locals|vars)\(\)(?:\.update|\.setdefault|\[[^\n]*\]\s*=[^=])",
    r"[(,=]\s*globals\(\)\s*[,)\n]",  # handed to other code
    r"(?<!getattr\()sys\.modules\[__name__\]",
    r"\n {0,4}exec\([^,\n]*\n",
    r"global_enum",
)
_MAKES_NAMES = re.compile("|".join(_SIGNS_OF_MADE_NAMES))
_MAKES_MODULES = re.compile(
    r"__path__\s*(?:\+?=|\.)|meta_path|declare_namespace|sys\.modules(?:\[(?!__name__\])|\.[su])"
)
_BUILT_FROM = (".so", ".pyd", ".pyi", ".pyx", ".py.in")


class Supply:
    def __init__(self, index: Index) -> None:
        self.index = index

    def has_member(self, module: str, name: str) -> Answer:
        has_module = self.has_module(module)
        if has_module != "yes":
            return has_module
        if name in _IN_EVERY_MODULE or self.index.modules.find(f"{module}.{name}"):
            return "yes"
        has_name = self._has_name(module, name, seen=set())
        return self.has_module(f"{module}.{name}") if has_name == "no" else has_name

    def may_make(self, code: Code, name: str) -> bool:
        """Whether the module may get a global name in a way that its own statements don't show."""
        if any(site.from_outside for site in code.globals.get(name, ())) or _MAKES_NAMES.search(code.source.text):
            return True
        answers = [self._through_star(code, other, name, {code.name}) for other in _starred(code)]
        return "maybe" in answers and name.lower() not in ("true", "false", "null", "none")

    def has_module(self, name: str) -> Answer:
        modules = self.index.modules
        if modules.find(name):
            return "yes"
        parts = name.split(".")
        parents = [modules.find(".".join(parts[:length])) for length in range(1, len(parts))]
        found = [parent for parent in parents if parent]
        if not any(parent.path for parent in found):
            return "maybe"  # another distribution may add to a namespace
        for parent in found:
            if parent.path and (not parent.source or _MAKES_MODULES.search(modules.tree.text(parent.path))):
                return "maybe"
        entries = [entry for folder in found[-1].folders for entry in modules.tree.names(folder)]
        is_built = any(first_part(entry) == parts[len(found)] and entry.endswith(_BUILT_FROM) for entry in entries)
        return "maybe" if is_built else "no"

    def _has_name(self, module: str, name: str, seen: set[str]) -> Answer:
        code = self.index.module(module)
        if not isinstance(code, Code):
            return "no" if code.reason in ("namespace", "missing") else "maybe"
        if any(not _imports_from_itself(code, site, name) for site in final_sites(code, name)):
            return "yes"
        seen.add(module)
        answers = [self._through_star(code, other, name, seen) for other in _starred(code) if other not in seen]
        if "yes" in answers:
            return "yes"
        if "maybe" in answers or "__getattr__" in code.globals or _MAKES_NAMES.search(code.source.text):
            return "maybe"
        return "no"

    def _through_star(self, importer: Code, module: str, name: str, seen: set[str]) -> Answer:
        code = self.index.module(module)
        if first_part(module) != first_part(importer.name) and not isinstance(code, Code):
            return "maybe"
        if isinstance(code, Code) and not code.exports(name):
            return "no"
        if self.index.modules.find(f"{module}.{name}"):
            return "yes"
        return self._has_name(module, name, seen)

    def names(self, module: str, *, exported: bool = False, seen: frozenset[str] = frozenset()) -> set[str]:
        """Those that its source shows, with what its star imports bring. `exported` ones go on to a star import."""
        code = self.index.module(module)
        if not isinstance(code, Code) or module in seen:
            return set()
        names = {name for name in code.globals if name != "*" and final_sites(code, name)}
        for other in _starred(code):
            if first_part(other) == first_part(module):
                names |= self.names(other, exported=True, seen=seen | {module})
        return set(filter(code.exports, names)) if exported else names


def final_sites(code: Code, name: str) -> list[Site]:
    """What may have bound a global name once the module has run."""
    real = [site for site in code.globals.get(name, ()) if not site.typing_only]
    return [site for site in reaching(real) if not site.deletes and not code.is_script_only(site.node)]


def _starred(code: Code) -> Iterator[str]:
    for site in code.globals.get("*", ()):
        if isinstance(site.statement, ast.ImportFrom) and not site.typing_only:
            yield imported_from(site.statement, code.package)


def _imports_from_itself(code: Code, site: Site, name: str) -> bool:
    """`from . import sub` in a package's own file gives the name only if there is such a module."""
    if not isinstance(site.statement, ast.ImportFrom):
        return False
    return imported_from(site.statement, code.package) == code.name and last_part(site.node.name) == name
