"""Loads spec files, with the packs and files that they use."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from imagepatch.core import limits
from imagepatch.core.errors import UsageError, choose_from
from imagepatch.core.fields import WORDS, key, names_of, one_of
from imagepatch.core.results import Origin
from imagepatch.spec.choice import refuse_unknown_ids
from imagepatch.spec.files import Moved, SpecFiles
from imagepatch.spec.find import DEFAULT_SPEC, find_specs
from imagepatch.spec.identity import spec_name
from imagepatch.spec.model import Goal, NamedPython, NativeCodeLoads, NotImported, Patch, Pythons, Spec
from imagepatch.spec.packs import pack_name
from imagepatch.spec.patch import read_patch
from imagepatch.spec.reader import Reader, check_keys
from imagepatch.spec.yaml_nodes import Items, Node, Scalar, Table, compose, spec_error, spec_text

GOALS: dict[str, type[Goal]] = {"not_imported": NotImported, "native_code_loads": NativeCodeLoads}
SECTIONS = ("use", "params", "pythons", "patches", "expect")


@dataclass(frozen=True, kw_only=True)
class Header:
    version: str = key(one_of("1")._replace(schema={"const": 1}), "The format's version, which is 1.")
    description: str = key(WORDS, "What the spec is for, in a line.", "")


def load(
    sources: Sequence[str],
    params: Mapping[str, str],
    moved: Moved | None = None,
    drafts: Mapping[str, bytes] | None = None,
    hashes: Mapping[str, str] | None = None,
) -> Spec:
    """`params` override those that the specs declare."""
    loader = _Loader(params, SpecFiles(moved, drafts, hashes))
    sources = tuple(sources) or (DEFAULT_SPEC,)
    for source in sources:
        loader.load_source(source)
    if unknown := [name for name in params if name not in loader.settable]:
        hint = choose_from(unknown[0], sorted(loader.settable)) if loader.settable else "these specs have no params"
        raise UsageError(f"--set {unknown[0]}: no spec has such a param", hint)
    refuse_unknown_ids(list(loader.patches.values()))
    return Spec(
        ids=tuple(loader.patches),
        patches=tuple(loader.patches.values()),
        goals=tuple(loader.goals),
        sources=sources,
        params=dict(params),
        files=tuple(dict.fromkeys(os.path.normpath(path) for path in loader.files.read)),
        large_files=loader.files.large,
        pythons=tuple(loader.pythons),
        names=tuple(loader.names),
        globbed_folders=tuple(sorted(set(loader.files.globbed))),
        has_absolute_files=loader.files.has_absolute,
    )


def read_document(path: str, files: SpecFiles | None = None) -> tuple[Header, Table]:
    """One spec file, of which only the header and the names of the sections are checked yet."""
    try:
        data = (files or SpecFiles()).content(path, limits.SPEC_BYTES)
    except (OSError, ValueError) as error:
        raise UsageError(f"{path}: can't read the spec: {getattr(error, 'strerror', None) or error}") from None
    reader = Reader({}, "", SpecFiles())
    table = reader.table(compose(spec_text(data, path), path), "a spec")
    version = table.values.get("version")
    if isinstance(version, Scalar) and version.text.isdecimal() and version.text.lstrip("0") not in ("", "1"):
        raise spec_error(version.origin, f"this imagepatch reads version 1, not {version.text}", "upgrade imagepatch")
    check_keys(table, [*names_of(Header), *SECTIONS], "a spec")
    return reader.build(Header, table, "a spec"), table


class _Loaded(NamedTuple):
    params: dict[str, object]
    used_at: Origin
    patches: list[Patch]


class _Loader:
    def __init__(self, overrides: Mapping[str, str], files: SpecFiles) -> None:
        self.patches: dict[str, Patch] = {}
        self.goals: list[Goal] = []
        self.pythons: list[NamedPython] = []
        self.files = files
        self.settable: set[str] = set()
        self.names: list[str] = []
        self._source = ""  # the name of what is being loaded for the user
        self._overrides = overrides
        self._loaded: dict[str, _Loaded] = {}  # by real path
        self._loading: list[str] = []

    def load_source(self, source: str) -> None:
        paths = [source] if self.files.is_draft(source) else find_specs(source)
        for path in paths:
            is_one_of_a_folder = path == os.path.join(source, os.path.basename(path)) and not path.endswith(
                DEFAULT_SPEC
            )
            self._source = spec_name(source if is_one_of_a_folder else path)
            self.names.append(self._source)
            self.load(path, {}, Origin(path, 0))

    def load(self, path: str, given: Mapping[str, Node], used_at: Origin) -> list[Patch]:
        """Returns the file's patches with those of what it uses. A file that is used twice is loaded once."""
        self._refuse_endless_use(path, used_at)
        _, table = read_document(path, self.files)
        params = self._params(path, table, given)
        values = {name: _plain(node) for name, node in params.items()}
        real = os.path.realpath(path)
        if real not in self._loaded:
            self._loading.append(path)
            self._loaded[real] = _Loaded(values, used_at, self._sections(path, table, params))
            self._loading.pop()
        first = self._loaded[real]
        if values != first.params:
            message = f"{os.path.basename(path)} is used with other params at {first.used_at}"
            raise spec_error(used_at, message, "use it once, or with the same values")
        return first.patches

    def _refuse_endless_use(self, path: str, used_at: Origin) -> None:
        for index, user in enumerate(self._loading):
            if os.path.realpath(user) == os.path.realpath(path):
                cycle = " -> ".join([*self._loading[index:], path])
                raise spec_error(used_at, f"specs use each other: {cycle}", "remove one of these `use` entries")
        if len(self._loading) > limits.USE_DEPTH:
            raise spec_error(used_at, f"`use` goes more than {limits.USE_DEPTH} deep, which is the limit")

    def _params(self, path: str, table: Table, given: Mapping[str, Node]) -> dict[str, Node]:
        """Those that the file declares, overridden by the spec that uses it, and then by --set."""
        declared = table.values.get("params")
        params = dict(Reader({}, "", SpecFiles()).table(declared, "`params`").values) if declared else {}
        stem = os.path.splitext(os.path.basename(path))[0]
        for name, value in given.items():
            if name not in params:
                raise spec_error(value.origin, f"{stem} has no param `{name}`", choose_from(name, params))
            params[name] = value
        for name in params:
            for spelling in (name, f"{stem}.{name}"):
                self.settable.add(spelling)
                if spelling in self._overrides:
                    params[name] = _override(params[name], spelling, self._overrides[spelling])
        return params

    def _sections(self, path: str, table: Table, params: Mapping[str, Node]) -> list[Patch]:
        files = SpecFiles() if pack_name(path) else self.files  # a pack comes with the tool, so no build needs a copy
        files.read.append(path)
        folder = os.path.dirname(path)
        reader = Reader(params, folder, files)
        for python in reader.build(Pythons, table, "a spec").pythons:
            self.pythons.append(NamedPython(python.removeprefix("!"), python.startswith("!"), table.keys["pythons"]))
        used = table.values.get("use")
        patches = self._used_patches(reader, used, folder)
        name = spec_name(path)
        self.names.append(name)
        for node in reader.items(table.values.get("patches"), "`patches`"):
            patches.append(self._add_patch(read_patch(reader, node, name, self._source)))
        goals = reader.items(table.values.get("expect"), "`expect`")
        self.goals += [_read_goal(reader, node, patches) for node in goals]
        if not (patches or goals or used or "patches" in table.values):
            raise spec_error(table.origin, "the spec asks for nothing", "add `patches`, `use` or `expect`")
        return patches

    def _used_patches(self, reader: Reader, used: Node | None, folder: str) -> list[Patch]:
        is_one_name = isinstance(used, Scalar) and used.text
        entries = [used] if used and is_one_name else reader.items(used, "`use`")
        patches: dict[str, Patch] = {}
        for entry in entries:
            name, given = _use_entry(reader, entry)
            for other in find_specs(self.files.current_name(name), folder, entry.origin):
                patches.update({patch.id: patch for patch in self.load(other, given, entry.origin)})
        return list(patches.values())

    def _add_patch(self, patch: Patch) -> Patch:
        if first := self.patches.get(patch.id):
            message = f"the id `{patch.id}` is taken, at {first.origin}"
            raise spec_error(patch.origin, message, "give each patch its own")
        self.patches[patch.id] = patch
        return patch


def _override(declared: Node, spelling: str, text: str) -> Node:
    flag = f"--set {spelling}"
    if isinstance(declared, Items) and text.startswith("["):
        return compose(text, flag)
    return Scalar(text, Origin(flag, 0))


def _read_goal(reader: Reader, node: Node, patches: Sequence[Patch]) -> Goal:
    name, fields, origin = reader.named(node, "goal", GOALS)
    check_keys(fields, names_of(GOALS[name]), f"`{name}`")
    goal: Goal = reader.build(GOALS[name], fields, f"`{name}`", origin=origin, patches=tuple(patches))
    return goal


def _use_entry(reader: Reader, node: Node) -> tuple[str, dict[str, Node]]:
    if isinstance(node, Scalar) and node.text:
        return node.text, {}
    if not isinstance(node, Table) or len(node.values) != 1:
        raise spec_error(node.origin, "a `use` entry is one name", "write `- name` or `- name: {param: value}`")
    ((name, values),) = node.values.items()
    given = reader.table(values, f"`{name}`").values
    return name, {param: _passed_on(reader, value) for param, value in given.items()}


def _passed_on(reader: Reader, value: Node) -> Node:
    """A template is filled from the params of the spec that has it. Without a place, it is a mapping like any other."""
    value = reader.resolve(value)
    return reader.filled(value) if "${" in str(_plain(value)) else value


def _plain(node: Node) -> object:
    """Its value without its lines, for comparing."""
    if isinstance(node, Scalar):
        return node.text
    if isinstance(node, Items):
        return [_plain(item) for item in node.items]
    return {name: _plain(value) for name, value in node.values.items()}
