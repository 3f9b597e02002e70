"""The GitHub action, the pre-commit hook and the workflows of the manual."""

import os
import re
import shlex

import pytest
import yaml
from support.command_lines import shell_problems
from support.downloads import conda, fetch
from support.manual import code_blocks
from support.project import REPOSITORY, git, patch, run, write_files

TIMEOUT = "- set_argument: {call: wait, name: timeout, from: 30, to: 600}"


@pytest.mark.downloads
def test_the_documented_workflows_pass_actionlint(tmp_path):
    workflows = re.findall(r"```yaml\n(name: .*?)```", (REPOSITORY / "docs/ci.md").read_text(), re.DOTALL)
    assert len(workflows) == 2
    local = (re.sub(r"uses: \S+/imagepatch@\S+", "uses: ./action", text) for text in workflows)
    write_files(tmp_path, {f".github/workflows/{number}.yml": text for number, text in enumerate(local)})
    write_files(tmp_path, {"action/action.yml": (REPOSITORY / "action.yml").read_text()})
    git(tmp_path, "init", "-q")
    run(conda("actionlint") / "bin/actionlint", cwd=tmp_path)


@pytest.mark.downloads
def test_the_action_and_the_hook_run(project):
    project.source("wait(timeout=31)\n")
    project.spec(patch(TIMEOUT))
    action = yaml.safe_load((REPOSITORY / "action.yml").read_text())
    inputs = {f"INPUT_{name.upper()}": value["default"] for name, value in action["inputs"].items()} | {
        "INPUT_PATH": "tree\n"
    }
    variables = {**os.environ, **inputs, "RUNNER_TEMP": str(project.folder), "GITHUB_ACTION_PATH": str(REPOSITORY)}
    script = action["runs"]["steps"][0]["run"]
    # A failure of the script's pip would exit with 1 too, so the drift is told by its annotation.
    must_report_drift = 'bash -eo pipefail -c "$0" >report; [ $? = 1 ] && grep ^::error report'
    fetch("bash", "-c", must_report_drift, script, env=variables, cwd=project.folder)
    assert (project.folder / "report").read_text().startswith("::error file=imagepatch.yaml")
    (hook,) = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    assert "drifted" in run(*hook["entry"].split(), "--path", "tree", cwd=project.folder, code=1).stdout


def test_the_documented_arguments_of_the_hook_parse():
    (hook,) = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    blocks = code_blocks((REPOSITORY / "docs/ci.md").read_text())
    (settings,) = (yaml.safe_load(code) for _, code in blocks if code.startswith("repos:"))
    (use,) = settings["repos"][0]["hooks"]
    assert use["id"] == hook["id"]
    assert shell_problems(f"{hook['entry']} {shlex.join(use['args'])}") == []
