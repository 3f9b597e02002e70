"""The record knows who needs each change."""

import itertools

import pytest
from support.project import patch, states, write_files

import imagepatch

SOURCE = "A = 1\nB = 1\n\n\ndef f(log):\n    log.append('old')\n    return log\n"
SET_A, SET_B = "- set_value: {name: A, to: 5}", "- set_value: {name: B, to: 5}"


def apply(project, name, *patches, **options):
    listed = "patches:\n" + "".join(patches) if patches else "patches: []\n"
    write_files(project.folder, {name: f"version: 1\n{listed}"})
    return imagepatch.apply(imagepatch.load(project.folder / name), project.target, **options)


def logging(*words):
    code = "\\n".join(f"log.append('{word}')" for word in words)
    return patch(f'- insert: {{in: f, at: start, code: "{code}"}}')


@pytest.mark.parametrize("ids", [("mine", "yours"), ("same", "same")])
@pytest.mark.parametrize("order", list(itertools.permutations(["one.yaml", "two.yaml"])))
def test_an_edit_stays_until_the_last_spec_that_needs_it_goes(project, ids, order):
    project.source(SOURCE)
    apply(project, "one.yaml", patch(f"{SET_A}\n{SET_B}", ids[0]))
    apply(project, "two.yaml", patch(SET_A, ids[1]))
    assert apply(project, order[0], prune=True).ok
    expected = "5 1" if order[0] == "one.yaml" else "5 5"
    assert project.python("from pkg.mod import A, B; print(A, B)") == expected
    assert apply(project, order[1], prune=True).ok
    assert project.module.read_text() == SOURCE


def test_a_new_version_replaces_the_old_one_in_a_file_that_has_changed(project):
    project.source(SOURCE)
    apply(project, "one.yaml", logging("first"))
    project.source(project.module.read_text().replace("B = 1", "B = 2"))
    assert states(apply(project, "one.yaml", logging("second"))) == ["applied"]
    assert project.python("from pkg.mod import f, B; print(f([]), B)") == "['second', 'old'] 2"


def test_an_old_version_that_cannot_be_taken_out_is_drift(project):
    project.source(SOURCE)
    apply(project, "one.yaml", logging("first", "more"))
    project.source(project.module.read_text().replace("'more'", "'edited'"))
    assert apply(project, "one.yaml", logging("second")).patches[0].code == "earlier-version"


def test_a_patch_that_cancels_another_must_say_that_it_builds_on_it(project):
    project.source(SOURCE)
    apply(project, "one.yaml", patch(SET_A, "five"))
    (result,) = apply(project, "two.yaml", patch("- set_value: {name: A, to: 9}", "nine")).patches
    assert result.code == "cancels-patch" and "five" in result.message
    assert apply(project, "two.yaml", patch("- set_value: {name: A, from: 5, to: 9}", "nine")).ok
    assert project.python("from pkg.mod import A; print(A)") == "9"


def test_a_new_id_on_a_patch_with_a_delete(project):
    project.source(SOURCE)
    step = "- delete: {find: log.append($_)}"
    apply(project, "one.yaml", patch(step, "old-name"))
    assert apply(project, "one.yaml", patch(step, "new-name"), prune=True).ok
    assert project.python("from pkg.mod import f; print(f([]))") == "[]"
    assert project.revert("new-name").ok and project.module.read_text() == SOURCE


def test_a_patch_that_an_overlay_has_undone_leaves_the_record(project):
    project.source(SOURCE)
    project.spec(patch(SET_A, "a"), patch(SET_B, "b"))
    project.apply()
    project.source("B = 1\n")
    assert states(project.apply(after_overlay=True)) == ["drifted", "applied"]
    listed = project.cli("status").stdout
    assert "present  b\n" in listed and "1 recorded" in listed
