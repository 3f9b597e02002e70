"""Bad usage of the command line."""

import pytest
from support.project import cli, cli_json


def test_an_error_is_json_too(project):
    assert "no file or pack" in cli_json("check", "nope.yaml", code=2)["error"]["message"]


@pytest.mark.parametrize("flags", [["--python", "/no/python"], ["--path", "/no/folder"], ["--root", "/no/root"]])
def test_a_missing_target_is_bad_usage(flags):
    assert flags[1] in cli("check", "verl", *flags, code=2).stderr
