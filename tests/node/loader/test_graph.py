"""The model of the loader, judged by the real one."""

import json
import os
import random
import re
import shutil

import pytest
from support.containers import output_of
from support.markers import need_programs
from support.native import library
from support.project import cli, cli_json, run, write_files

from imagepatch.core.trees.folder import Folder
from imagepatch.node.loader.graph import Graph
from imagepatch.node.loader.search import Search


def from_ldd(output):
    found = {
        name: None if path == "not found" else path for name, path in re.findall(r"(\S+) => (not found|\S+)", output)
    }
    return found, set(re.findall(r"version `(\S+)' not found \(required by (\S+)\)", output))


def test_agrees_with_ldd_on_every_library_of_an_image(base, bundle):
    script = """
        files=$(find /usr/lib -type f -name '*.so*' | xargs grep -l ELF | grep -v ld-linux)
        /b/imagepatch libs --format json $files > /tmp/ours
        tr -d '\\n' < /tmp/ours; echo; ldd $files 2>&1; true
    """
    ours, _, theirs = output_of(base, "sh", "-c", script, mounts={"/b": bundle})[0].partition("\n")
    listings = dict(re.findall(r"^(/\S+):\n((?:\t.*\n)*)", theirs, re.MULTILINE))
    files = json.loads(ours)["files"]
    assert len(files) > 300
    for file in files:
        libraries = {name: path for name, path in file["libraries"].items() if "ld-linux" not in name}
        assert libraries == from_ldd(listings[file["path"]])[0], file["path"]


@pytest.mark.parametrize("seed", range(25))
def test_agrees_with_ldd_on_generated_graphs(tmp_path, seed):
    need_programs("ldd")
    chance = random.Random(seed)
    folders = [tmp_path / name for name in ("a", "b", "c")]
    linked = {}
    for number in range(5):
        name = f"libg{number}.so"
        needs = chance.sample(sorted(linked), min(len(linked), 2))
        options = {"needs": [linked[other] for other in needs], "uses": [f"{other[3:5]}_2" for other in needs]}
        linked[name] = library(tmp_path / "link" / name, versions=[f"g{number}_1", f"g{number}_2"])
        for folder in chance.sample([*folders, *folders[:1], tmp_path / "a/glibc-hwcaps/x86-64-v2"], 3):
            tag = chance.choice(["", "--disable-new-dtags", "--enable-new-dtags"])
            rpath = chance.choice(["$ORIGIN", "${ORIGIN}/../b", folders[2]])
            flags = [f"-Wl,{tag},-rpath,{rpath}"] if tag else []
            top = library(
                folder / name,
                versions=[f"g{number}_{v}" for v in (1, 2)[: chance.choice([1, 2, 2])]],
                flags=flags,
                **options,
            )
    (tmp_path / "odd").mkdir()
    (tmp_path / "odd/libg0.so").symlink_to("nowhere")
    other_machine = bytearray(linked["libg1.so"].read_bytes())
    other_machine[18] ^= 1
    (tmp_path / "odd/libg1.so").write_bytes(other_machine)
    variables = {
        "LD_LIBRARY_PATH": chance.choice(":;").join(
            map(str, [tmp_path / "odd", *chance.sample(folders, chance.choice([2, 3]))])
        )
    }
    done = run("ldd", top, env={**variables, "PATH": os.environ["PATH"]}, code=None)
    libraries, missing = from_ldd(done.stdout + done.stderr)
    graph = Graph(Search(Folder(), variables), str(top))
    assert {name: n.copy and n.copy.path for name, n in graph.needs.items() if "ld-linux" not in name} == libraries
    assert {(m.version, m.required_by) for m in graph.missing_versions} == missing


def test_libs_under_a_root_says_who_wins_and_what_would_cure(tmp_path):
    new = library(tmp_path / "opt/new/libx.so.1", versions=["X_1", "X_2"])
    library(tmp_path / "opt/real/libx.so.1", versions=["X_1"], flags=["-nostdlib"])
    (tmp_path / "opt/old").symlink_to("/opt/real")
    library(tmp_path / "app/libtop.so", needs=[new], uses=["X_2"], flags=["-nostdlib"])
    arguments = ["libs", "/app/libtop.so", "--root", tmp_path, "--env", "LD_LIBRARY_PATH=/opt/old:/opt/new"]
    (file,) = cli_json(*arguments, code=1)["files"]
    assert file["libraries"] == {"libx.so.1": "/opt/old/libx.so.1"}
    assert file["missing_versions"] == [
        {"version": "X_2", "library": "/opt/old/libx.so.1", "required_by": "/app/libtop.so"}
    ]
    assert "/opt/new/libx.so.1 has it" in cli(*arguments, code=1).stdout
    write_files(tmp_path, {"etc/ld.so.preload": "/opt/new/libx.so.1\n"})
    assert cli_json(*arguments, code=None)["files"][0]["missing_versions"] == []
    shutil.rmtree(tmp_path / "etc")
    write_files(tmp_path, {"opt/real/libx.so.1": ""})
    assert "broken: /opt/old/libx.so.1: the file is empty" in cli(*arguments, code=1).stdout
