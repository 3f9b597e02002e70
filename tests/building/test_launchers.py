"""What Ray gets from a spec."""

import pytest
from support.environment import NASTY, STEPS
from support.project import patch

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
