"""The formats for CI, on messages that need escaping."""

import json
import os
import re
from xml.etree import ElementTree

import pytest
from support.project import patch

TIMEOUT = "- set_argument: {call: wait, name: timeout, from: 30, to: 600}"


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
    place = result["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == ("imagepatch.yaml", 8)
    assert (result["ruleId"], result["level"]) == ("mismatch", "error") and r"\[a\](b) {{0}}" in result["message"][
        "text"
    ]
