"""Files that belong to one patch."""

import json

import pytest
from support.project import contents, patch, states

import imagepatch

STEP = "- net_devices: {exclude: %s}"


@pytest.mark.parametrize("ids", [("a/b", "a_b"), ("a_b", "a/b"), ("a/b_c", "a_b/c")])
def test_ids_that_differ_in_a_slash_keep_their_own_tasks(project, ids):
    project.spec(patch(STEP % "ONE", ids[0], ""), patch(STEP % "TWO", ids[1], ""))
    target = imagepatch.Target(root=project.tree)
    assert states(imagepatch.apply(project.load(), target)) == ["applied", "applied"]
    assert states(imagepatch.verify(project.load(), target)) == ["present", "present"]
    stored = [json.loads(data) for name, data in contents(project.tree).items() if "tasks/" in name]
    assert {tasks["patch"]: tasks["tasks"][0]["exclude"][0] for tasks in stored} == {ids[0]: "ONE", ids[1]: "TWO"}
