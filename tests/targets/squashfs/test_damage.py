"""A wrong or damaged file gives an error that names it."""

import os
import random
import re
import struct
import sys
from pathlib import Path

import pytest
from support.squashed import fill, squash

from imagepatch.core.errors import ImagepatchError, MachineError, UsageError
from imagepatch.targets.squashfs.image import open_squashed

FILES = {"pkg/first.py": "x = 1\n" * 50, "pkg/other.py": "y = 2\n" * 3000, "pkg/sub/deep.py": "z = 3\n" * 9}
PLAIN = "-noI -noD -noF"


@pytest.fixture
def make(tmp_path):
    root = fill(tmp_path / "root", FILES)
    (root / "link").symlink_to("pkg/first.py")
    return lambda options: Path(
        squash(root, tmp_path / "image.sqsh", f"-b 4K -nopad -all-time 0 -mkfs-time 0 {options}")
    )


def read_all(path):
    with open_squashed(str(path)) as image:
        found = {}
        folders = ["/"]
        for folder in folders:
            for name in image.tree.listing(folder):
                entry = os.path.join(folder, name)
                if image.tree.link(entry) is None and image.tree.is_dir(entry):
                    folders.append(entry)
                found[entry] = image.tree.text(entry)
        return found


def overwrite(path, offset, data):
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(data)


@pytest.mark.parametrize(
    ("create", "cause"),
    [
        (lambda path: None, "does not exist"),
        (os.mkdir, "is not a regular file"),
        (os.mkfifo, "is not a regular file"),
        (Path.touch, "is empty"),
        (lambda path: path.write_text("<html>Not found</html>" * 9), "is neither a squashfs nor a SIF file"),
    ],
)
def test_the_wrong_file(tmp_path, create, cause):
    create(tmp_path / "image.sif")
    with pytest.raises(UsageError, match=re.escape(f"{tmp_path}/image.sif {cause}")):
        read_all(tmp_path / "image.sif")


def test_a_file_that_is_cut_anywhere_is_refused_when_it_is_opened(make):
    path = make("-comp gzip")
    for size in range(path.stat().st_size - 1, 3, -1):
        os.truncate(path, size)
        with pytest.raises(MachineError, match=re.escape(f"{path} is cut short")), open_squashed(str(path)):
            pass


def test_a_file_that_shrinks_while_it_is_open(make):
    path = make("-comp gzip")
    with open_squashed(str(path)) as image:
        os.truncate(path, 100)
        with pytest.raises(MachineError, match="shrank"):
            image.tree.text("/pkg/other.py")


def test_an_older_format(make):
    path = make("-comp gzip")
    overwrite(path, 28, struct.pack("<HH", 3, 1))
    with pytest.raises(UsageError, match=r"is squashfs 3\.1"):
        read_all(path)


def test_damage_does_not_look_like_an_empty_file(make):
    path = make("-comp gzip")
    overwrite(path, 100, b"\xff" * 8)
    with open_squashed(str(path)) as image, pytest.raises(MachineError, match="gzip block at byte 96 can't be"):
        image.tree.text("/pkg/other.py")


@pytest.mark.parametrize("name", [b"../../up", b"other.py", b"first\0py"])
def test_an_impossible_name_does_not_look_like_a_missing_file(make, name):
    path = make(PLAIN)
    overwrite(path, path.read_bytes().index(b"first.py", path.read_bytes().index(b"deep.py")), name)
    with open_squashed(str(path)) as image, pytest.raises(MachineError, match="impossible name"):
        image.tree.is_file("/pkg/first.py")


def test_a_folder_that_holds_itself(make):
    path = make(PLAIN)
    data = path.read_bytes()
    (offset,) = struct.unpack_from("<H", data, 32)  # of the top folder's inode
    (inodes,) = struct.unpack_from("<Q", data, 64)
    (number,) = struct.unpack_from("<I", data, inodes + 2 + offset + 12)
    (base,) = struct.unpack_from("<I", data, data.index(b"deep.py") - 12)
    overwrite(path, data.index(b"deep.py") - 8, struct.pack("<Hh", offset, number - base))
    with pytest.raises(MachineError, match="holds itself"):
        read_all(path)


@pytest.mark.parametrize("options", ["-comp gzip", "-comp xz", "-comp lzo", "-comp lz4", "-comp zstd", PLAIN])
def test_any_wrong_byte_gives_a_clear_error_or_none(make, options):
    path = make(options)
    whole, expected = path.read_bytes(), read_all(path)
    has_checksums = options == "-comp gzip"  # xz has them too, but gains nothing on blocks this small
    choices = random.Random(0)
    errors = 0
    for offset in {*range(96), *range(max(96, len(whole) - 700), len(whole))}:
        overwrite(path, offset, bytes([whole[offset] ^ choices.randrange(1, 256)]))
        try:
            found = read_all(path)
        except ImagepatchError as error:
            assert str(path) in error.message and error.hint
            errors += 1
        else:
            assert found == expected or not has_checksums or offset in range(32, 40)  # which inode is the top
        overwrite(path, offset, whole[offset : offset + 1])
    assert errors > 100


def test_a_library_that_is_missing(make, monkeypatch):
    monkeypatch.setitem(sys.modules, "lzallright", None)
    with pytest.raises(MachineError, match="is compressed with lzo, and this Python can't import `lzallright`"):
        read_all(make("-comp lzo"))
