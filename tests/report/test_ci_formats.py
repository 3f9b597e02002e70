"""Drift review: other targets, advice, and the formats for CI."""

import json
import os
import re
import zipfile
from xml.etree import ElementTree

import pytest
import yaml
from support.downloads import conda, fetch, wheel
from support.project import REPOSITORY, cli, cli_json, commit_all, git, patch, run, stamps, write_files

RUNNER = "sglang.srt.model_executor.model_runner"
TIMEOUT = "- set_argument: {call: wait, name: timeout, from: 30, to: 600}"


def test_three_releases_of_sglang(project):
    step = "- set_value: {name: UNBALANCED_MODEL_LOADING_TIMEOUT_S, at_least: 480}"
    project.spec(patch(step, target=f"module: {RUNNER}"), rest="use: [verl]")
    flags = [f"--wheel={wheel(f'sglang=={version}')}" for version in ("0.5.5", "0.5.9", "0.5.18")]
    report = cli_json("check", project.spec_path, *flags, code=1)
    assert [[p["state"] for p in target["patches"]] for target in report["targets"]] == [
        ["skipped", state] for state in ("pending", "obsolete", "drifted")
    ]
    assert report["patches"][-1]["hint"] == f"add {RUNNER}_components.load_model_utils to `module`"
    table = cli("check", project.spec_path, *flags[:2]).stdout.splitlines()
    assert [table[0].split(), table[2].split()] == [
        ["patch", "sglang", "0.5.5", "sglang", "0.5.9"],
        ["case", "pending", "obsolete"],
    ]


def test_a_release_by_name_and_a_wheel_of_the_wrong_project():
    wheel("verl==0.7.1")  # skips if nothing can be downloaded
    assert cli_json("check", "verl", "--pypi", "verl==0.7.1")["patches"][0]["state"] == "pending"
    assert "no package nemo_rl" in cli("check", "nemo-rl", "--pypi", "verl==0.7.1", code=1).stdout
    assert "no wheel" in cli("check", "verl", "--pypi", "verl==0.0.0.1", code=2).stderr


def test_git_commits_leave_the_checkout_alone(project):
    repository = project.folder / "upstream"
    write_files(repository, {"src/pkg/mod.py": "wait(timeout=30)\n"})
    first = commit_all(repository)
    write_files(repository, {"src/pkg/mod.py": "wait(timeout=600)\n"})
    commit_all(repository)
    git(repository, "tag", "v2")
    write_files(repository, {"src/pkg/mod.py": "dirty ("})
    project.spec(patch(TIMEOUT))
    before = stamps(repository)
    report = cli_json("check", project.spec_path, "--git", f"{repository}@{first}", "--git", f"file://{repository}@v2")
    assert [p["state"] for p in report["patches"]] == ["pending", "obsolete"]
    assert stamps(repository) == before
    for bad in (f"{repository}@nope", f"file://{repository}@nope", f"{repository}@--output=x"):
        cli("check", project.spec_path, "--git", bad, code=2)


def test_a_wheel_past_the_limit_or_damaged(project, monkeypatch):
    from imagepatch.targets.wheel import open_wheel

    path = project.folder / "pkg-1-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("pkg-1.data/purelib/pkg/mod.py", "wait(timeout=30)\n")
    project.spec(patch(TIMEOUT))
    cli("check", project.spec_path, "--wheel", path)
    monkeypatch.setattr("imagepatch.core.limits.WHEEL_BYTES", 5)
    with pytest.raises(Exception, match="more than the limit"), open_wheel(str(path)):
        pass
    path.write_bytes(path.read_bytes().replace(b"=30", b"=31"))
    assert "damaged" in cli("check", project.spec_path, "--wheel", path, code=2).stderr


@pytest.mark.parametrize(
    ("files", "steps", "fix"),
    [
        ({"mod": "wait_tcp(timeout=30)"}, TIMEOUT, "add wait_tcp to `call`"),
        ({"mod": "wait(timeout=45)"}, TIMEOUT, "set `from: 45`"),
        ({"mod": "wait(timeout=30)\nwait(timeout=30)"}, TIMEOUT, "set `count: 2`"),
        ({"a": "wait(timeout=limit)", "sub/new": "wait(timeout=30)"}, TIMEOUT, "add pkg.sub.new to `module`"),
        (
            {"mod": "from .c import T as L\nwait_tcp(timeout=L)", "c": "T = 30"},
            TIMEOUT,
            "add wait_tcp to `call`, and make the step `set_value: {module: pkg.c, name: T, to: 600}`",
        ),
        (
            {"mod": "class A:\n def shut_down(s): pass"},
            "- insert: {in: A.shutdown, at: start, code: print()}",
            "add A.shut_down to `in`",
        ),
        (
            {"mod": "w.abort_all(1)"},
            "- replace: {find: w.abort($X), with: w.abort($X + 1)}",
            "write abort_all for abort in the step",
        ),
        ({"mod": "wait_tcp(**options)"}, TIMEOUT, None),
        ({"mod": "def f(limit): wait(timeout=limit)"}, TIMEOUT, None),
    ],
)
def test_a_fix_is_offered_only_if_it_was_tried(project, files, steps, fix):
    project.write({f"pkg/{name}.py": code for name, code in files.items()})
    project.spec(patch(steps))
    (result,) = project.apply().patches
    assert (result.state, result.hint if result.hint_tried else None) == ("drifted", fix)


@pytest.fixture
def hostile(project):
    project.source("wait(timeout='</x> | [a](b) {0} ]]>')\n")
    project.spec(patch(TIMEOUT, extra='impact: "100%\\n::error::x \\0<b>"'))
    return lambda format_, **options: project.cli("check", "--format", format_, code=1, **options).stdout


def test_github(project, hostile):
    summary = project.folder / "summary.md"
    annotation, _ = hostile("github", env={**os.environ, "GITHUB_STEP_SUMMARY": str(summary)}).splitlines()
    assert (
        annotation.startswith("::error file=imagepatch.yaml,line=8,title=case%3A drifted::")
        and "100%25%0A::error::x" in annotation
    )
    assert summary.read_text().strip() == hostile("markdown").strip()
    assert "| case | drifted |" in summary.read_text() and not re.search(r"<b>|\[a\]\(b\)", summary.read_text())
    project.spec(patch("- nope: {}"))
    assert project.cli("check", "--format", "github", code=2).stdout.startswith("::error file=imagepatch.yaml,line=7,")


def test_junit_and_sarif(hostile):
    suite = ElementTree.fromstring(hostile("junit")).find("testsuite")
    assert suite.get("failures") == "1" and "</x> | [a](b)" in suite.find("testcase/failure").text
    (result,) = json.loads(hostile("sarif"))["runs"][0]["results"]
    assert result["locations"] == [
        {"physicalLocation": {"artifactLocation": {"uri": "imagepatch.yaml"}, "region": {"startLine": 8}}}
    ]
    assert (result["ruleId"], result["level"]) == ("drifted", "error") and r"\[a\](b) {{0}}" in result["message"][
        "text"
    ]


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
