"""Conflicts, their copies, and `update --continue`."""

import re

import pytest
from support.project import cli, contents, patch, write_files
from support.upgrades import MODULE, findings

from imagepatch import UsageError

PADDING = "".join(f"pad{number} = 0\n" for number in range(10))
MARKED = re.compile(r"^<<<<<<<.*?^>>>>>>>[^\n]*\n", re.MULTILINE | re.DOTALL)


def source(first, last):
    return f"first = {first}\n{PADDING}last = {last}\n"


def settle(copy, text):
    copy.write_text(MARKED.sub(text, copy.read_text(), count=1))


@pytest.fixture
def copy(upgrade):
    """Of a file with one conflict, and one hunk that was rebased."""
    upgrade.versions(source(1, 1), source(3, 1) + "more = 1\n")
    upgrade.diff(source(2, 2))
    assert not upgrade.update().ok
    return upgrade.conflict_folder / "case" / MODULE


def test_the_copy_shows_both_sides_and_all_that_was_rebased(copy):
    (marked,) = MARKED.findall(copy.read_text())
    assert "first = 2\n" in marked
    assert "first = 3\n" in marked
    assert MARKED.sub("", copy.read_text()) == f"{PADDING}last = 2\nmore = 1\n"


@pytest.mark.parametrize("value", [2, 3, 4])
def test_continue_finishes_the_spec(upgrade, copy, value):
    settle(copy, f"first = {value}\n")
    assert upgrade.resume().ok
    assert upgrade.patched() == {MODULE: source(value, 2) + "more = 1\n"}
    assert not upgrade.conflict_folder.exists()


def test_continue_needs_no_arguments(upgrade):
    upgrade.versions(source(1, 1), source(3, 1))
    upgrade.diff(source(2, 1))
    upgrade.spec_path = upgrade.spec_path.rename(upgrade.folder / "named.yaml")
    assert f"named.update/case/{MODULE}" in upgrade.command("named.yaml", code=1).stdout
    cli("update", "--continue", cwd=upgrade.folder, code=1)
    settle(upgrade.folder / "named.update/case" / MODULE, "first = 4\n")
    cli("update", "--continue", cwd=upgrade.folder)
    assert upgrade.patched() == {MODULE: source(4, 1)}
    assert "no update to continue" in cli("update", "--continue", cwd=upgrade.folder, code=2).stderr


def test_continue_may_repeat_the_versions_but_not_change_them(upgrade, copy):
    settle(copy, "first = 4\n")
    assert "another version" in cli("update", "--continue", "--to=tree", cwd=upgrade.folder, code=2).stderr
    upgrade.command("--continue")


def test_edits_elsewhere_in_the_copy_count_too(upgrade, copy):
    copy.write_text("import os\n" + source("os.sep", 5))
    assert upgrade.resume().ok
    assert upgrade.patched() == {MODULE: "import os\n" + source("os.sep", 5)}


@pytest.mark.parametrize("text", ["first = (\n", "first = undefined\n", "=======\n", ">>>>>>> new\n"])
def test_a_copy_that_is_wrong_is_kept_and_not_used(upgrade, copy, text):
    settle(copy, text)
    edited, diff = copy.read_text(), upgrade.diff_path.read_text()
    assert not upgrade.resume().ok
    assert (copy.read_text(), upgrade.diff_path.read_text()) == (edited, diff)
    copy.write_text(source(4, 2))
    assert upgrade.resume().ok


def test_a_new_update_never_overwrites_edits(upgrade, copy):
    before = contents(upgrade.folder)
    assert len(upgrade.update().conflicts) == 1
    assert contents(upgrade.folder).keys() == before.keys()
    assert upgrade.diff_path.read_bytes() == before["fix.patch"]
    settle(copy, "first = 4\n")
    with pytest.raises(UsageError, match="has edits"):
        upgrade.update()
    assert "first = 4" in copy.read_text()


def test_conflicts_can_be_settled_one_file_at_a_time(upgrade):
    old, ours, new = ({MODULE: source(value, 1), "pkg/b.py": source(value, 1)} for value in (1, 2, 3))
    upgrade.versions(old, new)
    upgrade.diff(ours)
    assert len(upgrade.update().conflicts) == 2
    settle(upgrade.conflict_folder / "case" / MODULE, "first = 4\n")
    assert [conflict.file for conflict in upgrade.resume().conflicts] == ["pkg/b.py"]
    settle(upgrade.conflict_folder / "case/pkg/b.py", "first = 5\n")
    assert upgrade.resume().ok
    assert upgrade.patched() == {MODULE: source(4, 1), "pkg/b.py": source(5, 1)}


def test_two_patches_that_conflict_in_one_file_each_get_a_copy(upgrade):
    upgrade.versions(source(1, 1), source(3, 3))
    for name, ours in (("a", source(2, 1)), ("b", source(1, 2))):
        upgrade.diff(ours)
        upgrade.diff_path.rename(upgrade.folder / f"{name}.patch")
    upgrade.spec(*(patch(f"- diff: {{path: {name}.patch}}", id=name, target="") for name in "ab"))
    assert len(upgrade.update().conflicts) == 2
    settle(upgrade.conflict_folder / "a" / MODULE, "first = 4\n")
    settle(upgrade.conflict_folder / "b" / MODULE, "last = 5\n")
    assert upgrade.resume().ok
    assert upgrade.patched() == {MODULE: source(4, 5)}
    assert "last" not in (upgrade.folder / "a.patch").read_text()


@pytest.mark.parametrize("resolution", ["    total = max(rows) + 1\n", "    total = max(rows)  # see above\n", ""])
def test_a_structural_step_is_written_anew_from_its_copy(upgrade, resolution):
    function = "def f(rows):\n    print(rows)\n{}    print(rows, 2)\n"
    upgrade.versions(function.format("    total = sum(rows)\n"), function.format("    total = rows.total\n"))
    steps = "- add_import: {code: import os}\n- replace: {find: total = sum(rows), with: total = sum(rows) + 1}"
    upgrade.spec(patch(steps, extra="# kept"))
    assert not upgrade.update().ok
    copy = upgrade.conflict_folder / "case" / MODULE
    settle(copy, resolution)
    wanted = copy.read_text()
    assert upgrade.resume().ok
    assert upgrade.patched()[MODULE].replace("    # imagepatch: removed by case, step 2\n", "") == wanted
    assert "# kept" in upgrade.spec_path.read_text()
    assert "file:" not in upgrade.spec_path.read_text()  # the patch names the module already


def test_a_new_file_that_upstream_has_too_becomes_an_edit(upgrade):
    upgrade.conflict("", {"pkg/added.py": "a = 1\n"}, {MODULE: "", "pkg/added.py": "b = 2\n"})
    settle(upgrade.conflict_folder / "case/pkg/added.py", "a = 1\nb = 2\n")
    assert upgrade.resume().ok
    assert upgrade.patched()["pkg/added.py"] == "a = 1\nb = 2\n"


def test_an_emptied_copy_removes_the_file(upgrade):
    upgrade.conflict(source(1, 1), {MODULE: None}, source(3, 1))
    (upgrade.conflict_folder / "case" / MODULE).write_text("")
    assert upgrade.resume().ok
    assert upgrade.patched() == {}


def test_a_conflict_that_was_mended_in_the_spec_is_over(upgrade, copy):
    upgrade.spec(patch("- set_value: {name: first, to: 4}"))
    assert upgrade.resume().ok
    assert not upgrade.conflict_folder.exists()


def test_a_dry_run_of_continue_writes_nothing(upgrade, copy):
    settle(copy, "first = 4\n")
    before = contents(upgrade.folder)
    assert "++first = 4" in cli("update", "--continue", "--dry-run", cwd=upgrade.folder).stdout
    assert contents(upgrade.folder) == before


@pytest.mark.parametrize("damage", ["", "[]", '{"new": 1}'])
def test_a_damaged_conflict_folder_is_named(upgrade, copy, damage):
    write_files(upgrade.conflict_folder, {"update.json": damage})
    with pytest.raises(UsageError, match=r"update\.json is damaged"):
        upgrade.resume()


def test_what_was_resolved_is_reported(upgrade, copy):
    settle(copy, "first = 4\n")
    assert [finding.file for finding in findings(upgrade.resume(), "resolved")] == [MODULE]


def test_a_hunk_for_neither_version_gets_a_copy_too(upgrade):
    upgrade.versions(source(1, 1), "import os\n" + source(3, 1))
    upgrade.diff(source(2, 2))
    upgrade.source(source(7, 1))
    assert not upgrade.update().ok
    copy = upgrade.conflict_folder / "case" / MODULE
    assert copy.read_text().startswith("import os\n<<<<<<<")
    settle(copy, "first = 4\npad0 = 0\npad1 = 0\npad2 = 0\n")
    assert upgrade.resume().ok
    assert upgrade.patched() == {MODULE: "import os\n" + source(4, 2)}


def test_a_copy_that_takes_upstreams_side_must_pass_the_proof_too(upgrade):
    helper = "def helper(): pass\n"
    upgrade.versions(helper + source(1, 1), source(1, 3))
    upgrade.diff(helper + source("helper()", 2))
    upgrade.update()
    copy = upgrade.conflict_folder / "case" / MODULE
    settle(copy, "last = 3\n")
    assert "`helper` is not defined" in upgrade.resume().conflicts[0].message
    copy.write_text(helper + copy.read_text())
    assert upgrade.resume().ok


def test_a_file_that_the_user_puts_beside_the_copies_counts(upgrade):
    upgrade.conflict("a = 1\n", "a = 2\n", {"pkg/other.py": "b = 1\n"})
    write_files(upgrade.conflict_folder / "case", {MODULE: "", "pkg/other.py": "b = 2\n", "pkg/other.py~": "b = 1\n"})
    assert upgrade.resume().ok
    assert upgrade.patched() == {"pkg/other.py": "b = 2\n"}


def test_the_file_that_has_gained_the_lost_code_gets_a_copy_too(upgrade):
    call = "    link.connect(host, port, timeout={})\n"
    old = "def start(link, host, port):\n    link.open()\n{}    link.close()\n"
    helper = "def dial(link, host, port, log):\n    log('dialling', host)\n" + call
    upgrade.conflict(
        old.format(call.format(30)),
        old.format(call.format(600)),
        {MODULE: old.format(""), "pkg/net.py": helper.format(30)},
    )
    settle(upgrade.conflict_folder / "case" / MODULE, "")
    second_copy = upgrade.conflict_folder / "case/pkg/net.py"
    second_copy.write_text(second_copy.read_text().replace("30", "600"))
    assert upgrade.resume().ok
    assert upgrade.patched()["pkg/net.py"] == helper.format(600)


def stacked(upgrade, new, *versions):
    """The patches `a` and `b`, of which the second is made on the first."""
    for name, before, after in zip("ab", versions, versions[1:], strict=False):
        upgrade.versions(before, new)
        upgrade.diff(after)
        upgrade.diff_path.rename(upgrade.folder / f"{name}.patch")
    upgrade.source(versions[0])
    upgrade.spec(*(patch(f"- diff: {{path: {name}.patch}}", id=name, target="") for name in "ab"))
    return upgrade.update()


def test_a_patch_on_top_of_a_conflict_gets_a_copy_and_follows_its_resolution(upgrade):
    stacked(upgrade, source(9, 1), source(1, 1), source(2, 1), source(3, 1))
    assert "<<<<<<<" in (upgrade.conflict_folder / "b" / MODULE).read_text()
    settle(upgrade.conflict_folder / "a" / MODULE, "first = 2\n")
    assert upgrade.resume().ok
    assert upgrade.patched() == {MODULE: source(3, 1)}


def test_a_patch_on_top_of_a_conflict_is_shown_against_its_resolution(upgrade):
    stacked(upgrade, source(9, 1), source(1, 1), source(2, 1), source(3, 1))
    settle(upgrade.conflict_folder / "a" / MODULE, "first = 18\n")
    assert not upgrade.resume().ok
    (block,) = MARKED.findall((upgrade.conflict_folder / "b" / MODULE).read_text())
    assert "first = 18\n" in block and "first = 9\n" not in block
    settle(upgrade.conflict_folder / "b" / MODULE, "first = 27\n")
    assert upgrade.resume().ok
    assert upgrade.patched() == {MODULE: source(27, 1)}


def test_a_patch_that_only_waits_for_a_conflict_has_none_of_its_own(upgrade):
    update = stacked(upgrade, source(9, 1), source(1, 1), source(2, 2), source(2, 3))
    assert [each.state for each in update.patches] == ["conflict", "unchanged"]
    settle(upgrade.conflict_folder / "a" / MODULE, "first = 4\n")
    assert upgrade.resume().ok
    assert upgrade.patched() == {MODULE: source(4, 3)}


def test_the_steps_of_one_patch_share_one_copy_of_a_file(upgrade):
    upgrade.versions(source(1, 1), source(3, 3))
    upgrade.spec(patch("- set_value: {name: first, from: 1, to: 2}\n- set_value: {name: last, from: 1, to: 2}"))
    assert "2 blocks to settle in 1 file" in upgrade.command(code=1).stdout
    (upgrade.conflict_folder / "case" / MODULE).write_text(source(4, 5))
    assert upgrade.resume().ok
    assert upgrade.patched() == {MODULE: source(4, 5)}


@pytest.mark.parametrize(("resolution", "is_kept"), [("8100 + 1", True), ("8101", False)])
def test_a_param_is_never_frozen(upgrade, resolution, is_kept):
    upgrade.versions(source(8000, 1), source("9000 + 1", 1))
    upgrade.spec(patch("- set_value: {name: first, from: 8000, to: {param: port}}"), rest="params: {port: 8100}\n")
    upgrade.update()
    settle(upgrade.conflict_folder / "case" / MODULE, f"first = {resolution}\n")
    assert upgrade.resume().ok == is_kept
    assert "7000" in upgrade.load(port="7000").patches[0].file_steps[0].step.to.written


def test_a_block_in_rewritten_code_shows_only_the_patchs_lines(upgrade):
    def function(word, middle):
        return "def f(x):\n" + "".join(f"    x.{word}{n}({middle if n == 100 else n})\n" for n in range(200))

    upgrade.conflict(function("old", 1), function("old", 2), function("new", 1))
    (block,) = MARKED.findall((upgrade.conflict_folder / "case" / MODULE).read_text())
    assert block.count("\n") < 10


def test_the_copy_of_a_moved_file_can_take_back_what_was_rebased_there(upgrade):
    upgrade.versions(source(1, 1), {"pkg/moved.py": source(3, 1)})
    upgrade.diff(source(2, 2))
    assert not upgrade.update().ok
    (upgrade.conflict_folder / "case/pkg/moved.py").write_text(source(4, 1))
    assert upgrade.resume().ok
    assert upgrade.patched() == {"pkg/moved.py": source(4, 1)}
