"""What `update` takes as the old and the new version."""

from support.project import cli, patch, write_files
from support.upgrades import MODULE, OLD, RENAMED, TIMEOUT

from imagepatch.authoring.update import versions


def test_a_version_may_be_a_venv(upgrade):
    upgrade.versions(OLD, RENAMED)
    upgrade.spec(patch(TIMEOUT))
    write_files(upgrade.folder / "env/lib/python3.11/site-packages", {"pkg/__init__.py": "", MODULE: OLD})
    cli("update", "--from", "env", "--to", "new", cwd=upgrade.folder)
    assert not upgrade.drifts()


def test_what_was_applied_to_a_venv_is_not_taken_for_upstreams(upgrade, monkeypatch):
    upgrade.versions(OLD, OLD)
    upgrade.spec(patch(TIMEOUT))
    machine_state = upgrade.folder / "var/lib/imagepatch"
    monkeypatch.setattr(versions, "SYSTEM_STATE", str(machine_state))
    cli("apply", "--path", "new", "--state", machine_state, cwd=upgrade.folder)
    assert [each.state for each in upgrade.update().patches] == ["unchanged"]


def test_an_old_version_without_the_package_is_refused(upgrade):
    upgrade.versions(OLD, RENAMED)
    upgrade.spec(patch(TIMEOUT))
    write_files(upgrade.folder, {"docs/conf.py": ""})
    assert "docs has no pkg" in cli("update", "--from=docs", "--to=new", cwd=upgrade.folder, code=2).stderr
