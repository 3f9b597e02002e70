"""Stale context: `apply` refuses it, and `check --fix` refreshes it where the place is certain."""

import subprocess

import pytest
from support.diffs import use_diff
from support.project import contents, states, write_files

from imagepatch.code.diffs.apply import switched
from imagepatch.code.diffs.place import place
from imagepatch.code.diffs.refresh import refreshed
from imagepatch.code.diffs.write import hunks_between


def lines(words):
    return "".join(f"{word.replace('_', ' ')}\n" for word in words.split()).encode()


REPLACES, ADDS, REMOVES = "a b c NEW d e f", "a b c old NEW d e f", "a b c d e f"


@pytest.mark.parametrize(
    ("edited", "upstream", "wanted"),
    [
        (REPLACES, "X b c old d e f", "X b c NEW d e f"),
        (REPLACES, "top a b X old d e f", "top a b X NEW d e f"),
        (REPLACES, "a b c old d X Y e f", "a b c NEW d X Y e f"),
        (REPLACES, "a b c old d f", "a b c NEW d f"),
        (REPLACES, "a b c old d", "a b c NEW d"),
        (REMOVES, "a X c old d e f", "a X c d e f"),
        (ADDS, "a b c old d X f", "a b c old NEW d X f"),
        (ADDS, "a b c old X d e f", None),  # before X, or after it?
        (ADDS, "a b c old X e f", None),
        (ADDS, "a b c old d NEW e f", None),  # upstream has it, a line further down
        (ADDS, "a b c old NEW d X f", None),
        (REPLACES, "a b c X d e f", None),
        (REPLACES, "a X c old d Y f", None),
        (REPLACES, "a X c old d e f 1 2 3 a Y c old d e f", None),
        (REPLACES, "a b c X d e f 1 2 3 4 5 Y b c old d e f", None),  # the first was meant, and has changed
    ],
)
def test_only_a_certain_place_is_taken(edited, upstream, wanted):
    hunks = refreshed(lines(upstream), hunks_between(lines("a b c old d e f"), lines(edited)), ())
    if wanted is None:
        assert hunks is None
    else:
        placement = place(lines(upstream), hunks)
        assert switched(placement.lines, hunks, placement.sites) == lines(wanted)


@pytest.mark.parametrize("head", ["def_{}(x):", "static_void_{}(int_x)_{{"])
def test_another_function_with_the_same_body_is_no_place(head):
    hunks = hunks_between(lines(f"{head.format('f')} b c old d e"), lines(f"{head.format('f')} b c NEW d e"))
    assert refreshed(lines(f"{head.format('g')} b c old d e"), hunks, ()) is None
    assert refreshed(lines(f"{head.format('f').replace('x', 'y')} b c old d e"), hunks, ())


def test_a_place_under_another_heading_is_not_certain():
    hunks = hunks_between(lines("class_A: #a #b #c #d _old #e f=1"), lines("class_A: #a #b #c #d _NEW #e f=1"))
    hunks = [hunks[0]._replace(lines=((b" ", b"g=1\n"), *hunks[0].lines[1:]))]
    assert refreshed(lines("class_A: #a g=1 #c #d _old #X f=1"), hunks, ())
    assert refreshed(lines("class_A: _pass class_B: #a g=1 #c #d _old #X f=1"), hunks, ()) is None


@pytest.mark.parametrize(("tool", "reverse"), [("diff -rc", False), ("git diff --no-index --no-prefix", True)])
def test_check_fix_rewrites_the_diff(project, tool, reverse):
    names = [f"pkg/{number}.txt" for number in range(5)]
    write_files(project.folder / "a", dict.fromkeys(names, lines("a b c old d e f")))
    write_files(project.folder / "b", dict.fromkeys(names, lines(REPLACES)))
    command = [*tool.split(), *("ba" if reverse else "ab")]
    diff = b"Why it is needed.\n" + subprocess.run(command, cwd=project.folder, capture_output=True).stdout
    use_diff(project, diff, f", reverse: {reverse}")
    project.write(dict.fromkeys(names, lines("top a X c old d e f")))
    before, (result,) = contents(project.tree), project.apply().patches
    assert result.state == "drifted" and "check --fix" in result.hint
    project.cli("check", "--fix")
    assert contents(project.tree) == before
    assert (project.folder / "fix.patch").read_bytes().startswith(b"Why it is needed.\n")
    assert {project.settles()[names[-1]]} == {lines("top a X c NEW d e f")}


def test_a_diff_is_not_refreshed_in_part(project):
    diff = "".join(f"--- a/pkg/{name}\n+++ b/pkg/{name}\n@@ -1,4 +1,4 @@\n a\n b\n-c\n+C\n d\n" for name in "xy")
    use_diff(project, diff)
    project.write({"pkg/x": lines("X b c d"), "pkg/y": lines("a b X d")})
    assert "--fix" not in project.cli("check", "--fix", code=1).stdout
    assert (project.folder / "fix.patch").read_text() == diff


@pytest.mark.parametrize(("ours", "theirs"), [("latin-1", "utf-8"), ("utf-8", "latin-1")])
def test_another_encoding_is_named_as_the_cause(project, ours, theirs):
    project.write({"pkg/x.cu": "// café\nb\nc\nd\n".encode(theirs)})
    use_diff(project, "--- a/pkg/x.cu\n+++ b/pkg/x.cu\n@@ -1,4 +1,4 @@\n // café\n b\n-c\n+é\n d\n".encode(ours))
    result = project.apply()
    assert states(result) == ["drifted"] and "iconv" in result.patches[0].hint
    assert f"in {theirs}, while the diff's encoding is {ours}" in result.patches[0].message.lower()
