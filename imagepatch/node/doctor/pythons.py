"""The Python environments of a system, and the native files in each. Patching asks `pyenv/` instead."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from imagepatch.core.trees.tree import Tree
from imagepatch.node.meson_editable import meson_install_plan
from imagepatch.node.packages import USUAL_PREFIXES, python_on_path
from imagepatch.node.wheel_record import record_rows

IS_LIBRARY = re.compile(r".*\.so(\.\d+)*")
_VENV_HOMES = ("/opt", "/app", "/workspace", "/root", "/home/*", "/srv", "")
_OTHER_PREFIXES = ("/opt/*", "/opt/*/envs/*", "/root/*conda*", "/root/*conda*/envs/*", "/home/*/*conda*")
_MAPPED_FOLDER = re.compile(r"""['"](/[^'"]+)['"]""")  # in the finder of an editable install
_WITHOUT_LIBRARIES = frozenset({"__pycache__", "include", "node_modules", "build", "third_party", "tests", "test"})
_MOST_FOLDERS = 3000  # in one package


class Package(NamedTuple):
    """An installed distribution, or a folder that none lists."""

    name: str  # as pip has it
    version: str
    metadata: str  # the path of that file, or empty
    libraries: tuple[str, ...]  # extension modules too

    def __str__(self) -> str:
        return f"{self.name} {self.version}".strip()


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


class Python:
    """`interpreter` may be missing, as it is for a venv whose base is out of reach."""

    def __init__(self, tree: Tree, interpreter: str | None, sites: list[str]) -> None:
        self._tree, self.interpreter, self.sites = tree, interpreter, sites

    @cached_property
    def owners(self) -> dict[str, dict[str, str]]:
        """For each installed file, the .dist-info folders that list it, with the hash that each gives."""
        owners: dict[str, dict[str, str]] = {}
        for site in self.sites:
            for dist_info in self._tree.glob(f"{site}/*.dist-info"):
                for row in record_rows(self._tree, dist_info):
                    if row.hash:
                        owners.setdefault(f"{site}/{row.path}", {})[dist_info] = row.hash
        return owners

    @cached_property
    def packages(self) -> list[Package]:
        """Those that have native files."""
        by_owner: dict[str, list[str]] = {}
        for path, owners in self.owners.items():
            if ".so" in path and IS_LIBRARY.fullmatch(path) and self._tree.is_file(path):
                by_owner.setdefault(max(owners), []).append(posixpath.normpath(path))
        packages = []
        for dist_info, libraries in by_owner.items():
            name, _, version = posixpath.basename(dist_info).removesuffix(".dist-info").partition("-")
            packages.append(Package(canonical(name), version, f"{dist_info}/METADATA", tuple(libraries)))
        return packages + list(self._unlisted_packages())

    @cached_property
    def libraries(self) -> list[str]:
        return [path for package in self.packages for path in package.libraries]

    def package_of(self, path: str) -> Package | None:
        return self._package_by_file.get(self._tree.real(path))

    @cached_property
    def _package_by_file(self) -> dict[str, Package]:
        return {self._tree.real(path): package for package in self.packages for path in package.libraries}

    def _unlisted_packages(self) -> Iterator[Package]:
        """Editable installs, and what apt, conda or `cp` has put there."""
        listed = {path for path in self.owners if ".so" in path}
        for top in self._unlisted_tops():
            libraries = tuple(path for path in self._libraries_under(top) if path not in listed)
            if libraries:
                yield Package(canonical(posixpath.basename(top).partition(".")[0]), "", "", libraries)

    def _unlisted_tops(self) -> list[str]:
        tops = []
        for site in self.sites:
            inside = (path.removeprefix(f"{site}/") for path in self.owners if path.startswith(site))
            listed = {path.partition("/")[0] for path in inside} - {"nvidia"}  # many wheels share that one
            tops += [f"{site}/{name}" for name in sorted(self._tree.names(site) - listed)]
            tops += self._editable_packages(site)
        return list(dict.fromkeys(tops))

    def _editable_packages(self, site: str) -> list[str]:
        tree = self._tree
        folders = []
        for pth in tree.glob(f"{site}/*.pth"):
            roots = [line for line in tree.text(pth).splitlines() if line.startswith("/")]
            folders += [f"{root}/{name}" for root in roots for name in sorted(tree.names(root))]
        for finder in tree.glob(f"{site}/__editable__*finder.py"):
            mapping = next((line for line in tree.text(finder).splitlines() if line.startswith("MAPPING")), "")
            folders += _MAPPED_FOLDER.findall(mapping)
        for finder in tree.glob(f"{site}/_*_editable_loader.py"):
            folders += meson_install_plan(tree, finder).values()
        return [path for path in folders if IS_LIBRARY.fullmatch(path) or tree.is_file(f"{path}/__init__.py")]

    def _libraries_under(self, top: str) -> Iterator[str]:
        todo = [top]
        for path in todo:
            name = posixpath.basename(path)
            if IS_LIBRARY.fullmatch(name) and self._tree.is_file(path):
                yield path
            elif _may_hold_libraries(name) and len(todo) < _MOST_FOLDERS:
                inner = sorted(self._tree.names(path))
                todo += [f"{path}/{each}" for each in inner if ".so" in each or _may_hold_libraries(each)]


def _may_hold_libraries(name: str) -> bool:
    return ("." not in name or name.endswith(".libs")) and name not in _WITHOUT_LIBRARIES


def find_pythons(tree: Tree, variables: Mapping[str, str]) -> list[Python]:
    """That on PATH comes first. Each site folder belongs to one."""
    pythons: dict[str, Python] = {}
    seen = set()
    for prefix in _prefixes(tree, variables):
        for site in map(tree.real, tree.glob(f"{prefix}/lib*/python3*/*-packages")):
            if site in seen:
                continue
            seen.add(site)
            interpreter = _interpreter(tree, prefix, site)
            # Debian's one interpreter has site folders under both /usr and /usr/local.
            is_debians = site.endswith("dist-packages") and interpreter
            key = tree.real(interpreter or "/") if is_debians else posixpath.dirname(site).replace("/lib64/", "/lib/")
            pythons.setdefault(key, Python(tree, interpreter, [])).sites.append(site)
    return list(pythons.values())


def python_of(tree: Tree, variables: Mapping[str, str], site: str) -> Python | None:
    """The environment that has a site folder; without a folder, the first."""
    for python in find_pythons(tree, variables):
        if not site or site in python.sites:
            return python
    prefix = site.rpartition("/lib")[0]
    return Python(tree, _interpreter(tree, prefix, site), [site]) if site else None


def _prefixes(tree: Tree, variables: Mapping[str, str]) -> list[str]:
    on_path = python_on_path(tree, variables)
    prefixes = [posixpath.dirname(posixpath.dirname(on_path))] if on_path else []
    prefixes += [variables[name] for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if variables.get(name, "")[:1] == "/"]
    prefixes += USUAL_PREFIXES
    if tree.is_dir("/run/systemd/system"):
        return prefixes  # somebody's own machine, whose other environments belong to other projects
    for home in _VENV_HOMES:
        places = ("venv", ".venv", "*venvs/*") if not home else ("*", ".venv", "*/.venv", "*/venv", "*venvs/*")
        prefixes += [posixpath.dirname(path) for place in places for path in tree.glob(f"{home}/{place}/pyvenv.cfg")]
    prefixes += [
        path for pattern in _OTHER_PREFIXES for path in tree.glob(pattern) if tree.is_dir(f"{path}/conda-meta")
    ]
    return list(dict.fromkeys(prefixes))


def _interpreter(tree: Tree, prefix: str, site: str) -> str | None:
    name = posixpath.basename(posixpath.dirname(site))
    folders = ["/usr/bin"] if site.endswith("dist-packages") else []
    paths = [f"{folder}/{each}" for folder in (*folders, f"{prefix}/bin") for each in (name, "python3", "python")]
    return next((path for path in paths if tree.is_file(path)), None)
