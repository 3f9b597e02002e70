"""Finds the files that an edit may concern besides its own: those that name something whose shape has changed."""

import ast
import posixpath
import re
from collections.abc import Iterator, Sequence, Set

from imagepatch.code.environments.modules import Modules
from imagepatch.code.import_time.flow import is_main_guard
from imagepatch.code.index.code import Code
from imagepatch.code.index.overrides import derived_classes
from imagepatch.code.index.provided_names import Supply
from imagepatch.code.syntax.imports import FROM_IMPORT, STAR_IMPORT, Import, aliases_in, bound_object
from imagepatch.code.syntax.parameters import parameters_in
from imagepatch.code.syntax.scopes import bound_name, is_type_checking
from imagepatch.code.syntax.walk import Function, Region, dotted_name, first_part, last_part, nodes_on, own_statements
from imagepatch.plan.gate.environment_change import Scene
from imagepatch.plan.gate.revision import Revision

_Shapes = set[tuple[str, str, object]]  # a scope, a name in it, and all that its users can rely on
_NOT_RUN_BY_JOBS = ("test", "tests")
_REQUIREMENT = re.compile(r"^Requires-Dist: *([\w.-]+)", re.MULTILINE)


def changed_names(scene: Scene) -> set[str]:
    """The names of the modules, definitions, constants and attributes that are gone, or are another kind of thing."""
    names: set[str] = set()
    for revision in scene.revisions.values():
        if revision.change.before.data is None:
            if scene.before.modules.find(revision.module):  # the new file hides another
                names.add(last_part(revision.module))
            continue
        if revision.change.after.data is None or not (revision.old and revision.new):
            names.add(last_part(revision.module))
        if revision.old and revision.new:
            names.update(_changed_in(scene, revision, revision.old, revision.new))
    return names


def _changed_in(scene: Scene, revision: Revision, old: Code, new: Code) -> Iterator[str]:
    old_lines, new_lines = revision.touched
    before, after = _shapes(old, revision.old_scopes, old_lines), _shapes(new, revision.new_scopes, new_lines)
    for scope, name, _ in before - after:
        if name in ("*", "__all__"):
            had, has = (
                Supply(index).names(revision.module, exported=name != "*") for index in (scene.before, scene.after)
            )
            yield from had - has
        else:
            yield last_part(scope) if scope and name.startswith("__") and name.endswith("__") else name
    for scope, name, shape in after - before:
        if shape is ast.Delete:
            yield name
        if scope in revision.old_scopes and scope and name.startswith("__") and name.endswith("__"):
            yield last_part(scope)
        elif name == "__all__" and not scope:
            yield from Supply(scene.before).names(revision.module) - (new.listed or set())


def _shapes(code: Code, scopes: dict[str, Region], lines: list[int]) -> _Shapes:
    shapes: _Shapes = set()
    for name, scope in scopes.items():
        if isinstance(scope, Function):
            stored = [node for node in nodes_on(scope, lines) if isinstance(node, ast.Attribute)]
            shapes.update(("", node.attr, "set") for node in stored if isinstance(node.ctx, ast.Store))
            continue
        statements = own_statements(scope, lines)
        guards = [
            each for each in statements if isinstance(each, ast.If) and (is_type_checking(each) or is_main_guard(each))
        ]
        unreal = {node for guard in guards for each in guard.body for node in ast.walk(each)}
        for statement in statements:
            if statement not in unreal:
                shapes.update((name, bound, shape) for bound, shape in _bound_by(code, statement))
    return shapes


def _bound_by(code: Code, statement: ast.stmt) -> Iterator[tuple[str, object]]:
    for holder, alias in aliases_in([statement]):
        yield bound_name(alias), bound_object(holder, alias, code.package)
    if isinstance(statement, Function):
        parameters = tuple((each.name, each.default is None) for each in parameters_in(statement))
        counts = (len(statement.args.posonlyargs), len(statement.args.args))
        yield statement.name, (type(statement), parameters, counts, _spelled(statement.decorator_list))
    elif isinstance(statement, ast.ClassDef):
        fields = [(each.target, each.value is None) for each in statement.body if isinstance(each, ast.AnnAssign)]
        abstract = [each for each in statement.body if "abstract" in str(_spelled(getattr(each, "decorator_list", [])))]
        header = _spelled([*statement.bases, *statement.decorator_list])
        yield statement.name, (header, tuple((dotted_name(name), lacks) for name, lacks in fields), len(abstract))
    elif isinstance(statement, ast.Delete):
        yield from ((dotted_name(target) or "", ast.Delete) for target in statement.targets)
    elif isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
        for node in ast.walk(statement):
            if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
                yield node.id, _kind_of(node.id, statement.value)


def _kind_of(name: str, value: ast.expr | None) -> object:
    if value and name == "__all__":
        return ast.dump(value)
    if isinstance(value, ast.Constant):
        return type(value.value).__name__  # so `30` is of the kind of `int(text)`
    return dotted_name(value.func) if isinstance(value, ast.Call) else type(value)


def _spelled(nodes: list[ast.expr]) -> tuple[str, ...]:
    return tuple(map(ast.unparse, nodes))


def users_of(scene: Scene, names: Set[str]) -> list[str]:
    """The paths of the files, besides the edited ones, that spell one of the names or of their subclasses'."""
    if not names:
        return []
    files: dict[str, bytes] = {}
    packages = _packages_to_search(scene)
    for package in packages:
        files.update(scene.package_files(package))
    modules = scene.after.modules
    files = {path: data for path, data in files.items() if ".tests." not in modules.name_of(path)}  # no job runs those
    for path in scene.patched_earlier:
        if modules.root_of(path) and modules.tree.is_file(path):
            files[path] = modules.tree.read(path)
    words = {name.encode() for name in names}
    spelling = [data for data in files.values() if any(word in data for word in words)]
    if any(re.search(rb"class +%b\b" % re.escape(word), data) for word in words for data in spelling):
        words |= derived_classes(words, files.values())
    imported = {word for word in words if _was_only_imported(scene, word.decode())}
    found = []
    for path, data in files.items():
        if path in scene.revisions:
            continue
        spelt = {word for word in words if word in data and re.search(rb"%b\b" % re.escape(word), data)}
        if spelt - imported or any(_may_take(data, word, packages) for word in spelt):
            found.append(path)
    return found


def _was_only_imported(scene: Scene, name: str) -> bool:
    """Such a name, as `Optional` or `np`, is in most files, which have imported it by themselves."""
    sites = [site for each in scene.revisions.values() if each.old for site in each.old.globals.get(name, ())]
    is_a_module = any(last_part(each.module) == name for each in scene.revisions.values())
    return bool(sites) and not is_a_module and all(isinstance(site.statement, Import) for site in sites)


def _may_take(data: bytes, name: bytes, packages: Sequence[str]) -> bool:
    """Whether the text may get a top-level name from a module of one of the packages."""
    word = re.escape(name)
    if STAR_IMPORT.search(data) or re.search(rb"\.\s*%b\b|['\":]%b['\"]" % (word, word), data):
        return True
    for origin, listed in FROM_IMPORT.findall(data):
        is_ours = origin.startswith(b".") or first_part(origin.decode()) in packages
        if is_ours and re.search(rb"\b%b\b" % word, listed):
            return True
    return False


def _packages_to_search(scene: Scene) -> list[str]:
    """The edited ones, and those that may import them."""
    modules = scene.after.modules
    edited = {first_part(revision.module) for revision in scene.revisions.values()}
    others: set[str] = set()
    for root in modules.roots:
        if root not in scene.environment.standard_library:
            others.update(set(_top_names(modules, root)) - _of_strangers(modules, root, edited))
    importers = []
    for name in sorted(others - edited):
        texts = scene.package_files(name).values()
        if any(package.encode() in data for data in texts for package in edited):
            importers.append(name)
    return [*sorted(edited), *importers]


def _top_names(modules: Modules, root: str) -> Iterator[str]:
    """Its modules and regular packages. Any other folder may hold a data set."""
    for entry in modules.tree.names(root):
        name = entry.removesuffix(".py")
        is_code = name != entry or modules.tree.is_file(f"{root}/{name}/__init__.py")
        if is_code and name.isidentifier() and name not in _NOT_RUN_BY_JOBS:
            yield name


def _of_strangers(modules: Modules, root: str, edited: Set[str]) -> set[str]:
    """The top names of the root's distributions that require none of the edited packages, or their distributions."""
    tops = {folder: _tops_of(modules, folder) for folder in modules.tree.glob(f"{root}/*.dist-info")}
    ours = {_plain(posixpath.basename(folder).partition("-")[0]) for folder in tops if tops[folder] & edited}
    ours.update(map(_plain, edited))
    strangers: set[str] = set()
    for folder, names in tops.items():
        if ours.isdisjoint(map(_plain, _REQUIREMENT.findall(modules.tree.text(f"{folder}/METADATA")))):
            strangers |= names
    return strangers


def _tops_of(modules: Modules, dist_info: str) -> set[str]:
    return set(re.findall(r"^(\w+)(?:/|\.py,)", modules.tree.text(f"{dist_info}/RECORD"), re.MULTILINE))


def _plain(distribution: str) -> str:
    return re.sub(r"[-_.]+", "_", distribution).lower()
