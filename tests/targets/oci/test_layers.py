"""Layers are read as a runtime would unpack them."""

import contextlib
import gzip
import os
import random
import stat
import tarfile
from concurrent.futures import ThreadPoolExecutor

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st
from support.oci import PYTHON, Layout, Member, described, digest_of, package, tar
from support.project import cli, contents

from imagepatch import ImagepatchError
from imagepatch.core import limits
from imagepatch.targets.open import open_view
from imagepatch.targets.reference import Reference

NOISE = random.Random(0).randbytes(300_000)


@contextlib.contextmanager
def tree_of(address):
    with open_view(Reference("image", address)) as view:
        yield view.tree


def entries(tree, folder=""):
    """Each entry's link or content; None for a folder."""
    found = {}
    for name in tree.listing(folder or "/"):
        path = f"{folder}/{name}"
        if stat.S_ISDIR(tree.entry_mode(path)):
            found.update({path: None, **entries(tree, path)})
        else:
            found[path] = tree.link(path) or digest_of(tree.read(path))
    return found


def assert_read_like_umoci(layout, *layers, **options):
    with tree_of(layout.image(*layers, **options)) as tree:
        ours = entries(tree)
    assert ours == {path: entry[-1] for path, entry in described(layout.unpacked("base")).items()}
    return ours


@pytest.mark.parametrize(
    "layers, paths",
    [
        ([{"./a/x": "1", "./a/y": "2"}, {"a/.wh.x": ""}], ["/a", "/a/y"]),
        ([{"a/x": "1"}, {"a/new": "2", "a/.wh..wh..opq": ""}], ["/a", "/a/new"]),
        ([{"a/x": "1"}, {".wh.a": ""}, {"a/y": "2"}], ["/a", "/a/y"]),
        ([{"a/x": "1"}, {"a": "now a file"}, {"a": None}], ["/a"]),
        ([{"a": "first", "b": "=> a"}, {"a": "second"}], ["/a", "/b"]),
        ([{"a": NOISE}, {"b": "=> a"}], ["/a", "/b"]),
        ([{"real": None, "link": "-> /real", "link/x": "1"}], ["/link", "/real", "/real/x"]),
        ([{"../../x": "1", "up": "-> ../../..", "up/y": "2"}], ["/up", "/x", "/y"]),
        ([{"n" * 200 + "/é": "1"}, {}], ["/" + "n" * 200, "/" + "n" * 200 + "/é"]),
    ],
)
def test_the_rules_of_layers(layout, layers, paths):
    assert sorted(assert_read_like_umoci(layout, *layers)) == paths


@st.composite
def folders(draw, above=""):
    members = {}
    if above and draw(st.booleans()):
        members[f"{above}.wh..wh..opq"] = ""
    for name in draw(st.sets(st.sampled_from("abc"))):
        kind = draw(st.sampled_from(["file", "link", "whiteout", "folder"][: 4 if len(above) < 4 else 3]))
        if kind == "folder":
            members.update({above + name: None, **draw(folders(f"{above}{name}/"))})
        elif kind == "whiteout":
            members[f"{above}.wh.{name}"] = ""
        else:
            members[above + name] = "-> nowhere" if kind == "link" else str(draw(st.integers()))
    return members


@given(layers=st.lists(folders(), min_size=2, max_size=4))
def test_random_stacks(layout, tmp_path_factory, layers):
    assert_read_like_umoci(Layout(tmp_path_factory.mktemp("stack") / "layout"), *layers)


@pytest.mark.parametrize("packing", ["+gzip", "+zstd", ""])
def test_each_packing_with_a_file_that_the_cache_does_not_keep(layout, packing):
    member = Member(NOISE, 0o4750, (7, 8), {"user.note": "kept"})
    with tree_of(layout.image({"big": member, "small.py": "A = 1\n"}, packing=packing)) as tree:
        assert (tree.read("/small.py"), tree.read("/big")) == (b"A = 1\n", NOISE)
        assert stat.S_IMODE(tree.mode("/big")) == 0o4750
        assert tree.details("/big") == (7, 8, 1_700_000_000, {"user.note": b"kept"})


@pytest.mark.parametrize("pack", [gzip.compress, zstandard.compress])
@pytest.mark.parametrize("step", [700, 1_500_000])
def test_a_layer_that_was_packed_in_many_parts(layout, pack, step):
    files = {"zeros": bytes(5_000_000), "noise": NOISE * 8, "last.py": b"A = 'more than a head of text'\n"}
    data = tar(files)
    parts = [pack(data[start : start + step]) for start in range(0, len(data), step)]
    with tree_of(layout.image(b"".join(parts), packing="")) as tree:
        assert {name: tree.read(f"/{name}") for name in files} == files


@pytest.mark.parametrize("pack", [gzip.compress, zstandard.compress, bytes])
def test_a_layer_that_was_cut_before_it_got_its_digest(layout, pack):
    assert "not a readable tar file" in refusal(layout.image(pack(tar({"a": NOISE, "b": ""}))[:200_000], packing=""))


def layer_path(layout):
    return layout.path_of(layout.document(layout.tags()["base"])["layers"][-1]["digest"])


def refusal(address):
    with pytest.raises(ImagepatchError) as raised, tree_of(address):
        pass
    return raised.value.message


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: gzip.compress(tar({"a": "2"}), mtime=0)])
def test_a_layer_with_a_wrong_digest_is_refused_and_not_cached(layout, tmp_path, damage):
    address = layout.image({"a": "1"})
    layer_path(layout).write_bytes(damage(layer_path(layout).read_bytes()))
    assert f"digest sha256:{layer_path(layout).name}" in refusal(address)
    assert contents(tmp_path / "cache") == {}


def test_a_layer_that_is_no_tar_file_or_no_gzip_stream(layout):
    assert "not a readable tar file" in refusal(layout.image(b"\x1f\x8b\x08" + bytes(7) + b"\xff" * 99, packing=""))
    assert "not a readable tar file" in refusal(layout.image(NOISE))


def test_a_layer_past_a_limit_is_refused_before_its_end(layout, monkeypatch):
    huge = tarfile.TarInfo("huge")
    huge.size = limits.LAYER_BYTES + 1
    assert "GiB for a layer" in refusal(layout.image(huge.tobuf()))
    monkeypatch.setattr(limits, "LAYER_ENTRIES", 5)
    assert "limit of 5 entries" in refusal(layout.image({str(number): "" for number in range(6)}))


def test_a_cached_layer_is_not_read_again_and_a_damaged_cache_is(layout, tmp_path):
    address = layout.image({"a.py": "A = 'more than a head of text'\n"})
    with tree_of(address) as tree:
        expected = entries(tree)
    (index,) = (tmp_path / "cache/imagepatch/layers").iterdir()
    index.write_bytes(index.read_bytes().replace(b"a.py", b"b.py"))
    with tree_of(address) as tree:
        assert entries(tree) == expected
    layer_path(layout).unlink()
    with tree_of(address) as tree:
        assert entries(tree) == expected


def test_runs_share_a_cache_that_has_no_room(layout, project, tmp_path):
    address = layout.image(PYTHON, package())
    project.spec("  - {id: a, why: x, module: pkg.mod, steps: [set_value: {name: A, to: 2}]}\n")
    variables = {**os.environ, "IMAGEPATCH_CACHE_MIB": "0"}
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(cli, "check", project.spec_path, "--image", address, env=variables) for _ in range(4)]
    assert all("pending" in done.result().stdout for done in runs)
    assert contents(tmp_path / "cache") == {}


def test_the_cache_can_be_cleared(layout, tmp_path):
    with tree_of(layout.image({"a.py": NOISE})):
        assert "holds 0.3 MiB, of at most 4,096 MiB" in cli("cache").stdout
    assert "holds 0.0 MiB" in cli("cache", "clear").stdout
    assert contents(tmp_path / "cache") == {}
