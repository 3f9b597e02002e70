"""YAML styles that join lines."""

import pytest
from support.project import patch

import imagepatch


@pytest.mark.parametrize(
    "value",
    [
        ">\n      n += 1  # one more\n      n *= 2",
        ">-\n      n += 1  # one\n      # more\n      return n",
        '"n += 1  # one more\n      n *= 2"',
    ],
)
def test_code_that_is_folded_into_a_comment_is_refused(project, value):
    project.spec(patch(f"- insert:\n    at: end\n    code: {value}"))
    with pytest.raises(imagepatch.UsageError, match=r"imagepatch.yaml:\d+: .*part of the comment"):
        project.load()


def test_a_script_that_is_folded_into_its_shebang_is_refused(project):
    project.spec(patch("- add_file:\n    file: pkg/run\n    content: >\n      #!/bin/sh\n      exec app --port=1"))
    with pytest.raises(imagepatch.UsageError, match="part of the comment"):
        project.load()


@pytest.mark.parametrize(
    ("value", "code"),
    [
        ('>\n      print("#",\n      1)', 'print("#", 1)\n'),
        (">\n      print()  # a long\n      comment goes on", "print()  # a long comment goes on\n"),
    ],
)
def test_folding_on_purpose_is_kept(project, value, code):
    assert project.edit("", f"- insert:\n    at: end\n    code: {value}") == code
