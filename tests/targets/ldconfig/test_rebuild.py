"""Whole systems, and images whose cache or C library gives little to go by."""

import shutil

import pytest
from support.containers import base_archive
from support.glibc_roots import CACHE, LOADER, THIS_MACHINE, Root, red_hat
from support.markers import need_programs
from support.project import run

from imagepatch.core.errors import ImagepatchError
from imagepatch.core.trees.file import MISSING, File, FileChange
from imagepatch.core.trees.folder import Folder
from imagepatch.core.trees.overlay import Overlay
from imagepatch.node.loader.elf import ARM64, parse_elf
from imagepatch.targets.ldconfig.rebuild import run_ldconfig

LIBC = "/lib/x86_64-linux-gnu/libc.so.6"
ARM_LIBC = "/lib/aarch64-linux-gnu/libc.so.6"
ARM_LOADER = "/lib/ld-linux-aarch64.so.1"
POWERPC_64 = 21


@pytest.fixture
def root(tmp_path):
    made = Root.with_libc(tmp_path / "root")
    made.library("/a/libx.so.1.0", "libx.so.1")
    return made


@pytest.fixture
def debian(tmp_path):
    need_programs("mmdebstrap")
    run("tar", "-xf", base_archive(), "-C", tmp_path, "--exclude=./dev/*", "--exclude=./usr/share")
    return Root(tmp_path, THIS_MACHINE._replace(ldconfig=(tmp_path / "sbin/ldconfig",)))


def listing(root):
    """Our cache, as this machine's ldconfig reads it."""
    root.at("/ours").write_bytes(root.ours()[CACHE].data)
    return run("/sbin/ldconfig", "-p", "-C", root.at("/ours")).stdout


def copy_for_machine(root, source, path, machine):
    data = root.at(source).read_bytes()
    root.at(path).write_bytes(data[:18] + machine.to_bytes(2, "little") + data[20:])


@pytest.mark.root
@pytest.mark.downloads
def test_a_whole_debian(debian):
    assert debian.ours() == {}
    links = [path for path in debian.at("/usr/lib/x86_64-linux-gnu").glob("lib*.so.?") if path.is_symlink()]
    for link in links:
        link.unlink()
    debian.library("/usr/local/lib/libz.so.1.9", "libz.so.1")
    made = debian.judged()  # a link whose name is no library's soname does not come back
    assert len(made) > 50 and made["/usr/local/lib/libz.so.1"] == "libz.so.1.9"


@pytest.mark.root
@pytest.mark.downloads
def test_the_loader_uses_our_cache(debian):
    debian.at(CACHE).unlink()
    debian.write("/etc/ld.so.conf.d/00.conf", "/opt/new\n")
    debian.library("/opt/new/libx.so.1.0", "libx.so.1", versions=["PLAIN"])
    debian.library("/opt/new/liby.so.1", versions=["PLAIN"])
    debian.library("/opt/new/glibc-hwcaps/x86-64-v2/liby.so.1.0", "liby.so.1", versions=["TUNED"])
    code = "from ctypes import CDLL; CDLL('libx.so.1').f_PLAIN(); CDLL('liby.so.1').f_TUNED()"
    assert "libx.so.1: cannot open" in run("chroot", debian.path, "/usr/bin/python3", "-c", code, code=1).stderr

    changes = debian.ours()
    debian.at(CACHE).write_bytes(changes.pop(CACHE).data)
    for path, file in changes.items():
        debian.link(path, file.destination)
    run("chroot", debian.path, "/usr/bin/python3", "-c", code)
    assert debian.ours() == {}


@pytest.mark.parametrize("old", [None, b"", b"text", b"glibc-ld.so.cache1.1" + b"\xff" * 40, b"ld.so-1.7.0" + bytes(5)])
def test_a_missing_or_damaged_cache_is_replaced(root, old):
    if old is not None:
        root.at(CACHE).write_bytes(old)
    assert "libx.so.1 (libc6,x86-64) => /a/libx.so.1\n" in listing(root)


def test_a_link_at_the_caches_place_is_replaced(root):
    root.link(CACHE, "/var/nowhere")
    assert root.ours()[CACHE].mode == 0o644


@pytest.mark.root
@pytest.mark.downloads
def test_a_cache_from_another_systems_ldconfig_does_not_set_the_rules(tmp_path):
    root = Root.with_libc(tmp_path, red_hat("2.17"))
    root.library("/a/tls/libx.so.1")
    Root(tmp_path, red_hat("2.39")).ldconfig()
    assert "=> /a/tls/libx.so.1\n" in listing(root)


def test_an_arm64_image(root):
    copy_for_machine(root, LIBC, ARM_LIBC, ARM64)
    root.link(ARM_LOADER, ARM_LIBC)
    root.at(LOADER).unlink()
    assert f"libc.so.6 (libc6,AArch64) => {ARM_LIBC}\n" in listing(root)


@pytest.mark.parametrize(("program", "shown"), [(LIBC, "x86-64"), (ARM_LIBC, "AArch64")])
def test_with_two_loaders_the_ldconfig_program_tells_the_machine(root, program, shown):
    copy_for_machine(root, LIBC, ARM_LIBC, ARM64)
    root.link(ARM_LOADER, ARM_LIBC)
    root.write("/sbin/ldconfig", "#!/bin/sh\n")
    shutil.copy(root.at(program), root.at("/sbin/ldconfig.real"))
    assert f"libx.so.1 (libc6,{shown})" in listing(root)


def test_another_machine_is_refused(root):
    copy_for_machine(root, LIBC, LIBC, POWERPC_64)
    with pytest.raises(ImagepatchError, match="no glibc for x86-64 or arm64"):
        root.ours()


def test_a_stand_in_for_glibc_is_refused(root):
    root.library(LIBC, "libgcompat.so.0")
    with pytest.raises(ImagepatchError, match="no glibc"):
        root.ours()


def test_a_link_to_the_null_device_is_not_stale(root):
    root.link("/a/libmasked.so.1", "/dev/null")
    assert "/a/libmasked.so.1" not in root.ours()


def test_edits_in_memory_count(root):
    data = root.library("/elsewhere/libx.so.1").read_bytes()
    edited = Overlay(Folder(root.path), [FileChange("/a/libx.so.1.1", MISSING, File(data))])
    assert run_ldconfig(edited)["/a/libx.so.1"] == File.link_to("libx.so.1.1")


def test_libraries_are_only_parsed(root):
    """On an image in a registry, to read one would cost a layer."""
    read, parsers = set(), set()

    class Watched(Folder):
        def _read(self, path, limit):
            if not 0 <= limit <= 16:
                read.add(path)
            return super()._read(path, limit)

        def _parse(self, path, parser):
            parsers.add(parser)
            return super()._parse(path, parser)

    root.write(CACHE, "")
    assert "/a/libx.so.1" in run_ldconfig(Watched(root.path))
    assert read == {CACHE, "/etc/ld.so.conf"}
    assert parsers == {parse_elf}
