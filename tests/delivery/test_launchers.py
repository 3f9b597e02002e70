"""What Ray and an env file get from a spec."""

import os

import pytest
from support.environment import NASTY, STEPS
from support.oci import PYTHON
from support.project import cli, patch

import imagepatch


@pytest.fixture(autouse=True)
def spec(project):
    project.spec(patch(STEPS, target=""))


def test_ray_keeps_each_nodes_path_and_the_users_values(project):
    given = {"pip": ["x"], "env_vars": {"MODE": "mine", "LD_LIBRARY_PATH": "/mine:${LD_LIBRARY_PATH}"}}
    merged = imagepatch.ray_runtime_env(project.load(), given)
    assert merged == {
        "pip": ["x"],
        "env_vars": {"MODE": "mine", "NASTY": NASTY, "LD_LIBRARY_PATH": "/a:/b:/mine:$LD_LIBRARY_PATH:/z"},
    }
    assert imagepatch.ray_runtime_env(project.load(), merged) == merged
    assert given["env_vars"]["LD_LIBRARY_PATH"] == "/mine:${LD_LIBRARY_PATH}"


def test_a_file_for_the_image_has_the_specs_values_and_none_of_ours(project, layout):
    arguments = ["env", project.spec_path, "--format", "env-file"]
    ours = {**os.environ, "LD_LIBRARY_PATH": "/workstation", "MODE": "mine"}
    alone = cli(*arguments, env=ours)
    assert alone.stdout == f"LD_LIBRARY_PATH=/a:/b:/z\nMODE=no\nNASTY={NASTY}\n" and "--from" in alone.stderr
    image = layout.image(PYTHON, Env=["LD_LIBRARY_PATH=/own", "MODE=old"])
    assert cli(*arguments, "--from", image, env=ours).stdout == alone.stdout.replace(":/z", ":/own:/z")
    project.spec(patch("- loader_path: {remove: [/old]}", target=""))
    assert cli(*arguments, env=ours).stdout == ""
