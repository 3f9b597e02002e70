"""One spec gives the shell, the API and `verify` the same environment."""

import os

import pytest
from support.environment import NASTY, STEPS
from support.project import cli, cli_json, patch, run

import imagepatch


@pytest.fixture(autouse=True)
def spec(project):
    project.spec(patch(STEPS, target=""))


@pytest.mark.parametrize(
    ("inherited", "wanted"),
    [(None, "/a:/b:/z"), ("", "/a:/b:/z"), (":/z:/x y::/b;/old/1:/x y:/*", "/a:/b:/x y:/*:/z")],
)
@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_the_shell_form_and_the_mapping_agree(project, shell, inherited, wanted):
    variables = {"MODE": "mine"} | ({} if inherited is None else {"LD_LIBRARY_PATH": inherited})
    script = cli("env", project.spec_path).stdout * 2 + "printenv LD_LIBRARY_PATH MODE NASTY"
    lines = run(f"/bin/{shell}", "-euc", script, env=variables, cwd=project.folder).stdout.splitlines()
    assert lines == [wanted, "mine", NASTY] == [*imagepatch.environment(project.load(), variables).values()]


def test_apply_says_that_it_cannot_set_the_environment_and_verify_looks(project):
    arguments = [project.spec_path, "--state", project.state]
    wrong = {**os.environ, "LD_LIBRARY_PATH": "/b:/a:"}
    (report,) = cli_json("apply", *arguments, env=wrong)["patches"]
    assert (report["state"], report["severity"]) == ("pending", "warning") and "should be /a:/b:/z" in report["message"]
    cli("verify", *arguments, env=wrong, code=1)
    right = {**os.environ, **cli_json("env", project.spec_path, env=wrong)}
    assert cli_json("verify", *arguments, env=right)["patches"][0]["state"] == "present"
    assert project.apply().patches[0].state == "skipped"
