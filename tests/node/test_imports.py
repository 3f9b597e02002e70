"""A node has nothing installed, and may have the oldest Python that we support."""

import ast
import io
import zipfile
from importlib.util import resolve_name

import pytest
from stdlib_list import stdlib_list
from support.project import REPOSITORY

from imagepatch.node.archive import runtime_archive

STANDARD_LIBRARY = frozenset(stdlib_list("3.10"))


def module_name(path):
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def imports_in(path, source, packages):
    """Also those inside functions. What is taken from one of our `packages` must be a module."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            own_package = module_name(path.rpartition("/")[0])
            module = resolve_name("." * node.level + (node.module or ""), own_package)
            yield module
            if module in packages:
                yield from (f"{module}.{alias.name}" for alias in node.names)


def foreign_imports(sources):
    """Those that neither these files nor the standard library can serve."""
    allowed = STANDARD_LIBRARY | {module_name(path) for path in sources}
    packages = {module_name(path) for path in sources if path.endswith("/__init__.py")}
    return [
        (path, name)
        for path, source in sources.items()
        for name in imports_in(path, source, packages)
        if name not in allowed
    ]


def sources_of(*packages):
    paths = [path for package in packages for path in (REPOSITORY / "imagepatch" / package).rglob("*.py")]
    return {path.relative_to(REPOSITORY).as_posix(): path.read_bytes() for path in paths}


@pytest.mark.parametrize("packages", [["core"], ["core", "node"]])
def test_core_and_node_import_only_the_standard_library(packages):
    assert foreign_imports(sources_of(*packages)) == []


def test_the_runtime_has_all_that_it_imports():
    with zipfile.ZipFile(io.BytesIO(runtime_archive())) as archive:
        assert foreign_imports({name: archive.read(name) for name in archive.namelist()}) == []


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("import urllib3", "urllib3"),
        ("def read():\n    import tomllib", "tomllib"),
        ("from pkg import left_out", "pkg.left_out"),
        ("from .left_out import name", "pkg.left_out"),
    ],
)
def test_a_foreign_import_is_found(code, name):
    assert foreign_imports({"pkg/__init__.py": "", "pkg/main.py": code}) == [("pkg/main.py", name)]
