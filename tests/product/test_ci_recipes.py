"""The GitHub action, the pre-commit hook and the workflows of the manual."""

import os
import re

import yaml
from support.downloads import conda, fetch
from support.project import REPOSITORY, git, patch, run, write_files

TIMEOUT = "- set_argument: {call: wait, name: timeout, from: 30, to: 600}"


def test_the_documented_workflows_pass_actionlint(tmp_path):
    workflows = re.findall(r"```yaml\n(name: .*?)```", (REPOSITORY / "docs/ci.md").read_text(), re.DOTALL)
    assert len(workflows) == 2
    local = (re.sub(r"uses: \S+/imagepatch@\S+", "uses: ./action", text) for text in workflows)
    write_files(tmp_path, {f".github/workflows/{number}.yml": text for number, text in enumerate(local)})
    write_files(tmp_path, {"action/action.yml": (REPOSITORY / "action.yml").read_text()})
    git(tmp_path, "init", "-q")
    run(conda("actionlint") / "bin/actionlint", cwd=tmp_path)


def test_the_action_and_the_hook_run(project):
    project.source("wait(timeout=31)\n")
    project.spec(patch(TIMEOUT))
    action = yaml.safe_load((REPOSITORY / "action.yml").read_text())
    inputs = {f"INPUT_{name.upper()}": value["default"] for name, value in action["inputs"].items()} | {
        "INPUT_PATH": "tree\n"
    }
    variables = {**os.environ, **inputs, "RUNNER_TEMP": str(project.folder), "GITHUB_ACTION_PATH": str(REPOSITORY)}
    done = fetch(
        "bash",
        "-c",
        'bash -eo pipefail -c "$0"; [ $? = 1 ]',
        action["runs"]["steps"][0]["run"],
        env=variables,
        cwd=project.folder,
    )
    assert done.stdout.startswith("::error file=imagepatch.yaml")
    (hook,) = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    assert "drifted" in run(*hook["entry"].split(), "--path", "tree", cwd=project.folder, code=1).stdout
