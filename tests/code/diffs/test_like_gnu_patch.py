"""What GNU diff writes, we apply as GNU patch does, or refuse."""

import os
import random
import shutil
import subprocess

import pytest
from support.diffs import use_diff
from support.project import contents, states, write_files

import imagepatch

SEEDS = int(os.environ.get("EXAMPLES", "25"))
# Lines that look like a diff's own.
TRICKY = ["", " ", "\tx", "! y", "- z", "+ z", "--- 1,2 ----", "*** 1 ****", "*" * 15, "\\ x", "é", "@@ -1 +1 @@"]
FORMATS = ["-c", "-c", "-C1", "-C0", "-C5", "-cp", "-cT", "-c --suppress-blank-empty", "-u"]
# The old folder, the new one, and how many folders to strip. The target is a copy of `old`.
LAYOUTS = [
    ("old", "new", 1),
    (".", "../new", 1),
    (".", "{top}/new", 1),
    ("{top}/old", ".", 1),
    ("pkg", "../new/pkg", 0),
]


def text(random_):
    lines = [random_.choice([*TRICKY, *[f"line {number}"] * 20]) for number in range(random_.randint(1, 30))]
    return "\n".join(lines) + random_.choice(["\n", "\n", "\nend"])


def edited(random_, old):
    lines = old.split("\n")
    for _ in range(random_.randint(1, 4)):
        start = random_.randrange(len(lines) + 1)
        new = [random_.choice([*TRICKY, f"new {random_.random()}"]) for _ in range(random_.randint(0, 2))]
        lines[start : start + random_.randint(0, 2)] = new
    return "\n".join(lines) or "all new\n"


def made(project, random_):
    """Two versions in `old` and `new`, a diff between them, and the `strip` that it needs."""
    old = {f"pkg/{name}.txt": text(random_) for name in ("a", "b c", "sub/d")}
    new = {name: edited(random_, content) for name, content in old.items()}
    random_.choice([old, new, {}])["pkg/sub/e.txt"] = text(random_)
    for name, files in (("old", old), ("new", new)):
        write_files(project.folder / name, {"pkg/__init__.py": "", **files})
    *folders, strip = random_.choice(LAYOUTS)
    within = {"old": "", "{top}/old": "new"}.get(folders[0], "old")
    command = ["diff", "-rN", *random_.choice(FORMATS).split(), *(each.format(top=project.folder) for each in folders)]
    environment = {**os.environ, "LC_ALL": random_.choice(["C", "C.UTF-8"]), "TZ": random_.choice(["UTC", "EST5"])}
    return subprocess.run(command, cwd=project.folder / within, env=environment, capture_output=True).stdout, strip


def by_gnu_patch(project, diff, *options):
    """None if it refuses."""
    copy = shutil.copytree(project.tree, project.folder / "gnu")
    command = ["patch", "--force", "--no-backup-if-mismatch", *options]
    return None if subprocess.run(command, input=diff, cwd=copy, capture_output=True).returncode else contents(copy)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_diff_gives_gnu_patchs_bytes(project, seed):
    random_ = random.Random(seed)
    diff, strip = made(project, random_)
    start, end = random_.sample(["old", "new"], 2)
    shutil.copytree(project.folder / start, project.tree, dirs_exist_ok=True)
    theirs = by_gnu_patch(project, diff, f"-p{strip}", *(["-R"] if start == "new" else []))
    use_diff(project, diff, f", strip: {strip}, reverse: {start == 'new'}")
    before, (result,) = contents(project.tree), project.apply().patches
    if result.state == "drifted":
        assert result.code in ("ambiguous", "not-settled"), result
        assert contents(project.tree) == before
        return
    assert contents(project.tree) == contents(project.folder / end)
    assert theirs in (None, contents(project.tree))
    assert states(project.apply()) == ["present"]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_damaged_context_diff_is_refused_or_read_as_gnu_patch_reads_it(project, seed):
    random_ = random.Random(seed)
    old = text(random_)
    project.write({"pkg/a.txt": old.encode()})
    write_files(project.folder, {"new.txt": edited(random_, old) + "more\n"})
    command = ["diff", "-c", "pkg/a.txt", "../new.txt"]
    lines = subprocess.run(command, cwd=project.tree, capture_output=True).stdout.splitlines(keepends=True)
    line = random_.randrange(2, len(lines))
    lines[line : line + 1] = random_.choice([[], [lines[line]] * 2, [b"+" + lines[line][1:]], [lines[line], b"! x\n"]])
    theirs, before = by_gnu_patch(project, b"".join(lines), "-p0"), contents(project.tree)
    use_diff(project, b"".join(lines), ", strip: 0")
    try:
        is_applied = project.apply().ok
    except imagepatch.UsageError:
        is_applied = False
    assert contents(project.tree) == (theirs if is_applied else before)


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize(
    "copy", ["/home/me/fork/k.cu", "../fork/k.cu", "../k.cu", "../../csrc/moe/k.cu", "csrc/moe/k.cu.orig", "old.cu"]
)
def test_the_name_that_is_in_the_target_counts(project, copy, is_first):
    project.write({"csrc/moe/k.cu": "a\nb\n", "k.cu": "a\nb\n"})
    old, new = (copy, "csrc/moe/k.cu") if is_first else ("csrc/moe/k.cu", copy)
    use_diff(project, f"--- {old}\n+++ {new}\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n")
    after = project.settles()
    assert (after["csrc/moe/k.cu"], after["k.cu"]) == (b"a\nc\n", b"a\nb\n")


def test_of_two_names_that_are_both_there_gnu_patchs_is_taken(project):
    project.write({"pkg/a.txt": "a\nb\n", "pkg/b.txt": "a\nc\n"})
    diff = b"--- pkg/a.txt\n+++ pkg/b.txt\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n"
    use_diff(project, diff)
    assert by_gnu_patch(project, diff, "-p0") == project.settles()
