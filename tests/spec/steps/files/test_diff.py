"""The diff step."""

import shutil

import pytest
from support.diffs import git_diff, use_diff
from support.project import contents, git, states

NUMBERS = "".join(f"N{n} = {n}\n" for n in range(30))


def test_new_deleted_renamed_and_executable_files(project):
    project.write({"pkg/mod.py": NUMBERS, "pkg/old.txt": "old\n", "pkg/run it.sh": "run", "pkg/same.txt": "same\n" * 9})
    changes = {
        "pkg/mod.py": None,
        "pkg/sub/é.py": NUMBERS + "X = 1",
        "pkg/old.txt": None,
        "pkg/run it.sh": 0o755,
        "pkg/same.txt": None,
        "pkg/moved.txt": "same\n" * 9,
        "pkg/empty.txt": "",
        "top.txt": "new\n",
    }
    diff, wanted = git_diff(project, changes)
    use_diff(project, diff)
    project.apply()
    assert (project.tree / "pkg/run it.sh").stat().st_mode & 0o777 == 0o755
    project.revert()
    assert (project.tree / "pkg/run it.sh").stat().st_mode & 0o777 == 0o644
    project.apply()
    assert contents(project.tree) == wanted
    assert states(project.verify()) == ["present"]
    shutil.rmtree(project.state)
    assert project.verify().patches[0].code == "unproven"  # the deleted file may never have been there


@pytest.mark.parametrize("old", ["pkg.orig", "pkg-1.0"])
def test_a_diff_of_two_copies_of_the_package(project, old):
    project.write({"pkg/mod.py": "A = 1\n", "mod.py": "A = 1\n"})
    edit = f"--- {old}/mod.py\n+++ pkg/mod.py\n@@ -1 +1 @@\n-A = 1\n+A = 2\n"
    use_diff(project, edit + f"--- {old}/new.py\t1970-01-01 00:00:00\n+++ pkg/new.py\n@@ -0,0 +1 @@\n+B = 1\n")
    after = project.settles()
    assert (after["pkg/mod.py"], after["pkg/new.py"], after["mod.py"]) == (b"A = 2\n", b"B = 1\n", b"A = 1\n")


def test_a_diff_of_two_copies_of_a_project_named_like_its_package(project):
    project.source("A = 1\n")
    use_diff(project, "--- pkg.orig/pkg/mod.py\n+++ pkg/pkg/mod.py\n@@ -1 +1 @@\n-A = 1\n+A = 2\n")
    assert project.settles()["pkg/mod.py"] == b"A = 2\n"


def test_a_utf8_diff_takes_the_encoding_that_a_module_declares(project):
    project.source("# coding: latin-1\nA = 'é'\nB = 1\n".encode("latin-1"))
    use_diff(project, "--- a/pkg/mod.py\n+++ b/pkg/mod.py\n@@ -2,2 +2,2 @@\n A = 'é'\n-B = 1\n+B = 'ü'\n")
    project.settles()
    assert project.python("from pkg import mod; print(ascii(mod.B))") == ascii("ü")


def test_a_utf8_diff_does_not_mix_encodings_in_another_file(project):
    project.write({"pkg/a.cfg": "é\nx\ny\n".encode("latin-1")})
    use_diff(project, "--- a/pkg/a.cfg\n+++ b/pkg/a.cfg\n@@ -2,2 +2,2 @@\n x\n-y\n+ü\n")
    assert project.apply().patches[0].code == "broken-file"


def test_a_mailed_series_stacked_on_one_file(project):
    project.source(NUMBERS)
    first, second = NUMBERS.replace("= 5", "= 50"), NUMBERS.replace("= 5", "= 500")
    series = [
        {"pkg/mod.py": first},
        {"pkg/mod.py": None, "pkg/new.py": second},
        {"pkg/new.py": second.replace("N6 = 6\n", "")},
    ]
    diff, wanted = git_diff(project, *series, command=("format-patch", "-M"))
    use_diff(project, diff)
    assert project.settles() == wanted


@pytest.mark.parametrize("crlf_diff", [False, True])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_offsets_and_line_endings(project, crlf_diff, ending):
    project.source(NUMBERS)
    edited = NUMBERS.replace("N1 = 1\n", "N1 = 1\nA = 1\n").replace("N20 = 20\n", "") + "B = 2\n"
    diff, _ = git_diff(project, {"pkg/mod.py": edited})
    use_diff(project, diff.replace(b"\n", b"\r\n") if crlf_diff else diff)
    project.source(f"# new\n{NUMBERS}# last\n".replace("\n", ending))
    assert project.settles()["pkg/mod.py"].decode() == f"# new\n{edited}# last\n".replace("\n", ending)


@pytest.mark.parametrize(
    ("old", "new", "fields"),
    [
        ("pkg/mod.py.orig\t2026-01-01", "pkg/mod.py", ""),
        ("old/pkg/mod.py", "new/pkg/mod.py", ""),
        ("a/src/pkg/mod.py", "b/src/pkg/mod.py", ", strip: 2"),
    ],
)
def test_plain_diffs_inside_a_git_repository(project, old, new, fields):
    project.source("A = 1\n\nB = 2\n\n")
    git(project.folder, "init", "-q")
    use_diff(project, f"--- {old}\n+++ {new}\n@@ -1,4 +1,4 @@\n-A = 1\n+A = 3\n\n B = 2", fields)
    assert project.settles()["pkg/mod.py"] == b"A = 3\n\nB = 2\n\n"


def test_partly_applied_and_changed_context_are_drift(project):
    project.write({"pkg/mod.py": NUMBERS, "pkg/b.py": "B = 1\n"})
    half = NUMBERS.replace("= 5", "= 50")
    diff, wanted = git_diff(project, {"pkg/mod.py": half.replace("= 25", "= 250"), "pkg/b.py": "B = 2\n"})
    use_diff(project, diff)
    for source, words in [
        (half, "partly applied: of 2 hunks, only 1"),
        (NUMBERS.replace("= 23", "= 0"), "hunk 2 of 2 to find `N23 = 23`; found `N23 = 0`"),
        (wanted["pkg/mod.py"], "in pkg/mod.py, but not in pkg/b.py"),
    ]:
        project.source(source)
        assert words in project.apply().patches[0].message
        assert (project.tree / "pkg/b.py").read_text() == "B = 1\n"
    assert states(project.apply(after_overlay=True)) == ["applied"]
