"""Loads spec files, with the packs and files that they use."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from imagepatch.core import limits
from imagepatch.core.errors import UsageError, choose_from, nearest
from imagepatch.core.fields import WORDS, key, keys_of, one_of
from imagepatch.core.results import Origin
from imagepatch.spec.model import Location, NotImported, Patch, PlacedStep, Spec
from imagepatch.spec.nodes import Items, Node, Scalar, Table, compose, spec_error, spec_text
from imagepatch.spec.packs import pack_paths
from imagepatch.spec.reader import Reader, check_keys, read_limited
from imagepatch.steps.base import FileStep
from imagepatch.steps.registry import STEPS, step_class

DEFAULT_SPEC = "imagepatch.yaml"
GOALS = {"not_imported": NotImported}
SECTIONS = ("use", "params", "patches", "expect")


@dataclass(frozen=True, kw_only=True)
class Header:
    version: str = key(one_of("1")._replace(schema={"const": 1}), "The format's version, which is 1.")
    description: str = key(WORDS, "What the spec is for, in a line.", "")


def names_of(*classes: type) -> list[str]:
    return [name for cls in classes for name, _ in keys_of(cls)]


def load(sources: Sequence[str], params: Mapping[str, str]) -> Spec:
    loader = _Loader(params)
    sources = tuple(sources) or (DEFAULT_SPEC,)
    for source in sources:
        for path in find_specs(source, "", None):
            loader.load(path, {}, Origin(path, 0))
    for name in params.keys() - loader.settable:
        hint = choose_from(name, sorted(loader.settable)) if loader.settable else "these specs have no params"
        raise UsageError(f"--set {name}: no spec has such a param", hint)
    files = tuple(dict.fromkeys(os.path.normpath(path) for path in loader.files))
    return Spec(tuple(loader.patches.values()), tuple(loader.goals), sources, dict(params), files)


def find_specs(name: str, folder: str, origin: Origin | None) -> list[str]:
    """A file, a pack, or every spec in a folder. A pack beats a folder of its name, which is often the checkout."""
    path, packs = os.path.join(folder, name), pack_paths()
    if name in packs and not os.path.isfile(path):
        return [packs[name]]
    if os.path.isdir(path):
        entries = sorted(entry for entry in os.listdir(path) if entry.endswith((".yaml", ".yml")) and entry[0] != ".")
        if entries:
            return [os.path.join(path, entry) for entry in ([DEFAULT_SPEC] if DEFAULT_SPEC in entries else entries)]
        problem, hint = f"the folder {path} holds no .yaml file", "name a spec file or a pack"
    elif os.path.exists(path):
        return [path]
    elif name == DEFAULT_SPEC and os.path.isfile(path.replace(".yaml", ".yml")):
        return [path.replace(".yaml", ".yml")]
    else:
        close = nearest(name, packs)
        problem = f"there is no file or pack named {path}"
        hint = (
            f"did you mean the pack `{close}`?"
            if close
            else "`imagepatch list` shows the packs; `imagepatch init` starts a spec"
        )
    raise spec_error(origin, problem, hint) if origin else UsageError(problem, hint)


def read_document(path: str) -> tuple[Header, Table]:
    try:
        data = read_limited(path, limits.SPEC_BYTES)
    except (OSError, ValueError) as error:
        raise UsageError(f"{path}: can't read the spec: {getattr(error, 'strerror', None) or error}") from None
    reader = Reader({}, "", [])
    table = reader.table(compose(spec_text(data, path), path), "a spec")
    version = table.values.get("version")
    if isinstance(version, Scalar) and version.text.isdecimal() and version.text.lstrip("0") not in ("", "1"):
        raise spec_error(version.origin, f"this imagepatch reads version 1, not {version.text}", "upgrade imagepatch")
    check_keys(table, [*names_of(Header), *SECTIONS], "a spec")
    return reader.build(Header, table, "a spec"), table


class _Loader:
    def __init__(self, overrides: Mapping[str, str]) -> None:
        self.patches: dict[str, Patch] = {}
        self.goals: list[NotImported] = []
        self.files: list[str] = []
        self.settable: set[str] = set()
        self._overrides = overrides
        self._loaded: dict[str, tuple[object, Origin, list[Patch]]] = {}
        self._loading: dict[str, str] = {}

    def load(self, path: str, given: Mapping[str, Node], used_at: Origin) -> list[Patch]:
        """Returns the file's patches with those of what it uses. A file that is used twice is loaded once."""
        real = os.path.realpath(path)
        if real in self._loading:
            cycle = [*list(self._loading.values())[list(self._loading).index(real) :], path]
            raise spec_error(
                used_at, f"specs use each other: {' -> '.join(cycle)}", "remove one of these `use` entries"
            )
        if len(self._loading) > limits.USE_DEPTH:
            raise spec_error(used_at, f"`use` goes more than {limits.USE_DEPTH} deep, which is the limit")
        _, table = read_document(path)
        params = self._params(path, table, given)
        values = {name: _plain(node) for name, node in params.items()}
        if real not in self._loaded:
            self._loading[real] = path
            self._loaded[real] = values, used_at, self._sections(path, table, params)
            del self._loading[real]
        first_values, first_use, patches = self._loaded[real]
        if values != first_values:
            raise spec_error(
                used_at,
                f"{os.path.basename(path)} is used with other params at {first_use}",
                "use it once, or with the same values",
            )
        return patches

    def _params(self, path: str, table: Table, given: Mapping[str, Node]) -> dict[str, Node]:
        declared = table.values.get("params")
        params = dict(Reader({}, "", []).table(declared, "`params`").values) if declared else {}
        stem = os.path.splitext(os.path.basename(path))[0]
        for name, value in given.items():
            if name not in params:
                raise spec_error(value.origin, f"{stem} has no param `{name}`", choose_from(name, params))
            params[name] = value
        for name in params:
            for spelling in (name, f"{stem}.{name}"):
                self.settable.add(spelling)
                if (text := self._overrides.get(spelling)) is not None:
                    flag = f"--set {spelling}"
                    listed = isinstance(params[name], Items) and text.startswith("[")
                    params[name] = compose(text, flag) if listed else Scalar(text, Origin(flag, 0))
        return params

    def _sections(self, path: str, table: Table, params: Mapping[str, Node]) -> list[Patch]:
        is_pack = path in pack_paths().values()
        self.files += [] if is_pack else [path]
        folder = os.path.dirname(path)
        reader = Reader(params, folder, [] if is_pack else self.files)
        patches: dict[str, Patch] = {}
        used = table.values.get("use")
        for node in [used] if isinstance(used, Scalar) and used.text else reader.items(used, "`use`"):
            name, given = _use_entry(reader, node)
            for other in find_specs(name, folder, node.origin):
                patches.update({patch.id: patch for patch in self.load(other, given, node.origin)})
        for node in reader.items(table.values.get("patches"), "`patches`"):
            patch = _read_patch(reader, node)
            if first := self.patches.get(patch.id):
                raise spec_error(
                    patch.origin, f"the id `{patch.id}` is taken, at {first.origin}", "give each patch its own"
                )
            self.patches[patch.id] = patches[patch.id] = patch
        goals = reader.items(table.values.get("expect"), "`expect`")
        for node in goals:
            name, fields, origin = reader.named(node, "goal", GOALS)
            check_keys(fields, names_of(GOALS[name]), f"`{name}`")
            self.goals.append(
                reader.build(GOALS[name], fields, f"`{name}`", origin=origin, patches=tuple(patches.values()))
            )
        if not (patches or goals or used or "patches" in table.values):
            raise spec_error(table.origin, "the spec asks for nothing", "add `patches`, `use` or `expect`")
        return list(patches.values())


def _use_entry(reader: Reader, node: Node) -> tuple[str, dict[str, Node]]:
    if isinstance(node, Scalar) and node.text:
        return node.text, {}
    if not isinstance(node, Table) or len(node.values) != 1:
        raise spec_error(node.origin, "a `use` entry is one name", "write `- name` or `- name: {param: value}`")
    ((name, values),) = node.values.items()
    return name, {param: reader.resolve(value) for param, value in reader.table(values, f"`{name}`").values.items()}


def _read_patch(reader: Reader, node: Node) -> Patch:
    table = reader.table(node, "a patch")
    check_keys(table, [*names_of(Patch, Location), "steps"], "a patch")
    location = reader.build(Location, table, "a patch")
    items = reader.items(table.values.get("steps"), "`steps`")
    steps = tuple(step for item in items for step in _read_step(reader, item, location, table))
    if not steps:
        raise spec_error(table.origin, "a patch needs `steps`", f"list one or more of: {', '.join(STEPS)}")
    return reader.build(Patch, table, "a patch", steps=steps, origin=table.origin)


def _read_step(reader: Reader, node: Node, location: Location, patch: Table) -> list[PlacedStep]:
    name, table, origin = reader.named(node, "step", STEPS)
    cls = step_class(name)
    own = names_of(cls)
    on_files = issubclass(cls, FileStep)
    check_keys(table, own + names_of(Location) * on_files, f"`{name}`")
    step = reader.build(cls, table._replace(origin=origin), f"`{name}`")
    if parts := step.parts():
        beside = tuple(p.path for p in parts if "/" in p.path)[:20]
        return [PlacedStep(p.kind, p.step, Location(file=(p.path,), beside=beside), origin, table.keys) for p in parts]
    others = {key: value for key, value in table.values.items() if key not in own}
    location = reader.build(Location, table._replace(values=others), f"`{name}`") or location
    if on_files and not location:
        raise spec_error(origin, f"`{name}` has nothing to work on", "give the patch a `module` or a `file`")
    inherited = {key: patch.keys[key] for key in names_of(Location) if key in patch.keys}
    return [PlacedStep(name, step, location, origin, {**inherited, **table.keys})]


def _plain(node: Node) -> object:
    if isinstance(node, Scalar):
        return node.text
    if isinstance(node, Items):
        return [_plain(item) for item in node.items]
    return {name: _plain(value) for name, value in node.values.items()}
