"""Which wheels and requirements are meant for an environment, as its files tell.

See "Platform compatibility tags" and "Environment Markers" in the PyPA's specifications.
"""

import contextlib
import platform
import posixpath
import re
from typing import NamedTuple

from packaging.tags import Tag, compatible_tags, cpython_tags

from imagepatch.code.environments.environment import Environment
from imagepatch.core.errors import ImagepatchError
from imagepatch.core.trees.tree import Tree
from imagepatch.node.loader.elf import ARM64, X86_64
from imagepatch.targets.ldconfig.glibc import identify_glibc, read_elf
from imagepatch.targets.view import View

_ELF_MACHINES = {X86_64: "x86_64", ARM64: "aarch64", 3: "i686", 21: "ppc64le", 22: "s390x", 40: "armv7l"}
_OCI_MACHINES = {"amd64": "x86_64", "arm64": "aarch64"}
_OLD_NAMES = {17: "manylinux2014", 12: "manylinux2010", 5: "manylinux1"}
_NEWEST = 59  # stands for a release of glibc or of Python that we can't tell


class PythonPlatform(NamedTuple):
    python: str  # such as `3.12` or `3.14t`
    machine: str
    micro: int = _NEWEST
    glibc: int | None = _NEWEST  # 36 for glibc 2.36, and None for musl

    def __str__(self) -> str:
        library = "musl" if self.glibc is None else f"glibc 2.{self.glibc}"
        return f"Python {self.python} on {self.machine} Linux" + ("" if self.glibc == _NEWEST else f" with {library}")

    @property
    def version(self) -> str:
        return f"{self.python.removesuffix('t')}.{self.micro}"

    @property
    def abi(self) -> str:
        return f"cp{self.python.replace('.', '')}"

    @property
    def platforms(self) -> list[str]:
        """The best first."""
        systems = ["musllinux_1_2", "musllinux_1_1"] if self.glibc is None else []
        for minor in range(self.glibc or 0, 4, -1):
            systems.append(f"manylinux_2_{minor}")
            if minor in _OLD_NAMES:
                systems.append(_OLD_NAMES[minor])
        return [f"{system}_{self.machine}" for system in (*systems, "linux")]

    def tags(self) -> list[Tag]:
        """The best first."""
        version = [int(number) for number in self.version.split(".")[:2]]
        own = cpython_tags(version, [self.abi], self.platforms)
        return [*own, *compatible_tags(version, self.abi.removesuffix("t"), self.platforms)]

    def markers(self, extra: str) -> dict[str, str]:
        return {
            "extra": extra,
            "implementation_name": "cpython",
            "implementation_version": self.version,
            "os_name": "posix",
            "platform_machine": self.machine,
            "platform_python_implementation": "CPython",
            "platform_release": "0",  # the kernel is the node's
            "platform_system": "Linux",
            "platform_version": "",
            "python_full_version": self.version,
            "python_version": self.python.removesuffix("t"),
            "sys_platform": "linux",
        }


def platform_of(view: View, environment: Environment) -> PythonPlatform:
    assert environment.version, "only a checkout has none"
    tree, version = view.tree, "{}.{}".format(*environment.version)
    python = f"{version}t" if environment.is_free_threaded else version
    found = PythonPlatform(
        python=python,
        machine=_OCI_MACHINES.get(view.architecture, view.architecture) or platform.machine(),
        micro=_micro(tree, environment, python),
    )
    program = read_elf(tree, environment.executable) if environment.executable else None
    if program:
        found = found._replace(machine=_ELF_MACHINES.get(program.kind.machine, found.machine))
        if "ld-musl" in (program.interpreter or ""):
            return found._replace(glibc=None)
    with contextlib.suppress(ImagepatchError):  # it has none that we know
        found = found._replace(glibc=identify_glibc(tree).release)
    return found


def _micro(tree: Tree, environment: Environment, python: str) -> int:
    """From the interpreter's headers, Debian's list of packages, or else the venv's settings."""
    prefix = posixpath.dirname(posixpath.dirname(environment.executable))
    version = re.escape(python.removesuffix("t"))
    sources = [(f"{prefix}/include/python{python}/patchlevel.h", r"PY_MICRO_VERSION\s+(\d+)")]
    if prefix == "/usr":
        sources.append(("/var/lib/dpkg/status", rf"Package: python{version}\n(?:.+\n)*?Version: {version}\.(\d+)"))
    if environment.venv:
        sources.append((f"{environment.venv}/pyvenv.cfg", rf"version(?:_info)? *= *{version}\.(\d+)"))
    for path, pattern in sources:
        if stated := re.search(pattern, tree.text(path)):
            return int(stated[1])
    return _NEWEST
