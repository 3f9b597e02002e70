"""The cache, byte for byte, and every link, as the real ldconfig of several systems leaves them."""

import random
import shutil

import pytest
from support.glibc_roots import CACHE, THIS_MACHINE, Root, red_hat
from support.native import C_FROM_STDIN
from support.project import run

from imagepatch.node.loader.cache import parse_cache

pytestmark = pytest.mark.root  # without chroot, `ldconfig -r` treats links otherwise than a plain run does

RED_HAT = [pytest.param(version, marks=pytest.mark.downloads) for version in ("2.17", "2.28", "2.34", "2.39")]
ABI_NOTE = r"""__asm__(".section .note.ABI-tag,\"a\",@note; .p2align 2; .long 4,16,1; .asciz \"GNU\"; .long 0,%s");"""


@pytest.fixture(params=["this machine", *RED_HAT])
def root(request, tmp_path):
    glibc = THIS_MACHINE if request.param == "this machine" else red_hat(request.param)
    made = Root.with_libc(tmp_path, glibc)
    made.ldconfig()
    return made


def cached(root, name):
    return [entry.path for entry in parse_cache(root.at(CACHE).read_bytes()) if entry.name == name]


def compile_without_soname(path, *flags, code="int unused;"):
    run("gcc", "-nostdlib", "-o", path, *C_FROM_STDIN, *flags, input=code)


def test_a_fresh_cache_needs_no_change(root):
    assert root.ours() == {}


def test_folders_count_in_the_order_of_the_configuration(root):
    for folder in ("/a", "/b", "/c", "/d", "/e", "/f", "/unlisted", "/usr/lib"):
        root.library(f"{folder}/libx.so.1")
    root.write("/etc/ld.so.conf.d/10.conf", "  /d//  # why\n\n/missing\n/\ninclude more/*.conf /etc/last\n/a\n")
    root.write("/etc/ld.so.conf.d/9.conf", "/b\r\n")
    root.write("/etc/ld.so.conf.d/Z.conf", "/a/..//c/.")
    root.write("/etc/ld.so.conf.d/more/one.conf", "/f\r\n")
    root.write("/etc/last", "/e\n/etc/last\n")
    root.write("/etc/ld.so.conf.d/.hidden.conf", "/unlisted\n")
    root.write("/etc/ld.so.conf.d/x.conf.off", "/unlisted\n")
    root.judged()
    folders = [path.removesuffix("/libx.so.1") for path in cached(root, "libx.so.1")]
    assert folders == ["/a", "/d", "/f", "/e", "/b", "/a/..//c/.", "/usr/lib"]


def test_a_library_type_after_a_folder(root):
    root.library("/a/libx.so.1")
    root.library("/b/libx.so.1")
    root.write("/etc/ld.so.conf.d/b.conf", "/b/ =libc6\n")
    root.judged()
    assert cached(root, "libx.so.1")[0] == "/a/libx.so.1"


def test_the_systems_own_folders(root):
    for parent in ("", "/usr", "/usr/local"):
        for name in ("lib", "lib64", "lib32", "libx32", "libilp32", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu"):
            root.library(f"{parent}/{name}/libx.so.1")
    root.at("/etc/ld.so.conf").unlink()
    root.judged()
    assert "/usr/lib/libx.so.1" in cached(root, "libx.so.1")


def test_a_folder_with_two_names_counts_under_the_first(root):
    for name in ("lib", "lib64"):
        root.at(f"/{name}/any")
        root.at(f"/{name}").rename(root.at(f"/usr/{name}"))
        root.link(f"/{name}", f"usr/{name}")
    root.library("/usr/lib/libx.so.1.0", "libx.so.1")
    root.library("/opt/cuda-12.4/lib/liby.so.1.0", "liby.so.1")
    root.link("/opt/cuda", "/opt/cuda-12.4")
    root.write("/etc/ld.so.conf", "/opt/cuda/lib\n/opt/cuda-12.4/lib\n")
    assert root.judged() == {"/usr/lib/libx.so.1": "libx.so.1.0", "/opt/cuda-12.4/lib/liby.so.1": "liby.so.1.0"}
    assert cached(root, "libx.so.1") + cached(root, "liby.so.1") == ["/lib/libx.so.1", "/opt/cuda/lib/liby.so.1"]


def test_which_file_names_count(root):
    names = ["libx.so", "libx.sox", "lib.so", "ld-x.so", "libx.a", "x.so", "ldx.so", "libé.so.1", "lib x.so"]
    names += ["liby.so.#prelink#", "liby.so.#prelink#.abcdef", "liby.so.#prelink#.abc", "liby.so.1.bak"]
    for name in names:
        root.library(f"/a/{name}")
    root.judged()
    assert cached(root, "libx.sox") and not cached(root, "x.so")


def test_leftovers_of_package_managers(root):
    for name in ("libx.so.1;5f3a", "liby.so.1.dpkg-new", "libz.so.1.dpkg-tmp", "libw.so.1.dpkg-old"):
        root.library(f"/a/{name}", name[:9])
    assert root.judged()["/a/libw.so.1"] == "libw.so.1.dpkg-old"


def test_names_of_other_loaders(root):
    root.library("/a/ld.so.1")
    root.library("/a/ld64.so.2")
    root.library("/a/ld-other.so.1")
    root.judged()
    assert cached(root, "ld-other.so.1")


def test_files_that_are_no_libraries(root):
    whole = root.library("/a/libwhole.so.1")
    root.write("/a/libscript.so", "/* GNU ld script */\nGROUP ( libwhole.so.1 )\n" * 3)
    root.write("/a/libempty.so.1", "")
    root.write("/a/libwhole.so.1-gdb.py", "import gdb\n" * 10)
    root.write("/a/libfolder.so.1/file", "")
    root.link("/a/liblinked.so.1", "libfolder.so.1")
    for size in (30, 100, 1000):
        root.at(f"/a/libcut.so.{size}").write_bytes(whole.read_bytes()[:size])
    run("objcopy", "--only-keep-debug", whole, root.at("/a/libwhole.so.1.debug"))
    compile_without_soname(root.at("/a/libprogram.so"), "-no-pie", "-Wl,--no-as-needed", whole)
    compile_without_soname(root.at("/a/libobject.so"), "-c")
    assert root.judged() == {}
    in_folder = [entry.name for entry in parse_cache(root.at(CACHE).read_bytes()) if entry.path.startswith("/a/")]
    assert in_folder == ["libwhole.so.1"]


def test_a_library_without_a_soname_goes_by_each_of_its_names(root):
    compile_without_soname(root.at("/a/libx.so.1.2"), "-shared")
    root.link("/a/libx.so.1", "libx.so.1.2")
    assert root.judged() == {}
    assert cached(root, "libx.so.1") and cached(root, "libx.so.1.2")


def test_only_the_linkers_link_is_entered_under_its_own_name(root):
    root.library("/a/libx.so.1.2.3", "libx.so.1")
    for name in ("libx.so", "libx.so.1.2", "libalias.so"):
        root.link(f"/a/{name}", "libx.so.1.2.3")
    root.library("/elsewhere/liby.so.1")
    root.link("/a/libother.so.7", "/elsewhere/liby.so.1")
    assert root.judged() == {"/a/libx.so.1": "libx.so.1.2.3", "/a/liby.so.1": "libother.so.7"}
    assert cached(root, "libx.so") and not cached(root, "libalias.so")


def test_the_newest_file_gets_the_link(root):
    for version in ("99.1", "550.54.15", "550.127.05", "550.9"):
        root.library(f"/a/libcuda.so.{version}", "libcuda.so.1")
    root.link("/a/libcuda.so.1", "libcuda.so.550.54.15")
    assert root.judged() == {"/a/libcuda.so.1": "libcuda.so.550.127.05"}


def test_a_file_or_a_right_link_at_the_soname_stays(root):
    root.library("/a/libx.so.1")
    root.library("/a/libx.so.1.5", "libx.so.1")
    root.library("/a/liby.so.1.5", "liby.so.1")
    root.link("/a/liby.so.1", "/a/../a/liby.so.1.5")
    root.library("/a/libz.so.1.5", "libz.so.1")
    root.write("/a/libz.so.1/file", "")
    assert root.judged() == {}


def test_the_link_to_a_loader_stays_on_debian(root):
    for version in ("2.30", "2.31"):
        root.library(f"/a/ld-{version}.so", "ld-linux-x86-64.so.2")
    root.link("/a/ld-linux-x86-64.so.2", "ld-2.30.so")
    assert bool(root.judged()) == (root.glibc.folder == "/lib64")


def test_stale_links(root):
    root.library("/a/libx.so.1.1", "libx.so.1")
    root.link("/a/libx.so.1", "libx.so.1.0")
    root.link("/a/libx.so", "libx.so.1")
    root.link("/a/libloop.so.1", "libloop.so.1")
    for name in ("libgone.so.1", "libgone.so", "other.so.1"):
        root.link(f"/a/{name}", "/nowhere/at/all")
    root.link("/usr/lib/libx.so.1", "/a/libx.so.1")  # alive again by the time of its folder
    assert root.judged() == {"/a/libx.so.1": "libx.so.1.1", "/a/libgone.so.1": None, "/a/libloop.so.1": None}
    assert cached(root, "libx.so.1") == ["/a/libx.so.1", "/usr/lib/libx.so.1"]


def test_a_soname_with_slashes(root):
    root.library("/a/libx.so", "/opt/build/libx.so")
    root.library("/a/liby.so", "sub/liby.so.1")
    root.library("/a/libz.so", "libz.so." + "1." * 200)
    root.write("/a/sub/file", "")
    assert root.judged() == {"/a/sub/liby.so.1": "liby.so"}


def test_the_order_of_names(root):
    compile_without_soname(root.at("/plain"), "-shared")
    chance = random.Random(0)
    for _ in range(300):
        stem = "".join(chance.choices(["a", "B", "_", "-", ".", "é", "1", "2", "10"], k=chance.randint(0, 4)))
        shutil.copy(root.at("/plain"), root.at(f"/a/lib{stem}.so{chance.choice(['', '.1', '.9', '.10', '.1d'])}"))
    for number in (5, 2**32 + 7, 9, 3 * 2**40 + 8):  # they overflow
        shutil.copy(root.at("/plain"), root.at(f"/a/libhash-{number}.so"))
    assert root.judged() == {}


def test_libraries_of_other_machines(root):
    root.write("/etc/ld.so.conf", "/plain32\n/glibc32\n/x32\n/arm64\n/armhf\n/armel\n/a\n")
    libc = root.library("/unlisted/libc.so.6", flags=["-m32"])
    plain = root.library("/plain32/libx.so.1", flags=["-m32"]).read_bytes()
    root.library("/glibc32/libx.so.1", flags=["-m32"], needs=[libc])
    root.library("/x32/libx.so.1", flags=["-mx32"])
    native = root.library("/a/libx.so.1").read_bytes()
    root.at("/arm64/libx.so.1").write_bytes(native[:18] + b"\xb7\0" + native[20:])
    for folder, flags in (("armhf", b"\0\4\0\5"), ("armel", b"\0\2\0\5")):
        root.at(f"/{folder}/libx.so.1").write_bytes(plain[:18] + b"\x28\0" + plain[20:36] + flags + plain[40:])
    root.judged()
    assert {"/a/libx.so.1", "/plain32/libx.so.1", "/x32/libx.so.1"} <= set(cached(root, "libx.so.1"))


def test_the_oldest_kernel_that_a_library_names(root):
    for folder, kernel in (("/a", "2,6,32"), ("/usr/lib", "3,2,0")):
        compile_without_soname(root.at(f"{folder}/libx.so"), "-shared", code=ABI_NOTE % kernel)
    root.judged()
    assert len(cached(root, "libx.so")) == 2


def test_folders_for_processor_levels(root):
    root.library("/a/libx.so.1")
    root.library("/a/glibc-hwcaps/x86-64-v3/libx.so.1.2", "libx.so.1", ["-Wl,-z,x86-64-v3", "-fcf-protection"])
    root.library("/a/glibc-hwcaps/x86-64-v2/libx.so.1")
    root.library("/usr/lib/glibc-hwcaps/x86-64-v2/libx.so.1")
    root.library("/a/glibc-hwcaps/x86-64-v2/tls/libx.so.1")
    root.link("/a/glibc-hwcaps/x86-64-v2/anything", root.library("/a/glibc-hwcaps/x86-64-v2/y.so").name)
    root.library("/a/glibc-hwcaps/.hidden/libx.so.1")
    root.library("/a/glibc-hwcaps/a:b/libx.so.1")
    root.write("/a/glibc-hwcaps/empty/readme", "")
    root.write("/a/glibc-hwcaps/file", "")
    assert root.judged() == {}
    assert cached(root, "libx.so.1")[-1] == "/a/libx.so.1"


def test_a_cache_with_the_old_table_keeps_it(root):
    root.ldconfig("--format=compat")
    for name in ("libx.so.1", "liby.so.1"):  # the old table is padded to an even length
        root.library(f"/a/{name}")
        root.library(f"/a/glibc-hwcaps/x86-64-v2/{name}")
        root.judged("--format=compat")
        root.library(f"/usr/lib/{name}")
        root.judged("--format=compat")
    assert root.at(CACHE).read_bytes().startswith(b"ld.so-1.7.0")
    assert cached(root, "liby.so.1")[-2:] == ["/a/liby.so.1", "/usr/lib/liby.so.1"]


def test_folders_for_processor_features(root):
    root.write("/etc/ld.so.conf", "/a\n/opt/tool/x86_64\n/opt/tool/sve\n")
    for folder in ("", "/tls", "/haswell", "/haswell/avx512_1", "/x86_64", "/tls/i686/sse2", "/atomics", "/sve"):
        root.library(f"/a{folder}/libx.so.1.0", "libx.so.1")
    root.library("/opt/tool/x86_64/libx.so.1")
    root.library("/opt/tool/sve/libx.so.1")
    assert root.judged()["/a/libx.so.1"] == "libx.so.1.0"
