"""A glob of diffs, and `reverse`."""

import shutil

import pytest
from support.diffs import git_diff, use_diff
from support.project import cli, contents, patch, states, write_files

import imagepatch
from imagepatch.delivery.build_context import copy_spec

NUMBERS = "".join(f"N{n} = {n}\n" for n in range(30))


def edit(old, new, name="pkg/a.txt"):
    return f"--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n-{old}\n+{new}\n"


def move(old, new, verb="rename"):
    old, new = f"pkg/{old}.txt", f"pkg/{new}.txt"
    return f"diff --git a/{old} b/{new}\nsimilarity index 100%\n{verb} from {old}\n{verb} to {new}\n"


def use_series(project, diffs, fields=""):
    write_files(project.folder, {f"patches/{number:03}.patch": diff for number, diff in enumerate(diffs)})
    project.spec(patch(f"- diff: {{path: patches/*.patch{fields}}}", target=""))


def test_later_diffs_build_on_earlier_ones(project):
    project.write({"pkg/a.txt": NUMBERS})
    first = NUMBERS.replace("= 5", "= 50")
    commits = [
        {"pkg/a.txt": first, "pkg/new.txt": "one\n"},
        {"pkg/a.txt": None, "pkg/b.txt": first.replace("= 50", "= 500"), "pkg/new.txt": "two\n"},
        {"pkg/b.txt": first.replace("= 50", "= 500").replace("N6 = 6\n", ""), "pkg/new.txt": 0o755},
    ]
    before = contents(project.tree)
    mails, wanted = git_diff(project, *commits, command=("format-patch", "-M"))
    use_series(project, [mail[mail.index(b"diff --git") :] for mail in mails.split(b"\nSubject: ")[1:]])
    assert project.settles() == wanted
    (project.tree / "pkg/a.txt").unlink()  # `settles` has reverted, and then only written files
    use_series(project, [], ", reverse: true")
    assert states(project.apply()) == ["applied"]
    assert contents(project.tree) == before
    assert states(project.apply()) == ["present"]


def test_a_series_that_gains_and_loses_diffs(project):
    project.write({"pkg/a.txt": "1\n"})
    use_series(project, [edit(1, 2)])
    project.apply()
    use_series(project, [edit(1, 2), edit(2, 3)])
    assert not project.verify().ok
    assert project.apply().ok and contents(project.tree)["pkg/a.txt"] == b"3\n"
    (project.folder / "patches/001.patch").unlink()
    assert project.apply().ok and contents(project.tree)["pkg/a.txt"] == b"2\n"
    assert project.revert().ok and contents(project.tree)["pkg/a.txt"] == b"1\n"


def test_a_file_that_is_edited_and_deleted_or_made_and_deleted(project):
    project.write({"pkg/a.txt": "1\n"})
    deletions = "".join(f"--- a/pkg/{name}.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-2\n" for name in "ab")
    use_series(project, [edit(1, 2), "--- /dev/null\n+++ b/pkg/b.txt\n@@ -0,0 +1 @@\n+2\n", deletions])
    assert project.settles(needs_record=True) == {"pkg/__init__.py": b""}


def test_upstream_may_have_one_diff_of_a_series(project):
    project.write({"pkg/a.txt": "2\n", "pkg/b.txt": "1\n"})
    use_series(project, [edit(1, 2), edit(1, 2, "pkg/b.txt"), edit(1, 2, "tests/t.txt")], ", exclude: tests")
    assert project.settles()["pkg/b.txt"] == b"2\n"


def test_a_glob_must_match_and_each_diff_is_named_in_its_errors(project):
    use_series(project, [])
    with pytest.raises(imagepatch.UsageError, match=r"no file matches patches/\*\.patch"):
        project.load()
    use_series(project, [edit(1, 2), ""])
    with pytest.raises(imagepatch.UsageError, match=r"patches/001\.patch, which holds no"):
        project.load()


def test_the_diffs_travel_with_the_spec(project):
    use_series(project, [edit(1, 2), edit(2, 3)])
    copy_spec(project.load(), project.folder / "context")
    copy = imagepatch.load(project.folder / "context/imagepatch.yaml")
    assert copy.patches[0].fingerprint == project.load().patches[0].fingerprint
    assert "source=patches," in cli("dockerfile", cwd=project.folder).stdout  # so that a later diff is seen
    assert "when you add one" in cli("dockerfile", "--no-mounts", cwd=project.folder).stderr


def test_reverse_undoes_new_deleted_renamed_and_executable_files(project):
    project.write({"pkg/a.txt": NUMBERS, "pkg/gone.sh": "gone", "pkg/run.sh": "run\n"})
    (project.tree / "pkg/gone.sh").chmod(0o755)
    before = contents(project.tree)
    changes = {"pkg/a.txt": None, "pkg/b.txt": NUMBERS + "X", "pkg/gone.sh": None, "pkg/run.sh": 0o755, "pkg/n": "n\n"}
    diff, after = git_diff(project, changes)
    shutil.rmtree(project.tree)
    shutil.copytree(project.folder / "copy", project.tree)
    use_diff(project, diff, ", reverse: true")
    assert states(project.apply()) == ["applied"] and states(project.verify()) == ["present"]
    assert contents(project.tree) == before
    assert [(project.tree / "pkg" / name).stat().st_mode & 0o777 for name in ("gone.sh", "run.sh")] == [0o755, 0o644]
    assert project.revert().ok and contents(project.tree) == after


@pytest.mark.parametrize("copy", [NUMBERS, NUMBERS + "COPY = 1\n"])
def test_reverse_removes_a_copy_unless_it_has_changed_since(project, copy):
    project.write({"pkg/a.txt": NUMBERS})
    before = contents(project.tree)
    changes = {"pkg/a.txt": NUMBERS.replace("= 5", "= 50"), "pkg/b.txt": copy}
    diff, after = git_diff(project, changes, command=("diff", "-C"))
    assert b"copy from" in diff
    use_diff(project, diff, ", reverse: true")
    project.write({**after, "pkg/b.txt": f"MINE = 1\n{copy}"})
    assert project.apply().patches[0].found == "other content"
    project.write(after)
    assert project.settles(needs_record=True) == before


def test_another_file_of_its_name_is_not_taken_for_a_copy(project):
    project.write({"pkg/a.txt": "1\n", "pkg/b.txt": "mine\n"})
    use_series(project, [move("a", "b", "copy"), edit(1, 2)])
    assert project.apply().patches[0].found == "one with other content"
    (project.tree / "pkg/b.txt").unlink()
    assert project.settles() == {"pkg/__init__.py": b"", "pkg/a.txt": b"2\n", "pkg/b.txt": b"1\n"}


@pytest.mark.parametrize(
    ("diffs", "wanted"),
    [
        ([move("a", "c"), edit(1, 3, "pkg/c.txt"), move("c", "a")], {"a": "3", "b": "2"}),
        ([move("a", "c"), move("b", "a")], {"a": "2", "c": "1"}),
        ([move("a", "c"), move("b", "a", "copy"), move("b", "d")], {"a": "2", "c": "1", "d": "2"}),
        (["--- a/pkg/a.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-1\n", move("b", "c"), move("c", "a")], {"a": "2"}),
        ([move("a", "c"), move("b", "a"), move("c", "b"), edit(2, 3)], {"a": "3", "b": "1"}),
    ],
)
def test_a_name_that_is_used_again(project, diffs, wanted):
    project.write({"pkg/a.txt": "1\n", "pkg/b.txt": "2\n"})
    use_series(project, diffs)
    files = {f"pkg/{name}.txt": f"{text}\n".encode() for name, text in wanted.items()}
    assert project.settles() == {"pkg/__init__.py": b"", **files}


def test_a_series_that_only_swaps_files_is_refused(project):
    use_series(project, [move("a", "c"), move("b", "a"), move("c", "b")])
    with pytest.raises(imagepatch.UsageError, match=r"only swaps pkg/a\.txt and pkg/b\.txt"):
        project.load()


def test_a_newer_file_under_the_old_name_is_not_dropped_for_a_stale_one(project):
    project.write({"pkg/a.txt": "1\n"})
    use_series(project, [move("a", "b")])
    assert project.apply().ok
    project.write({"pkg/a.txt": "newer\n"})
    assert project.apply().patches[0].hint == "remove pkg/b.txt"
    (project.tree / "pkg/b.txt").unlink()
    assert project.apply().ok and contents(project.tree) == {"pkg/__init__.py": b"", "pkg/b.txt": b"newer\n"}


def test_a_file_that_is_renamed_made_executable_and_deleted(project):
    project.write({"pkg/a.txt": "1\n"})
    commits = [{"pkg/a.txt": None, "pkg/b.txt": "1\n"}, {"pkg/b.txt": 0o755}, {"pkg/b.txt": None}]
    mails, wanted = git_diff(project, *commits, command=("format-patch", "-M"))
    use_diff(project, mails)
    assert project.settles() == wanted


def test_a_folder_as_git_format_patch_leaves_it(project):
    project.write({"pkg/a.txt": "1\n"})
    write_files(project.folder, {"patches/0000-cover-letter.patch": "Subject: [PATCH 0/1] A fix\n"})
    use_series(project, [edit(1, 2)])
    assert project.settles()["pkg/a.txt"] == b"2\n"
    project.spec(patch("- diff: {path: patches}", target=""))
    with pytest.raises(imagepatch.UsageError, match=r"a glob, such as patches/\*\.patch"):
        project.load()
