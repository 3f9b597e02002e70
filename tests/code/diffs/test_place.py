"""Placing hunks, judged by git."""

import shutil
import tempfile
from pathlib import Path

from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support.diffs import git_diff, use_diff
from support.project import Project, contents, run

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
        use_diff(project, git_diff(project, {"pkg/f.txt": after}, command=("diff", context))[0])
        shutil.copytree(project.tree, project.folder / "theirs")
        run("git", "apply", "../fix.patch", cwd=project.folder / "theirs")
        assert project.settles() == contents(project.folder / "theirs")
