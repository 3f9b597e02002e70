"""What the machine refuses must never pass for absence, nor leave half a change."""

import json
import os
import subprocess
import sys

import pytest
from support.project import contents, patch, run, states, write_files

import imagepatch
from imagepatch.core.trees.overlay import Overlay

SET = "- set_value: {name: A, to: 2}"
# Root stays the owner, and loses the right to ignore permissions.
WITHOUT_PRIVILEGE = ["setpriv", "--bounding-set=-dac_override,-dac_read_search,-fowner,-chown", "--inh-caps=-all"]


def as_a_user(project, *arguments, code):
    prefix = WITHOUT_PRIVILEGE if os.geteuid() == 0 else []
    command = [*prefix, sys.executable, "-m", "imagepatch", *arguments, "--path", "tree", "--state", "state"]
    return run(*command, cwd=project.folder, code=code)


@pytest.fixture
def closed(project):
    """Sets a folder's mode until the test ends."""
    folders = []

    def close(name, mode):
        folders.append(project.tree / name)
        folders[-1].chmod(mode)

    yield close
    for folder in folders:
        folder.chmod(0o755)


GOAL = "expect:\n  - not_imported: {module: heavy, by: pkg.**}\n"


@pytest.mark.parametrize("mode", [0o000, 0o400, 0o100])
@pytest.mark.parametrize(
    ("spec", "rest"),
    [
        (patch(SET, target="module: pkg.**"), ""),
        (patch(SET, target="module: pkg.sub.mod", extra="if_present: true"), ""),
        (patch(SET), GOAL),
    ],
)
def test_an_unreadable_folder_is_not_empty(project, closed, mode, spec, rest):
    project.write({"pkg/mod.py": "A = 1\n", "pkg/sub/__init__.py": "", "pkg/sub/mod.py": "import heavy\nA = 1\n"})
    project.spec(spec, rest=rest)
    closed("pkg/sub", mode)
    assert "pkg/sub" in as_a_user(project, "apply", code=3).stderr
    assert project.module.read_text() == "A = 1\n"


@pytest.mark.parametrize("target", ["module: other.mod", "file: other/mod.py"])
def test_an_unreadable_package_is_not_optional(project, closed, target):
    project.write({"other/__init__.py": "", "other/mod.py": "A = 1\n"})
    project.spec(patch(SET, target=target, extra="optional: true"))
    closed("other", 0o000)
    assert "other" in as_a_user(project, "verify", code=3).stderr


def test_a_file_that_cannot_be_deleted_stops_the_whole_run(project, closed):
    project.write({"pkg/mod.py": "A = 1\n", "pkg/data/old.txt": "old\n"})
    write_files(project.folder, {"gone.patch": "--- a/pkg/data/old.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-old\n"})
    project.spec(patch(SET), patch("- diff: {path: gone.patch}", "gone"))
    before = contents(project.tree)
    closed("pkg/data", 0o555)
    assert "old.txt" in as_a_user(project, "apply", code=3).stderr
    assert contents(project.tree) == before
    assert not project.state.exists()


@pytest.mark.root
def test_another_users_file_in_a_sticky_folder_stops_the_whole_run(project):
    project.write({"pkg/mod.py": "A = 1\n", "pkg/z/mod.py": "A = 1\n"})
    for path in ("pkg/z", "pkg/z/mod.py"):
        os.chown(project.tree / path, 1234, 1234)
    (project.tree / "pkg/z").chmod(0o1777)
    project.spec(patch(SET), patch(SET, "other", "file: pkg/z/mod.py"))
    before = contents(project.tree)
    assert "z/mod.py" in as_a_user(project, "apply", code=3).stderr
    assert contents(project.tree) == before


def test_an_error_names_the_file_itself(project, closed):
    project.source("A = 1\n")
    project.spec(patch(SET))
    closed("pkg", 0o555)
    assert "tree/pkg/mod.py" in as_a_user(project, "apply", code=3).stderr


def test_long_names_with_one_ending_keep_their_own_content(project):
    names = [f"pkg/{first}{'x' * 240}.txt" for first in "ab"]
    project.spec(patch("\n".join(f"- add_file: {{file: {name}, content: {name[4]}}}" for name in names)))
    after = project.settles()
    assert [after[name] for name in names] == [b"a", b"b"]


@pytest.mark.parametrize("paths", [("pkg/new", "pkg/new/a.txt"), ("pkg/new/a.txt", "pkg/new")])
def test_a_path_cannot_be_both_a_file_and_a_folder(project, paths):
    steps = "\n".join(f"- add_file: {{file: {path}, content: x}}" for path in paths)
    assert "folder" in project.drift("A = 1\n", f"{SET}\n{steps}")


def test_runs_with_different_records_lose_no_edit(project):
    names = [f"A{number}" for number in range(6)]
    project.source("".join(f"{name} = 1\n" for name in names))
    runs = []
    for name in names:
        spec = project.folder / f"{name}.yaml"
        spec.write_text("version: 1\npatches:\n" + patch(f"- set_value: {{name: {name}, to: 2}}", name))
        command = [sys.executable, "-m", "imagepatch", "apply", spec, "--path", "tree", "--state", f"state-{name}"]
        runs.append(subprocess.Popen([*command, "--format", "json"], cwd=project.folder, stdout=subprocess.PIPE))
    assert all(json.loads(process.communicate()[0])["ok"] for process in runs)
    assert project.module.read_text() == "".join(f"{name} = 2\n" for name in names)


def test_a_file_that_changes_between_two_reads_of_one_plan_keeps_that_change(project, monkeypatch):
    project.source("A = 1\nB = 1\n")
    project.spec(patch(SET))
    put = Overlay.put

    def put_after_another_run(*arguments):
        project.source("A = 1\nB = 2\n")
        put(*arguments)

    monkeypatch.setattr(Overlay, "put", put_after_another_run)
    assert project.apply().ok
    assert project.module.read_text() == "A = 2\nB = 2\n"


def test_revert_finds_the_record_in_any_order_of_paths(project):
    write_files(project.folder, {"second/other/__init__.py": "A = 1\n"})
    project.source("A = 1\n")
    project.spec(patch(SET), patch(SET, "other", "module: other"))
    paths = [project.tree, project.folder / "second"]
    before = contents(project.folder)
    assert imagepatch.apply(project.load(), imagepatch.Target(paths=paths)).ok
    assert states(imagepatch.revert(target=imagepatch.Target(paths=paths[::-1]))) == ["reverted", "reverted"]
    assert contents(project.folder) == before


def test_revert_of_everything_is_refused_once_a_record_was_lost(project):
    project.source("A = 1\nB = 1\n")
    project.spec(patch(SET))
    project.apply()
    (project.state / "record.json").write_text("{")
    project.spec(patch(SET), patch("- set_value: {name: B, to: 2}", "later"))
    project.apply()
    with pytest.raises(imagepatch.MachineError, match="damaged"):
        project.revert()
    assert "stays applied" in project.revert("later").notes[0]
    assert project.module.read_text() == "A = 2\nB = 1\n"
