import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support.project import Project, commit_all, contents, git, patch, run, states, write_files

import imagepatch

NUMBERS = "".join(f"N{n} = {n}\n" for n in range(30))


def use(project, diff, fields=""):
    write_files(project.folder, {"fix.patch": diff})
    project.spec(patch(f"- diff: {{path: fix.patch{fields}}}", target=""))


def git_diff(project, *commits, command=("diff", "-M")):
    """Commit each set of changes (None deletes, a number is a mode) to a copy of the tree, and diff that."""
    copy = project.folder / "copy"
    shutil.copytree(project.tree, copy)
    base = commit_all(copy)
    for files in commits:
        for name, content in files.items():
            if isinstance(content, int):
                (copy / name).chmod(content)
            else:
                (copy / name).unlink() if content is None else write_files(copy, {name: content})
        commit_all(copy)
    git(
        copy,
        command[0],
        f"--output={project.folder}/made.patch",
        *command[1:],
        base,
        *["HEAD"] * (command[0] == "diff"),
    )
    shutil.rmtree(copy / ".git")
    return (project.folder / "made.patch").read_bytes(), contents(copy)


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
    use(project, diff)
    project.apply()
    assert (project.tree / "pkg/run it.sh").stat().st_mode & 0o777 == 0o755
    project.revert()
    assert (project.tree / "pkg/run it.sh").stat().st_mode & 0o777 == 0o644
    project.apply()
    assert contents(project.tree) == wanted
    shutil.rmtree(project.state)
    assert states(project.verify()) == ["present"]


def test_a_mailed_series_stacked_on_one_file(project):
    project.source(NUMBERS)
    first, second = NUMBERS.replace("= 5", "= 50"), NUMBERS.replace("= 5", "= 500")
    series = [
        {"pkg/mod.py": first},
        {"pkg/mod.py": None, "pkg/new.py": second},
        {"pkg/new.py": second.replace("N6 = 6\n", "")},
    ]
    diff, wanted = git_diff(project, *series, command=("format-patch", "-M"))
    use(project, diff)
    assert project.settles() == wanted


@pytest.mark.parametrize("crlf_diff", [False, True])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_offsets_and_line_endings(project, crlf_diff, ending):
    project.source(NUMBERS)
    edited = NUMBERS.replace("N1 = 1\n", "N1 = 1\nA = 1\n").replace("N20 = 20\n", "") + "B = 2\n"
    diff, _ = git_diff(project, {"pkg/mod.py": edited})
    use(project, diff.replace(b"\n", b"\r\n") if crlf_diff else diff)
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
    use(project, f"--- {old}\n+++ {new}\n@@ -1,4 +1,4 @@\n-A = 1\n+A = 3\n\n B = 2", fields)
    assert project.settles()["pkg/mod.py"] == b"A = 3\n\nB = 2\n\n"


def test_partly_applied_and_changed_context_are_drift(project):
    project.write({"pkg/mod.py": NUMBERS, "pkg/b.py": "B = 1\n"})
    half = NUMBERS.replace("= 5", "= 50")
    diff, wanted = git_diff(project, {"pkg/mod.py": half.replace("= 25", "= 250"), "pkg/b.py": "B = 2\n"})
    use(project, diff)
    for source, words in [
        (half, "partly applied: of 2 hunks, only 1"),
        (NUMBERS.replace("= 23", "= 0"), "hunk 2 of 2 to find `N23 = 23`; found `N23 = 0`"),
        (wanted["pkg/mod.py"], "in pkg/mod.py, but not in pkg/b.py"),
    ]:
        project.source(source)
        assert words in project.apply().patches[0].message
        assert (project.tree / "pkg/b.py").read_text() == "B = 1\n"
    assert states(project.apply(after_overlay=True)) == ["applied"]


HUNK = "@@ -1 +1 @@\n-a\n+b\n"


@pytest.mark.parametrize(
    ("diff", "words"),
    [
        (f"--- a/../x\n+++ b/../x\n{HUNK}", "leaves the import root"),
        (f"--- /etc/x\n+++ /etc/x\n{HUNK}", "leaves the import root"),
        ("diff --git a/x b/x\nindex 1234567..89abcde 100644\nGIT binary patch\n", "binary"),
        ("Binary files a/x and b/x differ\n", "binary"),
        ("diff --git a/x b/x\nnew file mode 120000\n", "link"),
        ("--- a/x\n+++ b/x\n@@ -1,9 +1,2 @@\n-a\n+b\n", "not as long"),
        (f"--- a/x\n+++ b/x\n{HUNK}+c\n", "more lines"),
        ("Dear list,\n", "no unified diff"),
    ],
)
def test_refused_diffs(project, diff, words):
    use(project, diff)
    with pytest.raises(imagepatch.UsageError, match=rf"fix\.patch.*{words}"):
        project.load()


LINES = st.lists(
    st.sampled_from(["a\n", "b\n", "c\n", "\n", "-- x\n", "++ y\n", "é\r\n", "\x0c\n"])
    | st.integers(0, 99).map("{}\n".format),
    max_size=30,
)


@settings(max_examples=200)
@given(
    LINES,
    st.lists(
        st.tuples(st.integers(0, 30), st.integers(0, 3), LINES.map(lambda lines: lines[:3])), min_size=1, max_size=4
    ),
    st.tuples(*[st.sampled_from(["", "end"])] * 2),
    st.sampled_from(["-U1", "-U3"]),
)
def test_gives_the_bytes_that_git_apply_gives(lines, edits, tails, context):
    edited = list(lines)
    for at, removed, added in edits:
        edited[at : at + removed] = added
    before, after = "".join(lines) + tails[0], "".join(edited) + tails[1]
    assume(before != after)
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        project.write({"pkg/f.txt": before.encode()})
        use(project, git_diff(project, {"pkg/f.txt": after}, command=("diff", context))[0])
        shutil.copytree(project.tree, project.folder / "theirs")
        run("git", "apply", "../fix.patch", cwd=project.folder / "theirs")
        assert project.settles() == contents(project.folder / "theirs")
