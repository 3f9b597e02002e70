"""What mksquashfs made of a folder reads like that folder."""

import os
import random
import stat
import tracemalloc

import pytest
from support.native import library
from support.squashed import fill, squash

from imagepatch.core.trees.folder import Folder
from imagepatch.node.loader.elf import parse_elf
from imagepatch.targets.squashfs.image import open_squashed

BLOCK = 128 << 10
ODD_NAMES = [
    "two words",
    " lead",
    "line\nbreak",
    "a -> b",
    "back\\slash",
    "*?[",
    "-dash",
    "日本語",
    "x" * 255,
    "bad\udcff",
]
OPTIONS = [
    "-comp lzo -noD",
    "-comp lzo",
    "-comp gzip",
    "-comp zstd -Xcompression-level 3",
    "-comp lz4",
    "-comp lz4 -Xhc -b 1M",
    "-comp xz -Xbcj x86",
    "-comp lzma",
    "-comp gzip -Xcompression-level 1 -b 4K -always-use-fragments",
    "-comp lz4 -no-fragments -no-sparse -no-duplicates -no-exports -no-xattrs -nopad",
    "-noI -noD -noF -noX",
]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    noise = random.Random(0).randbytes
    files = {f"odd/{name}": ascii(name) for name in ODD_NAMES}
    for size in (0, 1, 4096, BLOCK - 1, BLOCK, BLOCK + 1, 2 * BLOCK, 9 * BLOCK + 77):
        files[f"sizes/noise-{size}"] = noise(size)
        files[f"sizes/text-{size}"] = (b"import torch\n" * (size // 13 + 1))[:size]
    files["sizes/copy"] = files[f"sizes/noise-{BLOCK + 1}"]
    # Its list is over 64 KiB, and its files fill more fragments than one metadata block can name, at -b 4K.
    files.update({f"many/module_with_a_long_name_{index}.py": f"x = {index}\n" * 100 for index in range(2500)})
    files["deep/" * 60 + "file"] = "deep"
    root = fill(tmp_path_factory.mktemp("source"), files)
    with open(root / "sparse", "wb") as file:
        file.seek(3 * BLOCK + 5)
        file.write(b"between two holes")
        file.truncate(8 * BLOCK + 9)
    (root / "empty").mkdir()
    (root / "empty").chmod(0o1777)
    (root / "sizes/text-1").chmod(0o4755)
    os.link(root / "sizes/text-4096", root / "hard")
    os.link(root / "sizes/text-4096", root / "sizes/hard")
    os.mkfifo(root / "pipe")
    links = {
        "relative": "sizes/text-1",
        "absolute": "/sizes",
        "dangling": "nowhere",
        "loop": "loop",
        "up": "../../../..",
        "host": "/etc/passwd",
        "long": "x/" * 400,
    }
    for name, destination in links.items():
        (root / name).symlink_to(destination)
    return root


def everything(tree, folder="/"):
    found = {}
    for name in tree.listing(folder):
        path = os.path.join(folder, name)
        mode = tree.entry_mode(path)
        found[path] = (mode, tree.read(path) if stat.S_ISREG(mode) else tree.link(path))
        if stat.S_ISDIR(mode):
            found.update(everything(tree, path))
    return found


@pytest.mark.parametrize("options", OPTIONS)
def test_the_whole_tree_equals_its_source(source, tmp_path, options):
    expected = everything(Folder(source))
    assert len(expected) > 2500
    with open_squashed(squash(source, tmp_path / "image", options)) as image:
        assert everything(image.tree) == expected


@pytest.fixture(scope="module")
def tree(source, tmp_path_factory):
    with open_squashed(squash(source, tmp_path_factory.mktemp("image") / "image.sqsh", "-comp lzo")) as image:
        yield image.tree


def test_links_stay_inside(tree):
    assert tree.read("/up/absolute/../../relative") == b"i"
    assert tree.listing("/up") == tree.listing("/")
    assert not tree.exists("/host")
    assert not tree.exists("/../etc/passwd")


@pytest.mark.parametrize("path", ["/absent", "/absent/file", "/hard/file", "/dangling", "/loop", "/nul\0", "/\ud800"])
def test_what_is_not_there(tree, path):
    assert not tree.exists(path)
    assert tree.text(path) == ""


def test_a_read_stops_at_its_limit(tree, source):
    path = f"/sizes/noise-{9 * BLOCK + 77}"
    whole = Folder(source).read(path)
    for limit in (0, 1, BLOCK, BLOCK + 1, len(whole), 1 << 40):
        assert tree.read(path, limit) == whole[:limit]


def test_a_parser_gets_what_acts_like_bytes(tree, source):
    def samples(data):
        offsets = [0, 1, BLOCK - 2, BLOCK, 3 * BLOCK, len(data) - 3, len(data), 1 << 64]
        spans = [(start, start + size) for start in offsets for size in (0, 5, BLOCK + 9)]
        slices = [data[start:end] for start, end in spans]
        return len(data), slices, [data.find(b"tw", start, end) for start, end in spans]

    for path in ("/sparse", f"/sizes/noise-{9 * BLOCK + 77}"):
        assert tree.parse(path, samples) == samples(Folder(source).read(path))


def test_a_library_of_over_4_gib_is_parsed_in_little_memory(tmp_path):
    path = library(tmp_path / "root/libbig.so.1", versions=["BIG_1"])
    expected = parse_elf(path.read_bytes())
    with open(path, "r+b") as file:
        file.seek(4 << 30)
        file.write(b"the end")
    with open_squashed(squash(path.parent, tmp_path / "image.sqsh", "-comp lz4 -b 1M")) as image:
        tracemalloc.start()
        try:
            parsed = image.tree.parse("/libbig.so.1", parse_elf)
            _, peak = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
        assert image.tree.parse("/libbig.so.1", lambda data: data[-8:]) == b"\0the end"
    assert parsed == expected
    assert peak < 8 << 20


def test_devices_have_their_types(tmp_path):
    (tmp_path / "devices").write_text("null c 666 0 0 1 3\ndisk b 660 0 0 8 0\n")
    path = squash(fill(tmp_path / "root", {}), tmp_path / "image", f"-pf {tmp_path}/devices")
    with open_squashed(path) as image:
        assert everything(image.tree) == {"/null": (stat.S_IFCHR | 0o666, None), "/disk": (stat.S_IFBLK | 0o660, None)}
