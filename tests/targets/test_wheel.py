"""Wheels as targets, from a file or by name."""

import json
import zipfile

import pytest
from support.downloads import fetch, wheel
from support.project import cli, cli_json, patch

RUNNER = "sglang.srt.model_executor.model_runner"
TIMEOUT = "- set_argument: {call: wait, name: timeout, from: 30, to: 600}"


@pytest.mark.downloads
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


@pytest.mark.downloads
def test_a_release_by_name_and_a_wheel_of_the_wrong_project():
    def check(pack, release, *flags, code):
        return fetch("imagepatch", "check", pack, "--pypi", release, *flags, code=code)

    report = json.loads(check("verl", "verl==0.7.1", "--format=json", code=0).stdout)
    assert report["patches"][0]["state"] == "pending"
    assert "no package nemo_rl" in check("nemo-rl", "verl==0.7.1", code=1).stdout
    assert "no wheel" in check("verl", "verl==0.0.0.1", code=2).stderr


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
