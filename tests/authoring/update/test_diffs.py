"""`update` on `diff` steps: what is rewritten, what is dropped, and what stays."""

import difflib

import pytest
from support.diffs import git_diff, use_diff
from support.project import contents, patch, write_files
from support.upgrades import MODULE, findings


def numbered(**values):
    """Thirty assignments, far enough apart for several hunks."""
    return "".join(f"v{number} = {values.get(f'v{number}', number)}\n" for number in range(30))


def test_a_diff_that_still_applies_keeps_its_bytes(upgrade):
    upgrade.versions(numbered(), "import os\n" + numbered(v20=-1))
    upgrade.diff(numbered(v5=50))
    update = upgrade.update()
    assert (update.ok, update.changes, update.patches[0].state) == (True, (), "unchanged")


@pytest.mark.parametrize("taken", ["50", "50  # as they asked"])
def test_a_hunk_that_upstream_has_taken_is_dropped(upgrade, taken):
    upgrade.versions(numbered(), numbered(v5=taken))
    upgrade.diff(numbered(v5=50, v20=200))
    (dropped,) = findings(upgrade.update(), "dropped")
    assert dropped.message == "hunk 1: taken upstream"
    assert "v5" not in upgrade.diff_path.read_text()
    assert upgrade.patched() == {MODULE: numbered(v5=taken, v20=200)}


def test_a_patch_that_upstream_has_taken_whole_goes_with_its_diff(upgrade):
    upgrade.versions(numbered(), numbered(v5=50, v6=60))
    upgrade.diff(numbered(v5=50))
    assert upgrade.update().patches[0].state == "dropped"
    assert upgrade.spec_path.read_text() == "version: 1\npatches: []\n"
    assert not upgrade.diff_path.exists()
    upgrade.command()


def test_a_diff_that_two_patches_use_is_not_lost_to_one_of_them(upgrade):
    upgrade.versions(numbered(), numbered(v5=50, v6=60))
    upgrade.diff(numbered(v5=50))
    step = "- diff: {path: fix.patch}"
    upgrade.spec(patch(step, target=""), patch(step, id="other", target="", extra="requires: pkg<1"))
    write_files(upgrade.new, {"pkg-2.dist-info/METADATA": "Name: pkg\nVersion: 2\n"})
    before = upgrade.diff_path.read_bytes()
    assert [each.state for each in upgrade.update().patches] == ["dropped", "skipped"]
    assert upgrade.diff_path.read_bytes() == before


def test_a_conflict_affects_only_its_own_hunk(upgrade):
    upgrade.versions(
        {MODULE: numbered(), "pkg/b.py": numbered()}, {MODULE: numbered(v5=7, v21=7), "pkg/b.py": numbered(v4=7)}
    )
    upgrade.diff({MODULE: numbered(v5=50, v20=200), "pkg/b.py": numbered(v5=50)})
    (conflict,) = upgrade.update().conflicts
    assert (conflict.file, conflict.line) == (MODULE, 6)
    lines = upgrade.diff_path.read_text().splitlines()
    assert {"-v5 = 5", "+v5 = 50", " v21 = 7", " v4 = 7"} <= set(lines)
    assert upgrade.drifts() == ["case"]


def test_a_hunk_for_neither_version_stays(upgrade):
    upgrade.versions(numbered(), numbered(v5=8))
    upgrade.diff(numbered(v5=50))
    upgrade.source(numbered(v5=7))
    update = upgrade.update()
    assert "applies to neither" in update.conflicts[0].message
    assert not update.changes


def test_a_later_patch_is_rebased_on_top_of_an_earlier_one(upgrade):
    upgrade.versions(numbered(), numbered(v4=-4, v7=-7))
    texts = [numbered(), numbered(v5=50), numbered(v5=51, v6=60)]
    for name, before, after in zip(("a", "b"), texts, texts[1:], strict=False):
        lines = difflib.unified_diff(before.splitlines(True), after.splitlines(True), f"a/{MODULE}", f"b/{MODULE}")
        write_files(upgrade.folder, {f"{name}.patch": "".join(lines)})
    upgrade.spec(*(patch(f"- diff: {{path: {name}.patch}}", id=name, target="") for name in "ab"))
    assert upgrade.update().ok
    assert upgrade.patched() == {MODULE: numbered(v4=-4, v5=51, v6=60, v7=-7)}


def test_a_series_of_mails_keeps_its_messages(upgrade):
    upgrade.versions(numbered(), numbered(v4=-4))
    commits = [{MODULE: numbered(v5=50)}, {MODULE: numbered(v5=51, v20=200)}]
    use_diff(upgrade, git_diff(upgrade, *commits, command=("format-patch",))[0])
    assert upgrade.update().ok
    assert upgrade.diff_path.read_text().count("Subject: [PATCH") == 2
    assert upgrade.patched() == {MODULE: numbered(v4=-4, v5=51, v20=200)}


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\r\n"), ("utf-8-sig", "\n"), ("utf-16", "\r\n")])
def test_a_diff_is_saved_as_it_was(upgrade, encoding, newline):
    upgrade.versions(numbered(), numbered(v4=-4))
    upgrade.diff(numbered(v5="'é'"))
    upgrade.diff_path.write_text("Why.\n" + upgrade.diff_path.read_text(), encoding, newline=newline)
    assert upgrade.update().ok
    text = upgrade.diff_path.read_bytes().decode(encoding)
    assert text.startswith(f"Why.{newline}")
    assert text.count("\n") == text.count(newline)
    assert upgrade.patched() == {MODULE: numbered(v4=-4, v5="'é'")}


def test_paths_keep_the_folders_that_strip_drops(upgrade):
    upgrade.versions(numbered(), {"pkg/moved.py": numbered(v4=-4)})
    upgrade.diff(numbered(v5=50), command=("diff", "--src-prefix=a/python/", "--dst-prefix=b/python/"))
    use_diff(upgrade, upgrade.diff_path.read_bytes(), ", strip: 2")
    assert upgrade.update().ok
    assert "+++ b/python/pkg/moved.py\n" in upgrade.diff_path.read_text()
    assert upgrade.patched() == {"pkg/moved.py": numbered(v4=-4, v5=50)}


def test_a_rename_with_edits_is_rebased(upgrade):
    ours = {MODULE: None, "pkg/ours.py": numbered(v5=50)}
    assert upgrade.rebased(numbered(), ours, numbered(v4=-4)) == {"pkg/ours.py": numbered(v4=-4, v5=50)}


def test_new_and_removed_files_and_modes_stay_beside_a_merge(upgrade):
    old = {MODULE: numbered(), "pkg/gone.py": "gone = 1\n", "pkg/run.sh": "true\n"}
    ours = {MODULE: numbered(v5=50), "pkg/gone.py": None, "pkg/added.py": "import os\n", "pkg/run.sh": 0o755}
    merged = upgrade.rebased(old, ours, {**old, MODULE: numbered(v4=-4)})
    assert merged == {MODULE: numbered(v4=-4, v5=50), "pkg/added.py": "import os\n", "pkg/run.sh": "true\n"}
    assert "new mode 100755" in upgrade.diff_path.read_text()


def test_a_file_that_upstream_has_added_or_removed_too_is_dropped(upgrade):
    old = {MODULE: numbered(), "pkg/gone.py": "gone = 1\n"}
    ours = {MODULE: numbered(v5=50), "pkg/gone.py": None, "pkg/added.py": "import os\n"}
    upgrade.rebased(old, ours, {MODULE: numbered(), "pkg/added.py": "import os\n"})
    assert upgrade.diff_path.read_text().count("diff --git") == 1


def test_whole_files_get_the_same_verdict_when_upstream_has_formatted_them(upgrade):
    old = {MODULE: numbered(), "pkg/gone.py": "gone = 'x'\n"}
    ours = {MODULE: None, "pkg/ours.py": numbered(v5="'x'"), "pkg/gone.py": None, "pkg/added.py": "a = 'x'\n"}
    new = {"pkg/ours.py": numbered(v5='"x"'), "pkg/added.py": 'a = "x"\n'}
    assert upgrade.rebased(old, ours, {**new, "pkg/gone.py": 'gone = "x"\n'}) == new


@pytest.mark.parametrize(
    ("ours", "new", "reason"),
    [
        ({"pkg/added.py": "a = 1\n"}, {MODULE: numbered(), "pkg/added.py": "a = 2\n"}, "has added its own"),
        ({MODULE: None}, numbered(v5=7), "has changed the file"),
        ({MODULE: None}, {"pkg/moved.py": numbered()}, "has moved"),
    ],
)
def test_a_whole_file_can_conflict(upgrade, ours, new, reason):
    assert reason in upgrade.conflict(numbered(), ours, new).message


def test_neither_version_is_written_to(upgrade):
    upgrade.versions(numbered(), numbered(v4=-4, v20=7))
    upgrade.diff(numbered(v5=50, v20=200))
    before = contents(upgrade.tree), contents(upgrade.new)
    upgrade.update()
    assert (contents(upgrade.tree), contents(upgrade.new)) == before


def unified(before, after, old=f"a/{MODULE}", new=f"b/{MODULE}", form=difflib.unified_diff):
    return "".join(form(before.splitlines(True), after.splitlines(True), old, new))


def test_each_diff_of_a_glob_is_rewritten_or_deleted(upgrade):
    upgrade.versions(numbered(), numbered(v4=-4, v20="200  # taken"))
    texts = [numbered(), numbered(v5=50), numbered(v5=50, v20=200), numbered(v5=51, v20=200)]
    write_files(upgrade.folder, {f"p/{number}.patch": unified(*texts[number : number + 2]) for number in range(3)})
    upgrade.spec(patch("- diff: {path: p/*.patch}", target=""))
    assert upgrade.update().ok
    assert sorted(contents(upgrade.folder / "p")) == ["0.patch", "2.patch"]
    assert upgrade.patched() == {MODULE: numbered(v4=-4, v5=51, v20="200  # taken")}


@pytest.mark.parametrize(
    ("diff", "fields"),
    [
        (unified(numbered(v5=50), numbered()), ", reverse: true"),
        (unified(numbered(), numbered(v5=50), form=difflib.context_diff), ""),
        (unified(numbered(), numbered(v5=50), MODULE, "/home/me/mod.py"), ""),
        (unified(numbered(), numbered(v5=50), "../fork/mod.py", MODULE), ""),
    ],
    ids=["reversed", "context", "absolute", "outside"],
)
def test_other_forms_of_diff_are_rebased(upgrade, diff, fields):
    upgrade.versions(numbered(), numbered(v4=-4))
    use_diff(upgrade, diff, fields)
    assert upgrade.update().ok
    assert upgrade.patched() == {MODULE: numbered(v4=-4, v5=50)}


@pytest.mark.parametrize("home", [MODULE, "pkg/moved.py"])
@pytest.mark.parametrize("names", [("old.py", MODULE), (MODULE, "new.py"), (MODULE, "/home/me/fork/new.py")])
def test_a_diff_against_a_copy_of_another_name(upgrade, names, home):
    upgrade.versions(numbered(), {home: numbered(v4=-4)})
    old, ours = numbered().splitlines(keepends=True), numbered(v5=50).splitlines(keepends=True)
    use_diff(upgrade, "".join(difflib.unified_diff(old, ours, *names)))
    assert upgrade.update().ok
    assert upgrade.patched() == {home: numbered(v4=-4, v5=50)}
