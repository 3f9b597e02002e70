"""The ELF and cache parsers, judged by pyelftools and ldconfig."""

import contextlib
import random
import re
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile
from support.native import library
from support.project import run

from imagepatch.node.loader.cache import CacheError, parse_cache
from imagepatch.node.loader.elf import ElfError, parse_elf, parse_notes


def test_the_parser_agrees_with_pyelftools(bundle):
    arm = sorted(bundle.glob("lib/libcst/*aarch64*.so"))[:1]
    for path in [*arm, *sorted(p for p in Path("/usr/lib").glob("*-linux-gnu/lib*.so.*") if not p.is_symlink())[::12]]:
        ours = parse_elf(path.read_bytes())
        with path.open("rb") as file:
            theirs = ELFFile(file)
            tags = list(theirs.get_section_by_name(".dynamic").iter_tags())
            needs, defined = (theirs.get_section_by_name(f".gnu.version_{kind}") for kind in "rd")
            assert ours.needed == tuple(tag.needed for tag in tags if hasattr(tag, "needed"))
            for field in ("soname", "rpath", "runpath"):
                assert getattr(ours, field) == next((getattr(tag, field) for tag in tags if hasattr(tag, field)), None)
            assert ours.versions == {next(names).name for _, names in (defined.iter_versions() if defined else ())}
            wanted = [
                (lib.name, v.name)
                for lib, vs in (needs.iter_versions() if needs else ())
                for v in vs
                if not v["vna_flags"] & 2
            ]
            assert list(ours.version_needs) == wanted
    assert parse_elf(arm[0].read_bytes()).kind == (64, 183)


def test_the_cache_parser_agrees_with_ldconfig():
    listed = re.findall(r"^\t(\S+) .* => (.*)", run("/sbin/ldconfig", "-p").stdout, re.MULTILINE)
    assert [entry[:2] for entry in parse_cache(Path("/etc/ld.so.cache").read_bytes())] == listed


def test_damaged_files_raise_only_their_own_error(tmp_path):
    elf = library(tmp_path / "liba.so", versions=["A_1"]).read_bytes()
    chance = random.Random(0)
    for data, parsers, error in [
        (elf, (parse_elf, parse_notes), ElfError),
        (Path("/etc/ld.so.cache").read_bytes(), (parse_cache,), CacheError),
    ]:
        with pytest.raises(error):
            parsers[0](data[:100])
        for _ in range(500):
            damaged = bytearray(data[: chance.choice([len(data), chance.randrange(1, len(data))])])
            for _ in range(8):
                damaged[chance.randrange(min(len(damaged), 1500))] = chance.choice([0, 255, chance.randrange(256)])
            with contextlib.suppress(error):
                chance.choice(parsers)(bytes(damaged))
