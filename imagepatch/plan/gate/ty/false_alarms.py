"""Where ty complains of code that works: it doesn't know what never runs, is caught, or is made at run time."""

import ast
import re
import sys
from collections.abc import Iterable, Sequence

from imagepatch.code.index.code import Code
from imagepatch.code.index.guards import Visit, running_nodes
from imagepatch.code.index.meanings import ClassObject, External
from imagepatch.code.index.overrides import derived_classes
from imagepatch.code.index.provided_names import Supply
from imagepatch.code.index.signatures import binds
from imagepatch.code.syntax.imports import imported_from
from imagepatch.code.syntax.scopes import Names
from imagepatch.code.syntax.walk import (
    Function,
    ancestors,
    definitions,
    dotted_name,
    first_part,
    last_name,
    last_part,
    own_statements,
)
from imagepatch.plan.gate.environment_change import Scene
from imagepatch.plan.gate.ty.program import Diagnostic
from imagepatch.plan.gate.ty.rules import SYNTAX, Rule

_OF_RAY_HANDLES = ("remote", "options", "bind")  # code often declares an actor's handle to be of its class
_QUOTED = re.compile(r"`([^`]*)`")
_IGNORES_TYPES = re.compile(rb"# *type: *ignore(?!\[)|# *type: *ignore\[[^]]*attr")
_SETS_ANY_ATTRIBUTE = re.compile(rb"""setattr\(\s*[\w.]+,\s*(?!["'])|__dict__(\.update|\[|\s*=[^=])|vars\(self\)""")


def subject_of(diagnostic: Diagnostic) -> str:
    """The name that is missing, or else nothing."""
    if diagnostic.rule in ("unresolved-reference", "import-not-found", "missing-module-member", "missing-attribute"):
        return last_part(_QUOTED.findall(diagnostic.message)[-1])
    return ""


def visit_at(code: Code, diagnostic: Diagnostic) -> Visit | None:
    """The innermost node that the complaint covers. None if that never runs, as a quoted annotation doesn't."""
    source = code.source
    start = source.offset(diagnostic.line) + diagnostic.column
    end = source.offset(diagnostic.end[0]) + diagnostic.end[1]
    found = None
    for visit in running_nodes(code.tree, [diagnostic.line]):
        if hasattr(visit.node, "lineno") and source.start(visit.node) <= start and end <= source.end(visit.node):
            found = visit
    return found


def is_excused(scene: Scene, diagnostic: Diagnostic, rule: Rule) -> bool:
    if diagnostic.rule == SYNTAX:
        return False
    code = scene.code_at(diagnostic.path)
    if code is None:
        return False
    visit = visit_at(code, diagnostic)
    if visit is None or _is_never_run(code, visit.node, diagnostic):
        return True
    is_about_module = rule.code == "missing-import" or diagnostic.message.startswith("Module ")
    # Elsewhere, `except Exception` only hides that the code doesn't work.
    if rule.error in visit.caught or (is_about_module and visit.survives(rule.error)):
        return True
    if diagnostic.rule == "import-not-found":
        return _may_be_module(scene, code, visit.node, diagnostic)
    if is_about_module:
        module, name = _QUOTED.findall(diagnostic.message)[:2]
        module = _absolute(code, module, visit.node)
        return _may_be_member(scene, code, module, name) or _is_read_elsewhere(scene, code, visit.node, module)
    if diagnostic.rule == "unresolved-reference":
        name = subject_of(diagnostic)
        return Supply(scene.after).may_make(code, name) or _is_made_builtin(scene, code, name)
    if rule.code == "bad-call":
        return (
            _is_only_declared(code, visit.node, diagnostic)
            or _has_unseen_fields(scene, code, visit.node)
            or _may_be_overridden(scene, code, visit.node, diagnostic)
        )
    if "values to unpack" in diagnostic.message:
        return _has_declared_length(scene, code, visit.node)
    if diagnostic.rule == "division-by-zero":  # ty doesn't narrow a number by a comparison
        return any(isinstance(node, ast.If | ast.IfExp) for node in ancestors(code.tree, visit.node))
    return diagnostic.rule == "missing-attribute" and _may_be_attribute(scene, code, visit.node, diagnostic)


def _is_never_run(code: Code, node: ast.AST, diagnostic: Diagnostic) -> bool:
    """If the complaint is about a part that doesn't run, the node is what holds that part."""
    is_exact = code.source.start(node) == code.source.offset(diagnostic.line) + diagnostic.column
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return not is_exact
    if isinstance(node, ast.If | ast.arg) or (isinstance(node, Function | ast.AnnAssign) and not is_exact):
        return diagnostic.rule != "invalid-dataclass-field-order"
    return False


def is_of_absent_library(scene: Scene, diagnostic: Diagnostic) -> bool:
    """A library that isn't installed may be on the node, or never be needed."""
    if diagnostic.rule != "import-not-found":
        return False
    module = _QUOTED.findall(diagnostic.message)[0]
    if module.startswith("."):
        return False
    if first_part(module) in sys.stdlib_module_names:
        return "." not in module or "._" in module
    return not scene.before.modules.is_installed(module) and not scene.after.modules.is_installed(module)


def _absolute(code: Code, module: str, node: ast.AST) -> str:
    for holder in (node, *ancestors(code.tree, node)):
        if isinstance(holder, ast.ImportFrom):
            return imported_from(holder, code.package)
    return module


def _may_be_module(scene: Scene, code: Code, node: ast.AST, diagnostic: Diagnostic) -> bool:
    module = _absolute(code, _QUOTED.findall(diagnostic.message)[0], node)
    if first_part(module) in sys.stdlib_module_names:
        return scene.after.modules.find(module) is not None
    if scene.before.modules.find(module):
        return scene.after.modules.find(module) is not None
    return Supply(scene.after).has_module(module) != "no" or _is_built(scene, module)


def _is_built(scene: Scene, module: str) -> bool:
    """A private module that upstream's own code imports too is one that a build makes."""
    if not last_part(module).startswith("_"):
        return False
    files = scene.package_files(first_part(module))
    upstreams = [data for path, data in files.items() if path not in scene.revisions]
    return _any_has(upstreams, rb"(?:import|from) [\w.]*\b%b\b" % re.escape(last_part(module).encode()))


def _may_be_member(scene: Scene, code: Code, module: str, name: str) -> bool:
    assignment = rb"\b%b\.%b\s*=[^=]" % (re.escape(last_part(module).encode()), re.escape(name.encode()))
    if first_part(module) in sys.stdlib_module_names and not scene.after.modules.find(module):
        is_there = name.startswith("_")  # the stubs leave private names out
    else:
        is_there = Supply(scene.after).has_member(module, name) != "no" or _is_built(scene, f"{module}.{name}")
    if is_there:
        return True
    files = _files_near(scene, code, module)
    return _any_has(files, assignment) or _is_registered(files, module, name)


def _is_read_elsewhere(scene: Scene, code: Code, node: ast.AST, module: str) -> bool:
    """What several of upstream's files read from a module is there, unless the patch has taken it away."""
    written = dotted_name(node) if isinstance(node, ast.Attribute) else None
    if not written or Supply(scene.before).has_member(module, last_part(written)) != "no":
        return False
    use = re.compile(rb"(?m)^[^#\n]*(?<![\w.])%b\b" % re.escape(written.encode()))
    edited = {*scene.revisions, *scene.patched_earlier}
    others = [data for path, data in scene.package_files(first_part(code.name)).items() if path not in edited]
    return sum(written.encode() in data and bool(use.search(data)) for data in others) > 1  # one use may be stale


def _is_registered(files: Sequence[bytes], module: str, name: str) -> bool:
    """A registry may set a module's members under computed names, which are those of classes or functions."""
    setters = [data for data in files if b"setattr(" in data]
    if not _any_has(setters, rb"""setattr\(\s*(?:\w+\.)*%b,\s*[^\s"']""" % re.escape(last_part(module).encode())):
        return False
    return _any_has(files, rb"^(?:class|def) %b\b" % re.escape(name.encode()))


def _is_made_builtin(scene: Scene, code: Code, name: str) -> bool:
    """Whether the package adds the name to the builtins, and upstream's version of this file relies on that."""
    revision = scene.revisions.get(code.path)
    old = revision.old if revision else None
    if not old or name in old.globals:
        return False
    names = Names(old.tree)
    if not any(use.node.id == name and use.scope.owner_of(name) is names.module for use in names.uses):
        return False
    setting = rb"""builtins?_*(?:\.|\.__dict__\[["']|, *["'])%b(?:["']\]?)? *[=,]""" % re.escape(name.encode())
    files = _files_near(scene, code, code.name)
    return _any_has(files, setting) or (name == "_" and _any_has(files, rb"gettext\w*\.install\("))


def _may_be_attribute(scene: Scene, code: Code, node: ast.AST, diagnostic: Diagnostic) -> bool:
    """Whether something that ty doesn't follow may give the object this attribute."""
    kind, name = _QUOTED.findall(diagnostic.message)[0], subject_of(diagnostic)
    word = re.escape(name.encode())
    files = _files_near(scene, code, code.name)
    spelling = [data for data in files if name.encode() in data]
    from_outside = rb"(?<!\bself)\.%b\s*(?::[^=\n]*)?=[^=]" % word
    by_its_name = rb"""(?:setattr|hasattr|getattr|register_\w+|patch\.object)\([^\n]*["']%b["']""" % word
    if _any_has(spelling, from_outside) or _any_has(spelling, by_its_name):
        return True
    if name in _OF_RAY_HANDLES:
        return True
    owner = _class_name(code, node, kind)
    homes = [data for data in files if re.search(rb"class +%b\b" % re.escape(owner.encode()), data)]
    if not homes:  # the stubs of a library leave private names out
        # A library may add to another's classes, as transformers does to loggers.
        is_in_use = sum(ast.unparse(node).encode() in data for data in set(spelling)) > 1 and owner[:1].isupper()
        # The object may be of a subclass that the stubs leave out, and then the line's author has said so.
        is_vouched_for = bool(_IGNORES_TYPES.search(code.source.data.splitlines()[diagnostic.line - 1]))
        return name.startswith("_") or is_in_use or is_vouched_for or owner in ("Namespace", "object", "ModuleType")
    if any(_SETS_ANY_ATTRIBUTE.search(data) for data in homes):
        return True
    # The object may be of a subclass, as a mixin's always is, and that may have other bases too.
    definition = rb"def +%b\b|self\.%b\b[^=\n(]*=[^=]|^[ \t]+%b *[:=]" % (word, word, word)
    has_subclasses = bool(derived_classes([owner.encode()], files)) or "Mixin" in owner
    return (has_subclasses or _is_handed_in(code, node)) and _any_has(spelling, definition)


def _is_handed_in(code: Code, node: ast.AST) -> bool:
    """Whether the attribute's object is a local whose class is only declared, and so may be any with that attribute."""
    name = dotted_name(node.value) if isinstance(node, ast.Attribute) else None
    functions = [each for each in ancestors(code.tree, node) if isinstance(each, Function)]
    if not name or "." in name or name in ("self", "cls") or not functions:
        return False
    sites = code.sites(functions[-1]).get(name, [])
    if not sites:  # a comprehension's, perhaps
        return name not in code.globals
    return any(not (site.value and last_name(site.value)[:1].isupper()) for site in sites)


def _is_only_declared(code: Code, node: ast.AST, diagnostic: Diagnostic) -> bool:
    """Whether the callee is a variable or a decorator's result, which an annotation only roughly describes."""
    calls = [each for each in (*ancestors(code.tree, node), node) if isinstance(each, ast.Call)]
    names = [last_name(call.func) for call in calls[-2:]]
    if "`_IOBase." in diagnostic.message:
        return True
    is_nameless = not re.search(r"(function|method|class|of|to) `[\w.]+`(:|$)", diagnostic.message)
    is_constructor = is_nameless or ".__init__`" in diagnostic.message
    return is_constructor and not any(name.lstrip("_")[:1].isupper() or name in ("__init__", "cls") for name in names)


def _has_unseen_fields(scene: Scene, code: Code, node: ast.AST) -> bool:
    """Whether the callee is a class that inherits its arguments from a library which isn't installed."""
    calls = [each for each in (*ancestors(code.tree, node)[-2:], node) if isinstance(each, ast.Call)]
    resolver = scene.after.resolver(code)
    for call in calls:
        callee = resolver.meaning(code, call.func)
        if not isinstance(callee, ClassObject):
            continue
        for base in resolver.classes.mro(callee):
            if isinstance(base, ClassObject) and "__init__" in dict(definitions(base.node)):
                break
            library = first_part(base.name) if isinstance(base, External) else ""
            if library and library not in sys.stdlib_module_names and not scene.after.modules.is_installed(library):
                return True
    return False


def _has_declared_length(scene: Scene, code: Code, node: ast.AST) -> bool:
    """A function often returns more values than its annotation says."""
    assignment = ancestors(code.tree, node)[-1]
    value = getattr(assignment, "value", None)
    if not isinstance(value, ast.Call | ast.Await):
        return not isinstance(value, ast.Tuple | ast.List)
    name = last_name(value.value if isinstance(value, ast.Await) else value)
    for path, data in scene.package_files(first_part(code.name)).items():
        other = scene.code_at(path) if f"def {name}(".encode() in data else None
        if not other:
            continue
        for qualified, definition in definitions(other.tree):
            if last_part(qualified) == name and not _returns_what_it_declares(definition):
                return True
    return False


def _returns_what_it_declares(function: ast.AST) -> bool:
    declared = getattr(function, "returns", None)
    if not isinstance(declared, ast.Subscript) or not isinstance(declared.slice, ast.Tuple):
        return declared is None
    values = [each.value for each in own_statements(function) if isinstance(each, ast.Return)]
    return all(isinstance(value, ast.Tuple) and len(value.elts) == len(declared.slice.elts) for value in values)


def _may_be_overridden(scene: Scene, code: Code, node: ast.AST, diagnostic: Diagnostic) -> bool:
    """Whether the object may be of another class than its declared one, whose method does take the arguments."""
    method = re.search(r"bound method `(\w+)\.(\w+)`", diagnostic.message)
    calls = [each for each in (*ancestors(code.tree, node), node) if isinstance(each, ast.Call)]
    calls = [call for call in calls if method and last_name(call.func) == method[2]]
    if not method or not calls:
        return False
    files = scene.package_files(first_part(code.name))
    is_protocol = _any_has(files.values(), rb"class %b\([^)]*Protocol" % method[1].encode())
    family = derived_classes([method[1].encode()], files.values())
    for path, data in files.items():
        other = scene.code_at(path) if f"def {method[2]}(".encode() in data else None
        if not other:
            continue
        for name, definition in definitions(other.tree):
            owner, _, its_name = name.rpartition(".")
            is_kin = owner != method[1] and (is_protocol or owner.encode() in family)
            if is_kin and its_name == method[2] and isinstance(definition, Function) and binds(definition, calls[-1]):
                return True
    return False


def _class_name(code: Code, node: ast.AST, kind: str) -> str:
    if "Self@" in kind:
        classes = [holder for holder in ancestors(code.tree, node) if isinstance(holder, ast.ClassDef)]
        is_own = isinstance(node, ast.Attribute) and (dotted_name(node.value) or last_name(node.value))
        return classes[-1].name if classes and is_own else ""
    return last_part(re.sub(r"^type\[|^<class '|['\[\] ].*", "", kind))


def _files_near(scene: Scene, code: Code, module: str) -> list[bytes]:
    packages = {first_part(code.name), first_part(module)} - sys.stdlib_module_names
    return [code.source.data, *(data for package in sorted(packages) for data in scene.package_files(package).values())]


def _any_has(files: Iterable[bytes], pattern: bytes) -> bool:
    compiled = re.compile(pattern, re.MULTILINE)
    return any(compiled.search(data) for data in files)
