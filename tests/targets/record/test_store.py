"""Where the record is kept, and records that can't be trusted."""

import hashlib
import json

import pytest
from support.project import contents, states, write_files
from support.two_patches import SOURCE, lay_out

import imagepatch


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
