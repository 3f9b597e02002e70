"""Crashes, full disks and races."""

import itertools
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.project import Project, contents, run
from support.two_patches import lay_out, set_spec

FAULTY = Path(__file__).parents[2] / "support/faulty.py"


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
