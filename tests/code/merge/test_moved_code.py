"""An edit follows its code to another name, function or file."""

import pytest
from support.project import block
from support.upgrades import MODULE, findings

CONNECT = block("""
    def connect(host, port):
        link = dict(host=host, port=port)
        link.update(retries=3)
        link.update(timeout=30)
        print("connected to", host)
        return link
""")
PATIENT = CONNECT.replace("30", "600")
OTHER = "def other():\n    return 1\n\n\n"


@pytest.mark.parametrize(
    "new",
    [
        {MODULE: CONNECT + "\n\n" + OTHER},
        {MODULE: OTHER + CONNECT.replace("connect(", "dial(")},
        {MODULE: OTHER, "pkg/net.py": CONNECT},
        {"pkg/net/mod.py": OTHER + CONNECT},
        {"pkg/renamed.py": OTHER + CONNECT.replace("retries=3", "retries=4")},
    ],
)
def test_an_edit_follows_its_function(upgrade, new):
    expected = {name: source.replace("30", "600") for name, source in new.items()}
    assert upgrade.rebased(OTHER + CONNECT, OTHER + PATIENT, new) == expected


def test_an_edit_that_moves_takes_its_import_along(upgrade):
    ours = "import os\nimport sys\n\n\n" + OTHER + CONNECT.replace("30", "sys.maxsize")
    old = "import os\n\n\n" + OTHER + CONNECT
    merged = upgrade.rebased(old, ours, {MODULE: "import os\n\n\n" + OTHER, "pkg/net.py": "import re\n\n\n" + CONNECT})
    assert merged["pkg/net.py"] == "import re\nimport sys\n\n\n" + CONNECT.replace("30", "sys.maxsize")


STEPS = "    x.open()\n    x.wait(30)\n    x.close()\n"
HELPER = f"def _steps(x):\n{STEPS}\n\ndef main(x):\n    x.start()\n    _steps(x)\n    x.stop()\n"
INLINED = f"def main(x):\n    x.start()\n{STEPS}    x.stop()\n"


def test_an_edit_follows_a_helper_into_its_only_caller(upgrade):
    assert upgrade.rebased(HELPER, HELPER.replace("30", "60"), INLINED) == {MODULE: INLINED.replace("30", "60")}


@pytest.mark.parametrize(
    ("caller", "edit"), [("", "30)\n    if x.done:\n        return"), ("def again(y):\n    _steps(y)\n", "60)")]
)
def test_a_return_or_a_second_caller_keeps_an_edit_out_of_the_caller(upgrade, caller, edit):
    new = INLINED + caller.replace("    _steps(y)\n", STEPS.replace("x.", "y."))
    assert "_steps is gone" in upgrade.conflict(HELPER + caller, HELPER.replace("30)", edit) + caller, new).message


def test_a_function_with_two_heirs_is_not_guessed_at(upgrade):
    new = {MODULE: OTHER, "pkg/a.py": CONNECT, "pkg/b.py": CONNECT}
    assert upgrade.conflict(OTHER + CONNECT, OTHER + PATIENT, new).file == MODULE


def test_a_twin_that_was_always_there_is_no_heir(upgrade):
    old, new = {MODULE: OTHER + CONNECT, "pkg/twin.py": CONNECT}, {MODULE: OTHER, "pkg/twin.py": CONNECT}
    assert upgrade.conflict(old, OTHER + PATIENT, new).file == MODULE


@pytest.mark.parametrize(
    ("new", "way", "certainty"),
    [
        (CONNECT.replace("host=host", "to=host"), "merged by lines", "high"),
        (CONNECT.replace("timeout=30", "timeout=30, idle=5"), "merged by syntax", "medium"),
        (CONNECT.replace("connect(", "dial("), "connect is dial now", "medium"),
    ],
)
def test_the_report_says_how_an_edit_was_rebased(upgrade, new, way, certainty):
    upgrade.versions(CONNECT, new)
    upgrade.diff(PATIENT)
    (finding,) = findings(upgrade.update(), "carried")
    assert way in finding.message
    assert (finding.file, finding.line, finding.certainty) == (MODULE, 4, certainty)
