"""Crashes, full disks, races, and records that can't be trusted."""

import base64
import hashlib
import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.project import Project, contents, patch, run, states, write_files

import imagepatch

FAULTY = Path(__file__).parent / "support/faulty.py"
SOURCE = "wait(timeout=30)\n"
RENAME = "diff --git a/pkg/old.txt b/pkg/moved.txt\nrename from pkg/old.txt\nrename to pkg/moved.txt\n"


def lay_out(project, timeout=600):
    digest = base64.urlsafe_b64encode(hashlib.sha256(SOURCE.encode()).digest()).decode().rstrip("=")
    record = f"pkg/mod.py,sha256={digest},{len(SOURCE)}\n"
    project.write(
        {
            "pkg/mod.py": SOURCE,
            "pkg/old.txt": "old\n",
            "pkg-1.dist-info/RECORD": record,
            "other-1.dist-info/RECORD": "pkg/x,,\n",
        }
    )
    write_files(project.folder, {"rename.patch": RENAME})
    set_spec(project, timeout)


def set_spec(project, timeout):
    steps = (
        f"- set_argument: {{call: wait, name: timeout, from: 30, to: {timeout}}}\n- add_file: "
        f"{{file: pkg/new/a.txt, content: a}}"
    )
    project.spec(patch(steps), patch("- diff: {path: rename.patch}", "move"))


@pytest.mark.parametrize("how", ["kill", "full"])
@pytest.mark.parametrize("job", ["apply", "change", "revert"])
def test_a_fault_at_each_write(tmp_path, how, job):
    project = Project(tmp_path / "work")
    lay_out(project)
    original = contents(project.tree)
    if job != "apply":
        project.apply()
        set_spec(project, 900 if job == "change" else 600)
    start = shutil.copytree(project.folder, tmp_path / "start")
    old = contents(project.tree)
    project.apply()
    patched = contents(project.tree)
    new = original if job == "revert" else patched

    def restore(copy):
        shutil.rmtree(project.folder)
        shutil.copytree(copy, project.folder)

    for number in itertools.count(1):
        restore(start)
        verb = "revert" if job == "revert" else "apply"
        done = run(
            sys.executable,
            FAULTY,
            how,
            number,
            verb,
            "--path",
            "tree",
            "--state",
            "state",
            cwd=project.folder,
            code=None,
        )
        if "FAULT" not in done.stderr:
            break
        assert how == "kill" or (done.returncode == 3 and "free some space" in done.stderr), done.stderr
        now = contents(project.tree)
        assert all(now.get(name) in (old.get(name), new.get(name)) for name in old | new), number
        broken = shutil.copytree(project.folder, tmp_path / f"broken-{number}")
        for finish, wanted in ((project.apply, patched), (project.revert, original)):
            restore(broken)
            result = finish()
            assert result.ok, (number, result.patches)
            assert contents(project.tree) == wanted, number
            assert not list(project.folder.rglob("*imagepatch-tmp")), number
            assert project.revert().ok and contents(project.tree) == original, number
    assert number > 10


def test_eight_runs_at_once_give_the_result_of_one(tmp_path):
    alone, crowded = Project(tmp_path / "alone"), Project(tmp_path / "crowded")
    for project in (alone, crowded):
        lay_out(project)
    alone.apply()
    command = [sys.executable, "-m", "imagepatch", "apply", "--path", "tree", "--state", "state", "--format", "json"]
    runs = [subprocess.Popen(command, cwd=crowded.folder, stdout=subprocess.PIPE) for _ in range(8)]
    reports = [json.loads(process.communicate()[0]) for process in runs]
    assert sorted(report["patches"][0]["state"] for report in reports) == ["applied"] + ["present"] * 7
    assert contents(crowded.tree) == contents(alone.tree)
    assert contents(crowded.state).keys() == contents(alone.state).keys()


def with_mounts(project, mounts, code):
    if os.geteuid() or not shutil.which("unshare"):
        pytest.skip("needs root, for a mount namespace")
    script = f"{mounts} && exec {sys.executable} -m imagepatch apply --path tree --state state"
    done = run("unshare", "--mount", "sh", "-c", script, cwd=project.folder, code=code)
    return done.stdout + done.stderr


def test_a_read_only_tree(project):
    lay_out(project)
    before = contents(project.tree)
    assert "Read-only file system" in with_mounts(project, "mount --bind -o ro tree tree", 3)
    assert contents(project.tree) == before and not project.state.exists()
    project.apply()
    assert "2 present" in with_mounts(project, "mount --bind -o ro tree tree && mount --bind -o ro state state", 0)


def test_a_file_that_is_mounted_by_itself(project):
    lay_out(project)
    write_files(project.folder, {"host.py": SOURCE})
    before = contents(project.folder)
    assert "mount the folder that holds it" in with_mounts(project, "mount --bind host.py tree/pkg/mod.py", 3)
    assert contents(project.folder) == before


def test_a_disk_that_is_really_full(project):
    lay_out(project)
    before = contents(project.tree)
    project.state.mkdir()
    assert "No space left" in with_mounts(project, "mount -t tmpfs -o size=4k none state", 3)
    assert contents(project.tree) == before


@pytest.mark.parametrize("damage", ["", "{", "[]", '{"version": 1, "files": {"a": 1}}', "[" * 100_000])
def test_a_damaged_record_changes_no_result_and_is_kept(project, damage):
    lay_out(project)
    project.apply()
    (project.state / "record.json").write_text(damage)
    result = project.verify()
    assert result.ok and "is damaged" in result.notes[0]
    with pytest.raises(imagepatch.MachineError, match="damaged"):
        project.revert()
    project.source("# overlay\n" + SOURCE)
    assert states(project.apply()) == ["applied", "present"]
    assert (project.state / "record.json.damaged").read_text() == damage
    assert SOURCE.encode() in contents(project.state).values()


def test_a_damaged_original_is_never_restored(project):
    lay_out(project)
    project.apply()
    for original in (project.state / "originals").iterdir():
        original.write_text("damaged")
    assert "missing, unreadable or damaged" in project.revert().patches[0].found
    assert "600" in project.module.read_text()


def test_a_record_from_a_newer_version_is_never_written(project):
    lay_out(project)
    write_files(project.state, {"record.json": '{"version": 2}'})
    assert "newer imagepatch" in project.cli("check").stdout
    assert "upgrade imagepatch" in project.cli("apply", code=3).stderr
    assert contents(project.state) == {"record.json": b'{"version": 2}'} and project.module.read_text() == SOURCE


def test_a_record_of_format_1_opens(project):
    project.source("new")
    old, new = (hashlib.sha256(data).hexdigest() for data in (b"old", b"new"))
    layer = {"patch": "a", "fingerprint": "0" * 16, "sha256": new, "mode": "644"}
    entry = {"root": ".", "original": {"sha256": old, "mode": "644"}, "layers": [layer], "displaced": []}
    record = json.dumps({"version": 1, "files": {"pkg/mod.py": entry}, "folders": []})
    write_files(project.tree / ".imagepatch", {"record.json": record, f"originals/{old}": "old"})
    assert imagepatch.revert(target=imagepatch.Target(paths=[project.tree])).ok
    assert project.module.read_text() == "old"
