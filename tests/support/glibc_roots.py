"""Small systems with a real C library, in which the ldconfig of that very glibc is the judge."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from imagepatch.core.trees.file import MISSING, File
from imagepatch.core.trees.folder import Folder
from imagepatch.targets.ldconfig.rebuild import run_ldconfig
from support.downloads import cached, install_conda
from support.native import SYSTEM, library
from support.project import run

CACHE = "/etc/ld.so.cache"
LOADER = "/lib64/ld-linux-x86-64.so.2"


class Glibc(NamedTuple):
    ldconfig: tuple  # the command
    libraries: Path  # where its libc.so.6 and its loader are here
    folder: str  # where they belong in a root
    loader: str = LOADER


THIS_MACHINE = Glibc(("/sbin/ldconfig",), Path(SYSTEM), "/lib/x86_64-linux-gnu")


def red_hat(version):
    """conda-forge's sysroots are repackaged from the rebuilds of RHEL."""

    def keep_three_files(folder):  # the whole takes hundreds of megabytes
        with tempfile.TemporaryDirectory() as scratch:
            prefix = Path(scratch, "prefix")
            install_conda([f"sysroot_linux-64={version}"], prefix, cache=Path(scratch, "cache"), dependencies=False)
            for path in ("/sbin/ldconfig", "/lib64/libc.so.6", LOADER):
                shutil.copy(f"{prefix}/x86_64-conda-linux-gnu/sysroot{path}", folder)

    folder = cached(f"glibc-{version}", keep_three_files)
    return Glibc((folder / "ldconfig",), folder, "/lib64")


class Root:
    def __init__(self, path, glibc=THIS_MACHINE):
        self.path, self.glibc = path, glibc

    @classmethod
    def with_libc(cls, path, glibc=THIS_MACHINE):
        """Its /etc/ld.so.conf names /a, and then includes /etc/ld.so.conf.d."""
        root = cls(path, glibc)
        loader = os.path.basename(glibc.loader)
        for name in ("libc.so.6", loader):
            shutil.copy(glibc.libraries / name, root.at(f"{glibc.folder}/{name}"))
        if not root.at(glibc.loader).exists():
            root.link(glibc.loader, f"{glibc.folder}/{loader}")
        root.write("/etc/ld.so.conf", "/a\ninclude /etc/ld.so.conf.d/*.conf\n")
        return root

    def at(self, path):
        on_disk = self.path / path.lstrip("/")
        on_disk.parent.mkdir(parents=True, exist_ok=True)
        return on_disk

    def write(self, path, text):
        self.at(path).write_text(text)

    def link(self, path, destination):
        self.at(path).symlink_to(destination)

    def library(self, path, soname=None, flags=(), **options):
        return library(self.at(path), soname=soname, flags=["-nostdlib", *flags], **options)

    def ldconfig(self, *flags):
        return run(*self.glibc.ldconfig, "-r", self.path, *flags, errors="replace").stdout

    def ours(self):
        return run_ldconfig(Folder(self.path))

    def links(self):
        found = {}
        for folder, subfolders, files in os.walk(self.path):
            for name in subfolders + files:
                path = Path(folder, name)
                if path.is_symlink():
                    found[f"/{path.relative_to(self.path)}"] = File.link_to(os.readlink(path))
        return found

    def judged(self, *flags):
        """The links that we would change, having checked that ldconfig changes those, and writes our bytes."""
        ours = self.ours()
        before = {**self.links(), CACHE: File(self.at(CACHE).read_bytes())}
        self.ldconfig(*flags)
        after = {**self.links(), CACHE: File(self.at(CACHE).read_bytes())}
        theirs = {path: after.get(path, MISSING) for path in before | after if before.get(path) != after.get(path)}
        assert ours == theirs
        return {path: None if file == MISSING else file.destination for path, file in ours.items() if path != CACHE}
