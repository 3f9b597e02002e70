"""`build` learns why an `apply` inside it failed from a report, whatever the log says."""

import pytest
from support.containers import SITE, exists
from support.project import cli, cli_json, patch, write_files

from imagepatch.delivery.dockerfile.failure_report import read_report

MISLEADING = "error: no space left; nothing was written"
STEP = "- set_value: {name: A, from: 1, to: 2}"


def reports(output):
    """As BuildKit shows them."""
    found = [read_report(f"#7 0.512 {line}") for line in output.splitlines()]
    return [report for report in found if report]


def test_a_result_and_an_error_arrive_whole(project):
    project.source("A = 3\n")
    project.spec(patch(STEP, extra=f'impact: "{MISLEADING}\\nimagepatch-report:AAAA"'))
    (result,) = reports(project.cli("apply", "--report-to-build", code=1).stdout)
    assert result.patches[0].found == "A=3" and result.patches[0].origin.line == 8 and not result.ok
    (error,) = reports(project.cli("apply", "none.yaml", "--report-to-build", code=2).stdout)
    assert error.message == "there is no file or pack named none.yaml"
    assert not reports(project.cli("apply", code=1).stdout)


@pytest.fixture(scope="module")
def image(base, images, tmp_path_factory):
    context = tmp_path_factory.mktemp("context")
    write_files(context, {"site/pkg/mod.py": "A = 1\nB = 1\n"})
    return images.build(f"FROM {base}\nCOPY site {SITE}", context)


@pytest.mark.parametrize("mounts", ["--mounts", "--no-mounts"])
def test_drift_in_a_build_is_reported_as_data(project, images, image, buildkit, mounts):
    project.spec(patch(STEP.replace("from: 1", "from: 7"), extra=f'impact: "{MISLEADING}"'))
    tag = images.tag()
    report = cli_json("build", project.spec_path, "--from", image, "--tag", tag, mounts, env=buildkit, code=1)
    assert [(entry["state"], entry["files"]) for entry in report["patches"]] == [("drifted", [f"{SITE}/pkg/mod.py"])]
    assert "was not built" in report["error"]["message"] and not exists(tag)


def test_another_failure_is_no_drift_whatever_a_warning_said(project, images, image, buildkit):
    project.spec(patch("- set_value: {name: GONE, to: 1}", extra=f'on_drift: warn\nimpact: "{MISLEADING}"'))
    overlay = f"{project.tree}:{SITE}/pkg/mod.py/under-a-file"
    done = cli(
        "build", project.spec_path, "--from", image, "--tag", images.tag(), "--overlay", overlay, env=buildkit, code=3
    )
    assert "error: the build failed" in done.stderr and "failed: no space" not in done.stderr
