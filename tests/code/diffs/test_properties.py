"""Random edits to repetitive files, as git writes them down."""

import random
import re
import sys

import pytest
from support.project import run

from imagepatch.code.diffs.apply import switched
from imagepatch.code.diffs.parse import parse_diff
from imagepatch.code.diffs.place import place
from imagepatch.core.drift import Drift

WORDS = ["def f():\n", "def g():\n", "class A:\n", "    def f(self):\n", "X = 1\n", "\n", "\n", "    a \n"]
WORDS += ["    a\n", "    b\n", "        c\n"] * 3
FILES = 150


def edited(chance, lines):
    lines = list(lines)
    for _ in range(chance.randint(1, 4)):
        at = chance.randint(0, len(lines))
        lines[at : at + chance.randint(0, 2)] = chance.choices([*WORDS, "    new\n"], k=chance.randint(0, 3))
    return lines


def cases(folder, seed, context):
    """The old file, the new one and their diff. Every other diff is made with git's Python driver."""
    chance = random.Random(seed)
    for side in "ab":
        (folder / side).mkdir()
    for number in range(FILES):
        blocks = [chance.choices(WORDS, k=chance.randint(1, 9)) for _ in range(3)]
        old = [line for block in chance.choices(blocks, k=chance.randint(1, 8)) for line in block]
        name = f"{number}.py" if number % 2 else f"{number}.txt"
        (folder / "a" / name).write_text("".join(old))
        (folder / "b" / name).write_text("".join(edited(chance, old)))
    (folder / "attributes").write_text("*.py diff=python\n")
    git = ["git", "-c", f"core.attributesFile={folder / 'attributes'}"]
    diff = run(*git, "diff", "--no-index", "--no-prefix", f"-U{context}", "a", "b", cwd=folder, code=1).stdout
    for entry in parse_diff(diff.encode()).entries:
        yield (folder / entry.old).read_bytes(), (folder / entry.new).read_bytes(), entry


def apply(data, hunks, hashes=()):
    placement = place(data, hunks, hashes)
    return data if placement.applied else switched(placement.lines, hunks, placement.sites)


@pytest.mark.parametrize("context", [0, 1, 3, 6])
def test_a_diff_applies_to_its_own_source_once(tmp_path, context):
    for old, new, entry in cases(tmp_path, context, context):
        assert apply(old, entry.hunks, entry.hashes) == new
        assert place(new, entry.hunks, entry.hashes).applied


@pytest.mark.parametrize("context", [0, 1, 3, 6])
def test_the_same_without_hashes(tmp_path, context):
    for old, new, entry in cases(tmp_path, context + 10, context):
        if is_on_both_sides(old, entry.hunks) or is_on_both_sides(new, entry.hunks):
            continue
        assert apply(old, entry.hunks) == new
        try:
            assert place(new, entry.hunks).applied
        except Drift:
            assert not any(hunk.new for hunk in entry.hunks), "only a bare removal leaves no evidence"


def is_on_both_sides(data, hunks):
    """Such a file is the source of the diff and the result of it too, which only a hash can tell apart."""
    lines = data.splitlines(keepends=True)
    sides = [(hunk.start(applied), hunk.file_lines(applied)) for hunk in hunks for applied in (False, True)]
    return all(lines[start : start + len(side)] == side for start, side in sides)


@pytest.mark.parametrize("context", [1, 3])
def test_a_moved_file_gets_the_same_edit(tmp_path, context):
    applied = 0
    for old, new, entry in cases(tmp_path, context + 20, context):
        top = b"# moved\n" * (len(old) % 12 + 1)
        try:
            placement = place(top + old, entry.hunks, entry.hashes)
        except Drift:
            continue
        if not placement.doubt and not is_on_both_sides(old, entry.hunks):
            assert apply(top + old, entry.hunks, entry.hashes) == top + new
            applied += 1
    assert applied > FILES / 3


def with_steps_counted(work):
    """Its result, and how many lines and calls of Python it ran. Unlike a time, that is the same on a busy machine."""
    steps = 0

    def count(*_):
        nonlocal steps
        steps += 1
        return count

    earlier = sys.gettrace()
    sys.settrace(count)
    try:
        result = work()
    finally:
        sys.settrace(earlier)
    return result, steps


@pytest.mark.parametrize("headings", [False, True])
def test_ten_times_the_input_costs_about_ten_times_as_much(headings):
    def cost(count):
        body = "".join(f"    v{line} = 0\n" for line in range(49))
        old = "# moved\n" + "".join(f"def f{n}():\n{body}" for n in range(count))
        if not headings:
            old = re.sub(r"def f(\d+)(.*?)v9 = 0", r"def f\1\2v9 = \1", old, flags=re.DOTALL)
        diff = "--- a/x\n+++ b/x\n"
        for n in range(count):
            heading, value = (f" def f{n}():", 0) if headings else ("", n)
            diff += f"@@ -{n * 50 + 10},3 +{n * 50 + 10},3 @@{heading}\n"
            diff += f"     v8 = 0\n-    v9 = {value}\n+    v9 = -{n}\n     v10 = 0\n"
        new, steps = with_steps_counted(lambda: apply(old.encode(), parse_diff(diff.encode()).entries[0].hunks))
        assert new.count(b"= -") == count
        return steps

    # Quadratic work would give a hundred.
    assert cost(1000) < 30 * cost(100)
