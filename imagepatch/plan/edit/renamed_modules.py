"""Notices that an overlay has renamed a module, so that a patch is not left in a file that nothing runs."""

import re
from collections.abc import Callable

from imagepatch.code.index.index import Index
from imagepatch.code.syntax.imports import is_within
from imagepatch.code.syntax.walk import first_part, last_part
from imagepatch.plan.locate.locator import Candidate
from imagepatch.spec.steps.base import FileStep

_TOP_LEVEL_NAME = re.compile(rb"^(?:(?:async +)?def +(\w+)|class +(\w+)|(\w+) *(?::[^=\n]+)?=)", re.MULTILINE)


def new_name_of(
    old: Candidate, step: FileStep, index: Index, has_code: Callable[[Candidate], bool]
) -> Candidate | None:
    """If nothing imports a module, another that is imported, and has most of its definitions and the step's code."""
    modules = index.modules
    if not old.path.endswith(".py") or "." not in old.module or not modules.tree.is_file(old.path):
        return None
    files = {module.name: (module.path or "", data) for module, data in index.contents(first_part(old.module))}
    if _is_imported(old.module, files):
        return None
    names = _top_level_names(modules.tree.read(old.path))
    for name, (path, data) in files.items():
        if name == old.module or not step.may_hold(data) or 2 * len(names & _top_level_names(data)) <= len(names):
            continue
        candidate = Candidate(modules.canonical(path), name)
        if _is_imported(name, files) and has_code(candidate):
            return candidate
    return None


def _is_imported(module: str, files: dict[str, tuple[str, bytes]]) -> bool:
    """Whether it, and each package that holds it, is named from outside. It goes by words, and errs toward yes."""
    while "." in module:
        word = re.escape(last_part(module).encode())
        naming = re.compile(rb"\.%b\b|import[\w\s,(]*\b%b\b" % (word, word))
        outside = [data for name, (_, data) in files.items() if not is_within(name, module)]
        if not any(last_part(module).encode() in data and naming.search(data) for data in outside):
            return False
        module = module.rpartition(".")[0]
    return True


def _top_level_names(data: bytes) -> set[bytes]:
    return {b"".join(groups) for groups in _TOP_LEVEL_NAME.findall(data)} - {b"logger", b"__all__"}
