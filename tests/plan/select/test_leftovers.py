"""Patches that a spec no longer has: the warning, `--prune` and `status`."""

import shutil

import pytest
from support.project import cli_json, contents, patch, states, write_files

import imagepatch

SOURCE = "A = 1\nB = 1\n\n\ndef f():\n    return A\n"


def value(name, id, to=5, **options):
    return patch(f"- set_value: {{name: {name}, to: {to}}}", id, **options)


def save(project, name, *patches, rest=""):
    listed = "patches:\n" + "".join(patches) if patches else "patches: []\n"
    write_files(project.folder, {name: f"version: 1\n{rest}{listed}"})


def apply(project, name, **options):
    return imagepatch.apply(imagepatch.load(project.folder / name), project.target, **options)


def leftovers(result):
    return {patch.id: patch.state for patch in result.leftovers}


@pytest.fixture
def dropped(project):
    """`a` and `b` were applied, and the spec has only `b` now."""
    project.source(SOURCE)
    project.spec(value("A", "a"), value("B", "b"))
    project.apply()
    project.spec(value("B", "b"))
    return project


@pytest.mark.parametrize("command", ["apply", "verify", "check"])
def test_a_removed_patch_is_a_warning(dropped, command):
    before = contents(dropped.folder)
    output = dropped.cli(command).stdout
    assert "present  a " in output and "no longer in the spec" in output and "--prune" in output
    dropped.cli(command, "--strict", code=1)
    assert contents(dropped.folder) == before


def test_prune_takes_it_out_and_leaves_the_rest(dropped):
    assert "-A = 5" in dropped.cli("apply", "--prune", "--dry-run").stdout
    result = dropped.apply(prune=True)
    assert (states(result), leftovers(result)) == (["present"], {"a": "reverted"})
    assert dropped.module.read_text() == SOURCE.replace("B = 1", "B = 5")
    assert dropped.apply(strict=True).ok and not dropped.verify().leftovers
    dropped.revert()
    assert dropped.module.read_text() == SOURCE


def test_a_spec_that_is_left_empty_still_prunes(dropped):
    save(dropped, "imagepatch.yaml")
    assert leftovers(dropped.apply(prune=True)) == {"a": "reverted", "b": "reverted"}
    assert dropped.module.read_text() == SOURCE


@pytest.mark.parametrize("is_deleted", [False, True])
@pytest.mark.parametrize("other", ["other.yaml", "team/imagepatch.yaml"])
def test_another_specs_patches_are_left_alone(project, other, is_deleted):
    project.source(SOURCE)
    save(project, other, value("A", "theirs"))
    apply(project, other)
    if is_deleted:
        (project.folder / other).unlink()
    project.spec(value("B", "ours"))
    assert not project.apply(prune=True).leftovers
    assert "A = 5" in project.module.read_text()


def test_a_spec_that_has_moved_is_known_by_its_other_patches(dropped):
    (dropped.folder / "moved").mkdir()
    shutil.move(dropped.spec_path, dropped.folder / "moved")
    assert leftovers(apply(dropped, "moved/imagepatch.yaml", prune=True)) == {"a": "reverted"}


def test_a_patch_that_has_moved_to_another_spec_belongs_to_that(dropped):
    save(dropped, "other.yaml", value("A", "a"))
    assert states(apply(dropped, "other.yaml")) == ["present"]
    assert not dropped.apply(prune=True).leftovers
    assert "A = 5" in dropped.module.read_text()


def test_a_renamed_patch_is_no_leftover(dropped):
    dropped.spec(value("A", "renamed"), value("B", "b"))
    assert not dropped.apply(prune=True).leftovers
    assert "A = 5" in dropped.module.read_text()


def test_what_came_through_a_removed_use_is_pruned(project):
    project.source(SOURCE)
    save(project, "used.yaml", value("A", "a"))
    save(project, "imagepatch.yaml", value("B", "b"), rest="use: [used.yaml]\n")
    project.apply()
    save(project, "imagepatch.yaml", value("B", "b"))
    assert leftovers(project.apply(prune=True)) == {"a": "reverted"}


def test_a_file_that_has_left_a_folder_of_specs_is_pruned(project):
    project.source(SOURCE)
    save(project, "specs/a.yaml", value("A", "a"))
    save(project, "specs/b.yaml", value("B", "b"))
    apply(project, "specs")
    assert not apply(project, "specs/b.yaml", prune=True).leftovers
    (project.folder / "specs/a.yaml").unlink()
    assert leftovers(apply(project, "specs", prune=True)) == {"a": "reverted"}


def test_a_remaining_patch_gets_the_import_that_the_pruned_one_had_added(project):
    def user(name):
        return patch(f"- add_import: {{code: import os}}\n- set_value: {{name: {name}, to: os.sep}}", name)

    project.source(SOURCE)
    project.spec(user("A"), user("B"))
    project.apply()
    project.spec(user("B"))
    assert project.apply(prune=True).ok
    assert project.python("from pkg.mod import A, B; print(A, B)") == "1 /"


@pytest.mark.parametrize("module", ["pkg.mod", "pkg.other"])
def test_what_another_spec_needs_is_not_pruned(project, module):
    project.write({"pkg/mod.py": SOURCE, "pkg/other.py": "from pkg import mod\n\n\ndef f():\n    pass\n"})
    project.spec(patch("- insert: {at: start, code: C = 3}", "c"))
    project.apply()
    code = "print(C)" if module == "pkg.mod" else "print(mod.C)"
    save(project, "other.yaml", patch(f"- insert: {{in: f, at: start, code: {code}}}", "user", f"module: {module}"))
    assert apply(project, "other.yaml").ok
    save(project, "imagepatch.yaml")
    before = contents(project.folder)
    result = project.apply(prune=True)
    assert not result.ok and leftovers(result) == {"c": "drifted"}
    assert contents(project.folder) == before


def test_old_code_never_lands_on_an_overlay(dropped):
    dropped.source("A = 5\nB = 5\nNEW = 1\n")
    assert "--keep-changed" in dropped.cli("apply", "--prune", code=1).stdout
    assert dropped.apply(prune=True, after_overlay=True).ok
    assert dropped.module.read_text() == "A = 5\nB = 5\nNEW = 1\n"


def test_a_reinstall_has_taken_it_out_already(dropped):
    dropped.source(SOURCE)
    assert not dropped.apply().leftovers


def test_status_lists_each_patch_with_its_spec(dropped):
    dropped.write({"pkg/other.py": "C = 1\n"})
    save(dropped, "other.yaml", value("C", "c", target="module: pkg.other"))
    apply(dropped, "other.yaml")
    dropped.write({"pkg/other.py": "C = 2\n"})
    report = cli_json("status", "--path", dropped.tree, "--state", dropped.state)
    assert {patch["id"]: (patch["state"], patch["spec"]) for patch in report["patches"]} == {
        "a": ("present", str(dropped.spec_path)),
        "b": ("present", str(dropped.spec_path)),
        "c": ("changed", str(dropped.folder / "other.yaml")),
    }
    assert "changed  c\n  spec      other.yaml\n  file      tree/pkg/other.py (changed" in dropped.cli("status").stdout


def test_status_without_a_record_and_with_a_damaged_one(project):
    assert project.cli("status").stdout == "nothing is recorded in state\n"
    assert not project.state.exists()
    write_files(project.state, {"record.json": "{"})
    assert "is damaged" in project.cli("status", code=3).stderr
