"""The text step."""

import json

import pytest
from support.project import patch, states


def step(project, content, **fields):
    project.write({"pkg/f.txt": content})
    project.spec(
        patch("- text: " + json.dumps({key.rstrip("_"): v for key, v in fields.items()}), target="file: pkg/f.txt")
    )


@pytest.mark.parametrize(
    ("fields", "before", "after"),
    [
        ({"find": "numpy", "with": "numpy<2"}, b"numpy\n", b"numpy<2\n"),
        ({"find": "numpy<2", "with": "numpy"}, b"numpy<2\n", b"numpy\n"),
        ({"find": "a", "with": "b a \\1", "count": 2}, b"a, b a \\1", b"b a \\1, b a \\1"),
        ({"find": "a\nb\n", "with": "a\nc\nb\n"}, b"x\r\na\r\nb\r\n", b"x\r\na\r\nc\r\nb\r\n"),
        ({"find": "drop\n", "with": ""}, b"keep\ndrop\n", b"keep\n"),
        ({"find": "a", "with": "b"}, b"\xff\0a", b"\xff\0b"),
        ({"find": "a", "with": "é"}, "a".encode("utf-16"), "é".encode("utf-16")),
        ({"regex": r"^t=\d+$", "with": "t=600"}, b"# t=600\r\nt=30\r\n", b"# t=600\r\nt=600\r\n"),
        ({"regex": r"t=\d+", "with": "t=60"}, b"t=600", b"t=60"),
        ({"regex": r"(?<=t=)30", "with": "600"}, b"u=600 t=30", b"u=600 t=600"),
        ({"regex": r"^(pip install .*)$", "with": r"\1 --no-deps"}, b"pip install a\n", b"pip install a --no-deps\n"),
        ({"regex": r"(?P<n>\w+)==(\d)", "with": r"\g<n>>=\2", "count": "all"}, b"a==1 b==2", b"a>=1 b>=2"),
        ({"regex": r"^torch.*", "with": r"# \g<0>"}, b"# x\ntorch==2\n", b"# x\n# torch==2\n"),
    ],
)
def test_text(project, fields, before, after):
    step(project, before, **fields)
    is_removal = "find" in fields and fields["with"] in fields["find"]
    assert project.settles(needs_record=is_removal)["pkg/f.txt"] == after


def test_missing_text_names_the_nearest_line(project):
    step(project, "a\nnumpy==1.27\n", find="numpy==1.26", with_="numpy==2")
    (result,) = project.apply().patches
    assert (result.state, result.line, result.found) == ("drifted", 2, "none; the nearest is numpy==1.27")


def test_text_cannot_break_python(project):
    assert "compiles" in project.drift("x = (1)\n", "- text: {find: ')', with: ']'}")


def test_a_runaway_regex_is_stopped(project, monkeypatch):
    monkeypatch.setattr("imagepatch.core.limits.REGEX_SECONDS", 0.2)
    step(project, "a" * 60 + "!", regex="(a+)+$", with_="b")
    result = project.apply()
    assert (states(result), result.patches[0].found) == (["drifted"], "one that runs away")


@pytest.mark.parametrize(
    ("find", "new", "text"), [("t=30", "t=600", "t=300"), ("t=10", "t=1", "t=15"), ("t=30", "t=300", "t=3000")]
)
def test_a_number_is_never_a_part_of_another(project, find, new, text):
    step(project, text, find=find, with_=new)
    assert states(project.apply()) == ["drifted"]


def test_a_result_that_stands_only_in_a_comment_is_not_there(project):
    step(project, "# Port 22", find="#Port 22", with_="Port 22")
    assert project.apply().patches[0].code == "not-found"


@pytest.mark.parametrize(
    ("find", "new", "after"),
    [
        ("|\n      a=1\n", "a=2\n", "a=2\nb=1\n"),
        ("a=1\n", "|\n      a=2\n", "a=2\nb=1\n"),
        ("|\n      a=1\n", "|\n      a=2\n", "a=2\nb=1\n"),
        ('"a=1\\n"\n', "a=2;\n", "a=2;b=1\n"),
    ],
)
def test_the_end_of_a_yaml_block_neither_joins_nor_splits_lines(project, find, new, after):
    project.write({"pkg/f.txt": "a=1\nb=1\n"})
    project.spec(patch(f"- text:\n    find: {find}    with: {new}", target="file: pkg/f.txt"))
    assert project.settles()["pkg/f.txt"].decode() == after
