"""The add_file step."""

from support.project import patch, states, write_files


def test_add_file_and_revert_leave_no_folder(project):
    write_files(project.folder, {"blob": b"\0\xff"})
    steps = """
        - add_file: {file: pkg/new/run.sh, source: blob, mode: 0750}
        - add_file: {file: pkg/new/deep/mod.py, content: "T = 1\\n"}
        - set_value: {module: pkg.new.deep.mod, name: T, from: 1, to: 2}
    """
    project.spec(patch(steps, target=""))
    assert states(project.apply()) == ["applied"]
    assert (project.tree / "pkg/new/run.sh").stat().st_mode & 0o777 == 0o750
    assert project.python("from pkg.new.deep.mod import T; print(T)") == "2"
    assert project.revert().ok
    assert not (project.tree / "pkg/new").exists()
    assert project.settles()["pkg/new/run.sh"] == b"\0\xff"


def test_add_file_keeps_other_content_unless_told(project):
    steps = "- add_file: {file: pkg/mod.py, content: X = 2}"
    assert "overwrite" in project.drift("X = 1", steps)
    assert project.edit("X = 1", steps.replace("}", ", overwrite: true}")) == "X = 2"
