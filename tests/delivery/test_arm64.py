"""Debian for arm64 is patched on any machine. qemu runs the result."""

import shutil

import pytest
from support.downloads import cached, fetch
from support.markers import need_programs
from support.project import cli, patch, run

SITE = "usr/lib/python3/dist-packages"
ZLIB = "lib/aarch64-linux-gnu/libz.so.1.2.13"


def _extract(folder):
    packages = "--include=libc-bin,dash,python3,ibverbs-providers"
    fetch("mmdebstrap", "--variant=extract", "--arch=arm64", packages, "bookworm", folder / "root.tar", probe=None)


def with_qemu(root):
    shutil.copy(shutil.which("qemu-aarch64-static"), root / "qemu")
    return root


def cache_by_its_own_ldconfig(root):
    run("chroot", root, "/qemu", "/sbin/ldconfig")
    return (root / "etc/ld.so.cache").read_bytes()


@pytest.mark.root
@pytest.mark.downloads
def test_packs_a_patch_and_the_loaders_cache(layout, project, registry):
    need_programs("mmdebstrap", "qemu-aarch64-static")
    debian = (cached("debian-arm64", _extract) / "root.tar").read_bytes()
    layout.image(debian, architecture="arm64")
    old_cache = cache_by_its_own_ldconfig(with_qemu(layout.unpacked("base")))
    added = {f"{SITE}/mod.py": "A = 1\n", "etc/ld.so.cache": old_cache, "opt/lib/libz.so.1.9": f"=> {ZLIB}"}
    base = registry.push(layout.image(debian, added, architecture="arm64"))
    edit, folder = "- set_value: {name: A, to: 2}", "- ldconfig: {add: [/opt/lib]}"
    project.spec(patch(edit, target="module: mod"), patch(folder, "cache", ""))

    tag = registry.new_name()
    cli("build", project.spec_path, "efa", "verbs", "--from", base, "--tag", tag)
    registry.pull(tag, layout, "new")
    root = with_qemu(layout.unpacked("new"))
    code = "import mod, platform; print(mod.A, platform.machine())"
    assert run("chroot", root, "/qemu", "/usr/bin/python3", "-c", code).stdout == "2 aarch64\n"
    assert list(root.glob("opt/imagepatch/**/libmlx5*")) and (root / "opt/lib/libz.so.1").is_symlink()
    ours = (root / "etc/ld.so.cache").read_bytes()
    assert old_cache != ours == cache_by_its_own_ldconfig(root)
