"""Finds names that are there for a type checker, but not yet, or not at all, when the code runs."""

import ast
import bisect
import builtins
import sys
from collections.abc import Iterator, Sequence, Set

from imagepatch.code.index.code import Code
from imagepatch.code.index.guards import running_nodes
from imagepatch.code.index.import_cycles import circular_imports
from imagepatch.code.index.meanings import ModuleObject
from imagepatch.code.index.provided_names import Supply, final_sites
from imagepatch.code.syntax.early_uses import EarlyUses
from imagepatch.code.syntax.imports import imported_from
from imagepatch.code.syntax.scopes import Names
from imagepatch.code.syntax.text import brief
from imagepatch.code.syntax.walk import Definition, last_line, last_name, last_part, own_statements
from imagepatch.plan.gate.environment_change import Scene
from imagepatch.plan.gate.finding import Finding
from imagepatch.plan.gate.revision import Revision


def missing_at_run_time(scene: Scene, users: Sequence[str], changed_names: Set[str]) -> Iterator[Finding]:
    for revision in scene.parsed:
        assert revision.old and revision.new
        old, new = revision.old, revision.new
        yield from _unreal_reads(revision, old, new)
        if any(
            not isinstance(each, Definition) or revision.is_new(each)
            for each in own_statements(new.tree, revision.touched[1])
        ):
            yield from _early_reads(revision, old, new)
            yield from _circles(scene, revision, old, new)
            yield from _unlisted(scene, old, new)
        yield from _unreal_imports(scene, new, revision.added, was_real=False)
    lost = [name for name in changed_names if any(_is_unreal(each.new, name) for each in scene.parsed)]
    for path in (*scene.revisions, *users):
        data = scene.after.modules.tree.read(path) if scene.after.modules.tree.is_file(path) else b""
        if not any(sign in data for sign in (b"__all__", b"getattr(", b"import_module(", *map(str.encode, lost))):
            continue
        code = scene.code_at(path) if changed_names else None
        if not code:
            continue
        lines = sorted(line for name in lost for line in code.source.lines_with(name))
        yield from _unreal_imports(scene, code, lines, was_real=True)
        yield from _lost_by_star(scene, code, lost)
        yield from _lost_by_string(scene, code, changed_names)
        if path not in scene.revisions and not changed_names.isdisjoint(code.listed or ()):
            yield from _unlisted(scene, code, code)


def _is_unreal(code: Code | None, name: str) -> bool:
    """Whether the module has the name only under `TYPE_CHECKING`, only as a script, or only until it deletes it."""
    return code is not None and name in code.globals and not final_sites(code, name)


def _unreal_reads(revision: Revision, old: Code, new: Code) -> Iterator[Finding]:
    if "TYPE_CHECKING" not in new.source.text or "*" in new.globals:
        return
    for name, sites in new.globals.items():
        if not all(site.typing_only for site in sites):
            continue
        was_typing_only = name in old.globals and all(site.typing_only for site in old.globals[name])
        lines = [line for line in new.source.lines_with(name) if not was_typing_only or revision.old_line(line) is None]
        if not lines:
            continue
        running = {visit.node for visit in running_nodes(new.tree, lines) if getattr(visit.node, "id", "") == name}
        if not running:
            continue
        if reads := [node for node in _global_reads(new, name) if node in running and node.lineno in lines]:
            found = f"that {revision.quoted(reads[0])} would fail: `{name}` is not defined but for type checkers"
            expected, fix = "code whose names are all defined", "import it in the new code"
            yield Finding("undefined-name", new.path, reads[0].lineno, expected, found, fix, word=name)


def _unreal_imports(scene: Scene, code: Code, lines: Sequence[int], *, was_real: bool) -> Iterator[Finding]:
    """With `was_real`, only of names that the edits have made so."""
    for visit in running_nodes(code.tree, lines):
        if not isinstance(visit.node, ast.ImportFrom) or visit.survives("ImportError"):
            continue
        module = imported_from(visit.node, code.package)
        data = scene.after.modules.source_bytes(scene.after.modules.find(module))
        may_hide_names = was_real or b"TYPE_CHECKING" in data or b"__main__" in data
        for alias in visit.node.names:
            if not may_hide_names or alias.lineno not in lines or alias.name.encode() not in data:
                continue
            other = scene.after.module(module)
            if not isinstance(other, Code) or not _is_unreal(other, alias.name):
                continue
            if was_real and Supply(scene.before).has_member(module, alias.name) != "yes":
                continue
            if Supply(scene.after).has_member(module, alias.name) == "no":
                line = brief(code.source.line(alias.lineno))
                found = f"that `{line}` would fail: an import of {module} doesn't define {alias.name}"
                fix = "import it from where it is defined"
                yield Finding(
                    "missing-import", code.path, alias.lineno, "imports of what is there", found, fix, alias.name
                )


def _is_lost(scene: Scene, module: str, name: str) -> bool:
    return (
        Supply(scene.before).has_member(module, name) == "yes" and Supply(scene.after).has_member(module, name) == "no"
    )


def _gone(code: Code, node: ast.expr, name: str) -> Finding:
    found = f"that `{brief(code.source.line(node.lineno))}` would fail: {name} is gone"
    return Finding(
        "missing-import", code.path, node.lineno, "imports of what is there", found, "keep it for its users", name
    )


def _lost_by_star(scene: Scene, code: Code, names: Sequence[str]) -> Iterator[Finding]:
    if "*" not in code.globals:
        return
    for name in names:
        if _is_lost(scene, code.name, name) and (reads := _global_reads(code, name)):
            yield _gone(code, reads[0], name)


def _global_reads(code: Code, name: str) -> list[ast.Name]:
    names = Names(code.tree)
    return [use.node for use in names.uses if use.node.id == name and use.scope.owner_of(name) is names.module]


def _lost_by_string(scene: Scene, code: Code, names: Set[str]) -> Iterator[Finding]:
    """`import_module` and `getattr` with a name that is spelt out."""
    lines = sorted(line for word in ("import_module(", "getattr(") for line in code.source.lines_with(word))
    for visit in running_nodes(code.tree, lines):
        call = visit.node
        if not isinstance(call, ast.Call) or not call.args or not isinstance(call.args[-1], ast.Constant):
            continue
        text = str(call.args[-1].value)
        if last_part(text) not in names or visit.survives("ImportError") or visit.survives("AttributeError"):
            continue
        if (
            last_name(call) == "import_module"
            and scene.before.modules.find(text)
            and not scene.after.modules.find(text)
        ):
            yield _gone(code, call, text)
        elif last_name(call) == "getattr" and len(call.args) == 2:
            owner = scene.after.resolver(code, everywhere=True).meaning(code, call.args[0])
            if isinstance(owner, ModuleObject) and _is_lost(scene, owner.name, text):
                yield _gone(code, call, text)


def _early_reads(revision: Revision, old: Code, new: Code) -> Iterator[Finding]:
    """A function that the module calls as it is imported may read a name that is bound only further down."""
    if "*" in new.globals:
        return
    before, after = EarlyUses(old.source), EarlyUses(new.source)
    first_added = min(revision.added, default=sys.maxsize)
    for name, sites in new.globals.items():
        binding = sites[0].node
        if hasattr(builtins, name) or not (first_added < binding.lineno or revision.is_new(binding)):
            continue
        statement = _first_early_reader(new, after, name)
        if statement and (name not in old.globals or not _first_early_reader(old, before, name)):
            found = (
                f"that {revision.quoted(statement)} would fail: `{name}` is not defined yet, as the module is imported"
            )
            expected = f"{name} to be defined in time"
            yield Finding(
                "undefined-name", new.path, statement.lineno, expected, found, "define it above that line", name
            )


def _first_early_reader(code: Code, uses: EarlyUses, name: str) -> ast.stmt | None:
    line = code.globals[name][0].node.lineno
    if code.source.first_lines.get(name, line) >= line or any(site.from_outside for site in code.globals[name]):
        return None
    index = uses.first_to_need(name, bisect.bisect_left(code.tree.body, line, key=last_line))
    return None if index is None else code.tree.body[index]


def _circles(scene: Scene, revision: Revision, old: Code, new: Code) -> Iterator[Finding]:
    edited = [each for each in new.tree.body if isinstance(each, ast.ImportFrom) and revision.is_edited(each)]
    for statement, module, name in circular_imports(scene.after, new, edited):
        imports = [each for each in old.tree.body if isinstance(each, ast.ImportFrom)]
        if all(found[1:] != (module, name) for found in circular_imports(scene.before, old, imports)):
            found = f"that {revision.quoted(statement)} is circular: {module} imports from {new.name} first"
            fix = "import it inside the function that uses it"
            yield Finding("circular-import", new.path, statement.lineno, "an import that can run", found, fix, name)


def _unlisted(scene: Scene, old: Code, new: Code) -> Iterator[Finding]:
    """A star import fails on a name that `__all__` lists in vain."""
    for name in sorted((new.listed or set()) - new.globals.keys()):
        was_missing = name in (old.listed or ()) and Supply(scene.before).has_member(old.name, name) == "no"
        if (
            not was_missing
            and scene.after.modules.find(new.name)
            and Supply(scene.after).has_member(new.name, name) == "no"
        ):
            line = new.globals["__all__"][0].node.lineno
            found = f"that `__all__` lists {name}, which {new.name} doesn't have"
            yield Finding(
                "missing-import", new.path, line, "imports of what is there", found, "change `__all__` too", name
            )
