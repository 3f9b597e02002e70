"""Packs the node runtime as a zipapp, from the very modules that the tool uses."""

import io
import zipfile
from functools import cache
from pathlib import Path

_SOURCES = (
    "core/__init__.py",
    "core/limits.py",
    "core/text.py",
    "core/trees/__init__.py",
    "core/trees/blob.py",
    "core/trees/folder.py",
    "core/trees/tree.py",
    "node/**/*.py",
)
_MAIN = """\
import sys, zipimport

class Importer(zipimport.zipimporter):
    def get_filename(self, name):  # Python's own compiles the module to learn this, and then again to run it
        ending = "/__init__.py" if self.is_package(name) else ".py"
        return f"{self.archive}/{name.replace('.', '/')}{ending}"

sys.path_hooks.insert(0, Importer)
from imagepatch.node.main import main

raise SystemExit(main())
"""
# For a Python that has nothing installed: `python -I -S -c BOOTSTRAP ARGS`, with the archive on standard input.
BOOTSTRAP = """\
import os, runpy, sys
archive = os.memfd_create("imagepatch-node")
with open(archive, "wb", closefd=False) as file:
    file.write(sys.stdin.buffer.read())
runpy.run_path("/proc/self/fd/%d" % archive, run_name="__main__")
"""


def is_whole_runtime(program: bytes) -> bool:
    """Whether this is the undamaged runtime of some release. Its members' checksums tell."""
    try:
        with zipfile.ZipFile(io.BytesIO(program)) as archive:
            is_ours = {"__main__.py", "imagepatch/node/main.py"}.issubset(archive.namelist())
            return is_ours and program.startswith(b"#!") and archive.testzip() is None
    except (zipfile.BadZipFile, EOFError, NotImplementedError, RuntimeError, ValueError, OSError):
        return False


@cache
def runtime_archive() -> bytes:
    """The same bytes on every machine: no dates, no compression, no bytecode."""
    members = {"__main__.py": _MAIN.encode(), "imagepatch/__init__.py": b""}
    package = Path(__file__).parents[1]
    for pattern in _SOURCES:
        for path in package.glob(pattern):
            members[f"imagepatch/{path.relative_to(package)}"] = path.read_bytes()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in sorted(members.items()):
            archive.writestr(zipfile.ZipInfo(name), data)
    return buffer.getvalue()
