"""The GitHub action, the pre-commit hook and the workflows of the manual."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
import yaml
from support.command_lines import shell_problems
from support.downloads import conda, fetch
from support.manual import code_blocks
from support.project import REPOSITORY, commit_all, git, patch, run, write_files
from support.workshop import DEMO

TIMEOUT = "- set_argument: {call: wait, name: timeout, from: 30, to: 600}"


def action_step(folder, inputs):
    """The action's script, and the variables that a runner would give it."""
    action = yaml.safe_load((REPOSITORY / "action.yml").read_text())
    (step,) = [step for step in action["runs"]["steps"] if "run" in step]
    values = {name: value["default"] for name, value in action["inputs"].items()} | inputs
    given = {name: values[re.search(r"inputs\.(\w+)", value)[1]] for name, value in step["env"].items()}
    places = {"RUNNER_TEMP": folder, "GITHUB_OUTPUT": folder / "outputs", "GITHUB_STEP_SUMMARY": folder / "summary"}
    return step["run"], {**os.environ, **given, **places, "GITHUB_ACTION_PATH": REPOSITORY}


def run_installed_action(folder, inputs, code=0):
    """Without its first lines, which would download what is installed here already."""
    script, variables = action_step(folder, inputs)
    (folder / "imagepatch").symlink_to(Path(shutil.which("imagepatch")).parents[1])
    script = re.sub(r"^.*(-m venv|/pip).*\n", "", script, flags=re.MULTILINE)
    return run("bash", "-eo", "pipefail", "-c", script, env=variables, cwd=folder, code=code)


def test_the_action_keeps_the_folder_that_its_layers_go_to(project, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(project.folder / "elsewhere"))
    run(sys.executable, DEMO / "toy_image.py", "make", DEMO / "checkout", "oci:images:v1", cwd=project.folder)
    run_installed_action(project.folder, {"spec": str(DEMO / "imagepatch.yaml"), "image": "oci:images:v1"})
    cache_step = yaml.safe_load((REPOSITORY / "action.yml").read_text())["runs"]["steps"][0]
    assert os.listdir(cache_step["with"]["path"].replace("${{ runner.temp }}", str(project.folder)))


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
    script, variables = action_step(project.folder, {"path": "tree\n"})
    # A failure of the script's pip would exit with 1 too, so the drift is told by its annotation.
    must_report_drift = 'bash -eo pipefail -c "$0" >report; [ $? = 1 ] && grep ^::error report'
    fetch("bash", "-c", must_report_drift, script, env=variables, cwd=project.folder)
    assert (project.folder / "report").read_text().startswith("::error file=imagepatch.yaml")
    (hook,) = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    assert "drifted" in run(*hook["entry"].split(), "--path", "tree", cwd=project.folder, code=1).stdout


@pytest.mark.parametrize(
    ("other", "strict", "code", "conflicts"),
    [("A = 1\n", "true", 0, "false"), ("", "false", 0, "true"), ("", "true", 1, "true")],
)
def test_the_action_updates_to_the_newest_commit(project, other, strict, code, conflicts):
    project.write({"pkg/mod.py": "from net import wait\nwait(timeout=30)\n", "pkg/other.py": "A = 1\n"})
    old = commit_all(project.tree)
    project.write({"pkg/mod.py": "from net import wait_for\nwait_for(timeout=30)\n", "pkg/other.py": other})
    commit_all(project.tree)
    project.spec(patch(TIMEOUT), patch("- set_value: {name: A, to: 2}", id="other", target="module: pkg.other"))
    inputs = {"mode": "update", "from": f"{project.tree.as_uri()}@{old}", "strict": strict}
    run_installed_action(project.folder, inputs, code)
    assert "[wait, wait_for]" in project.spec_path.read_text()
    outputs = dict(line.split("=", 1) for line in (project.folder / "outputs").read_text().splitlines())
    assert outputs["conflicts"] == conflicts
    assert "| case | updated |" in Path(outputs["summary"]).read_text()
    assert (project.folder / "summary").read_text() == Path(outputs["summary"]).read_text()


@pytest.mark.parametrize(
    ("inputs", "words"),
    [
        ({"mode": "fix"}, "'mode'"),
        ({"mode": "update"}, "'from'"),
        ({"mode": "update", "from": "tree"}, "'to'"),
        ({"mode": "update", "from": "tree", "to": "$(touch made)"}, "no such folder"),
    ],
)
def test_the_action_refuses_bad_inputs(project, inputs, words):
    project.spec(patch(TIMEOUT))
    done = run_installed_action(project.folder, inputs, code=2)
    assert words in done.stdout + done.stderr
    assert not (project.folder / "made").exists()


def test_the_action_annotates_a_checkout_in_a_subfolder(project, monkeypatch):
    project.source("wait(timeout=31)\n")
    project.spec(patch(TIMEOUT))
    write_files(project.folder, {"main/ci/a, b.yaml": project.spec_path.read_text()})
    commit_all(project.folder / "main")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(project.folder))
    done = run_installed_action(project.folder, {"spec": "main/ci/a, b.yaml", "path": "tree"}, code=1)
    assert done.stdout.startswith("::error file=ci/a%2C b.yaml,line=7,")


def test_the_documented_arguments_of_the_hook_parse():
    (hook,) = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    blocks = code_blocks((REPOSITORY / "docs/ci.md").read_text())
    (settings,) = (yaml.safe_load(code) for _, code in blocks if code.startswith("repos:"))
    (use,) = settings["repos"][0]["hooks"]
    assert use["id"] == hook["id"]
    assert shell_problems(f"{hook['entry']} {shlex.join(use['args'])}") == []
