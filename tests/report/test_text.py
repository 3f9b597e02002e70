"""The report that a person reads."""

from support.project import patch

GOOD = "- set_argument: {call: wait, name: timeout, from: 30, to: 600}"


def test_the_report_says_what_where_and_what_to_do(project):
    project.source("\ndef a(): wait_tcp(timeout=30)\n")
    project.spec(patch(GOOD, extra='impact: "Slow\\e[2J."'))
    lines = project.cli("apply", code=1).stdout.splitlines()
    assert lines[:5] == [
        "drifted  case  tree/pkg/mod.py:2",
        "  code      not-found",
        "  expected  1 call of wait(timeout=30)",
        "  found     none; the nearest is wait_tcp(timeout=30)",
        "  impact    Slow\\x1b[2J.",
    ]
    assert "`call`" in lines[5] and lines[5].endswith("(imagepatch.yaml:8)")
