"""Which ldconfig an image has, as its C library and its present cache tell."""

import posixpath
import re
from dataclasses import dataclass

from imagepatch.core.errors import ImagepatchError
from imagepatch.core.trees.tree import Tree
from imagepatch.node.loader.elf import X86_64, Elf, ElfError, parse_elf
from imagepatch.targets.ldconfig.format import Format, existing_format
from imagepatch.targets.ldconfig.machines import MACHINES, NO_HWCAPS, Hwcaps, Machine

# Ubuntu's `ldconfig` is a script around `ldconfig.real`.
_NATIVE_PROGRAMS = ("/sbin/ldconfig.real", "/sbin/ldconfig", "/usr/sbin/ldconfig", "/bin/sh")
_FIRST_WITH_EXTENSION = 33
_LITTLE_ENDIAN_ELF = (b"\x7fELF\x01\x01", b"\x7fELF\x02\x01")  # of 32 and of 64 bits


@dataclass(frozen=True, kw_only=True)
class Glibc:
    machine: Machine
    release: int  # 36 for glibc 2.36
    is_debian: bool  # or Ubuntu, which has the same patches
    system_folders: tuple[str, ...]
    format: Format

    @property
    def reads_level_folders(self) -> bool:
        """Those in `glibc-hwcaps`. They came with the cache's extension, which RHEL 8 has in an older glibc."""
        return self.format.generator is not None

    @property
    def records_isa_level(self) -> bool:
        return self.release >= 33 and self.machine.kind.machine == X86_64

    @property
    def records_oldest_kernel(self) -> bool:
        return self.release < 36

    @property
    def hwcaps(self) -> Hwcaps:
        if self.release >= 37:
            return NO_HWCAPS
        return self.machine.hwcaps if self.release >= 26 else self.machine.early_hwcaps

    @property
    def knows_library_types(self) -> bool:
        """As in the line `/usr/lib=libc6`. It then also tells glibc's libraries from plain ELF."""
        return self.release < 37

    @property
    def skips_package_leftovers(self) -> bool:
        """Red Hat has brought this back to RHEL 9."""
        return self.release >= (39 if self.is_debian else 34)

    @property
    def knows_every_loader_name(self) -> bool:
        """Those such as `ld.so.1`, besides `ld-*.so*`."""
        return self.release >= 34


def identify_glibc(tree: Tree) -> Glibc:
    machine, folder, release = _find_libc(tree)
    format = existing_format(tree)
    if format is None or not _could_have_written(format, release):
        generator = b"imagepatch" if release >= _FIRST_WITH_EXTENSION else None
        format = Format(generator=generator)
    is_debian = posixpath.basename(folder) == machine.triplet
    return Glibc(
        machine=machine,
        release=_release_of(format) or release,
        is_debian=is_debian,
        system_folders=_debian_folders(machine) if is_debian else _upstream_folders(machine, tree.real(folder)),
        format=format,
    )


def _find_libc(tree: Tree) -> tuple[Machine, str, int]:
    """The machine, the folder of its C library, and the newest release that added a symbol to it."""
    for machine in _machines(tree):
        for folder in (f"/lib/{machine.triplet}", f"/usr/lib/{machine.triplet}", "/lib64", "/usr/lib64", "/usr/lib"):
            libc = read_elf(tree, f"{folder}/libc.so.6")
            if libc is None or libc.kind != machine.kind:
                continue
            releases = re.findall(r"\bGLIBC_2\.(\d{1,3})\b", " ".join(libc.versions))
            if releases:
                return machine, folder, max(map(int, releases))
    raise ImagepatchError(
        "/etc/ld.so.cache can't be rebuilt without running the image: it has no glibc for x86-64 or arm64",
        "build this image with a container engine, which runs its own ldconfig",
    )


def _machines(tree: Tree) -> list[Machine]:
    machines = [machine for machine in MACHINES if tree.is_file(machine.loader)]
    if len(machines) > 1:  # one of them is there for cross-compiling
        for path in _NATIVE_PROGRAMS:
            if program := read_elf(tree, path):
                return [machine for machine in machines if machine.kind == program.kind]
    return machines


def read_elf(tree: Tree, path: str) -> Elf | None:
    """None if there is no such file, or if it is something else, such as a linker script."""
    if not tree.is_file(path) or tree.read(path, 6) not in _LITTLE_ENDIAN_ELF:
        return None
    try:
        return tree.parse(path, parse_elf)
    except ElfError:
        return None


def _release_of(format: Format) -> int | None:
    found = re.search(rb"release version 2\.(\d{1,3})\b", format.generator or b"")
    return int(found[1]) if found else None


def _could_have_written(format: Format, release: int) -> bool:
    """A cache may come from another machine's `ldconfig -r`.

    The symbols give the release only to within one: some releases add none, and RHEL 9 has one from the next.
    """
    if format.generator is None:
        return release < _FIRST_WITH_EXTENSION
    writer = _release_of(format)
    return writer is not None and abs(writer - release) <= 1


def _debian_folders(machine: Machine) -> tuple[str, ...]:
    return f"/lib/{machine.triplet}", f"/usr/lib/{machine.triplet}", "/lib", "/usr/lib"


def _upstream_folders(machine: Machine, libc_folder: str) -> tuple[str, ...]:
    """A system that keeps its C library in /usr/lib, as Arch does, was built with no folder outside /usr."""
    parents = ("/usr",) if libc_folder == "/usr/lib" else ("", "/usr")
    return tuple(f"{parent}/{name}" for parent in parents for name in ("lib", "lib64", machine.third_folder))
