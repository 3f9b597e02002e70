"""The set_argument step."""

import pytest
from support.project import block

TIMEOUT = "- set_argument: {call: wait, name: timeout, from: 30, to: 600}"
ADD = "- set_argument: {call: wait, name: timeout, to: 600}"
LONG_SUM = " + ".join("1" * 400)


def test_changes_only_the_named_calls(project):
    source = '# wait(timeout=30)\nx = "é"; wait("é", timeout = 30)  # keep\nother(timeout=30)\nself.wait(timeout=30)\n'
    assert project.edit(source, TIMEOUT) == source.replace("timeout = 30", "timeout = 600")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("wait()", "wait(timeout=600)"),
        ("wait(a)", "wait(a, timeout=600)"),
        ("wait( a )", "wait( a, timeout=600 )"),
        ("wait(a,)", "wait(a, timeout=600,)"),
        ("wait(x for x in y)", "wait((x for x in y), timeout=600)"),
        ("wait(\n    a,  # first\n    b,  # last\n)", "wait(\n    a,  # first\n    b,  # last\n    timeout=600,\n)"),
        ("wait(\n    a  # only\n)", "wait(\n    a,  # only\n    timeout=600\n)"),
        ("wait(\n    x for x, _ in y\n)", "wait(\n    (x for x, _ in y),\n    timeout=600\n)"),
        ("wait(lambda x, y: 1)", "wait(lambda x, y: 1, timeout=600)"),
        ("f'{wait(a)}'", "f'{wait(a, timeout=600)}'"),
        pytest.param(f"wait({LONG_SUM})", f"wait({LONG_SUM}, timeout=600)", id="deep"),
        ("wait(\n    a, b\n)", "wait(\n    a, b, timeout=600\n)"),
        ("wait(a,\n     b)", "wait(a,\n     b, timeout=600)"),
        ("if x:\r\n\twait(\r\n\t\ta,\r\n\t)\r\n", "if x:\r\n\twait(\r\n\t\ta,\r\n\t\ttimeout=600,\r\n\t)\r\n"),
        ("f'{wait(timeout=1)}'", "f'{wait(timeout=600)}'"),
    ],
)
def test_adds_a_keyword_in_the_style_of_the_call(project, before, after):
    assert project.edit(before, ADD) == after


@pytest.mark.parametrize(
    "source",
    [
        b"\xef\xbb\xbfwait(timeout=30)\r\n",
        b"# coding: latin-1\nx = '\xe9'; wait(timeout=30)\n",
        b"x = 1\rwait(timeout=30)\r",
        b"try: pass\nexcept OSError : pass\n\x0cx = 1\n(y): int = 1\nwait(timeout=30)\n# last \\",
        b"if a: pass\n" + b"elif a: pass\n" * 400 + b"else: wait(timeout=30)\n",
        b"x = " + b" + ".join([b"1"] * 400) + b"\nwait(timeout=30)\n",
        "x = '\u2028\x85'; wait(timeout=30)\n".encode(),
    ],
    ids=["bom", "latin-1", "lone-cr", "libcst-quirks", "elifs", "long-sum", "unicode-breaks"],
)
def test_odd_files_keep_every_other_byte(project, source):
    assert project.edit(source, TIMEOUT) == source.replace(b"=30", b"=600")


def test_an_added_value_of_several_lines_is_indented_like_its_neighbours(project):
    steps = "- set_argument:\n    call: wait\n    name: ports\n    to: |\n      [\n          1,\n      ]"
    assert project.edit("wait(\n    a,\n)\n", steps) == "wait(\n    a,\n    ports=[\n        1,\n    ],\n)\n"


def test_position_finds_an_unnamed_argument(project):
    steps = "- set_argument: {call: wait, name: timeout, position: 1, from: 30, to: 600, count: 2}"
    assert project.edit("wait(h, 30)\nwait(h, timeout=30)\n", steps) == "wait(h, 600)\nwait(h, timeout=600)\n"


def test_a_local_signature_shows_an_unnamed_argument(project):
    source = "def wait(host, timeout): pass\nwait('h', 30)\n"
    assert project.edit(source, ADD) == source.replace("30", "600")


def test_in_and_alternatives(project):
    source = block("""
        class A:
            def run(self): wait_tcp(timeout=30)
        def run(): wait_tcp(timeout=30)
    """)
    steps = "- set_argument: {call: [wait, wait_tcp], in: [Old.run, A.run], name: timeout, to: 600}"
    assert project.edit(source, steps) == source.replace("30", "600", 1)


def test_finishes_a_half_done_job(project):
    steps = TIMEOUT.replace("}", ", count: all}")
    assert project.edit("wait(timeout=600)\nwait(timeout=30)\n", steps) == "wait(timeout=600)\n" * 2


@pytest.mark.parametrize(
    ("value", "written"), [("1, 2", "(1, 2)"), ("[1,  2]", "[1,  2]"), ("1.10", "1.10"), ("'\"no\"'", '"no"')]
)
def test_the_value_is_source_text(project, value, written):
    steps = f"- set_argument:\n    call: wait\n    name: timeout\n    to: {value}"
    assert project.edit("wait(timeout=30)\n", steps) == f"wait(timeout={written})\n"
    assert project.edit("wait()\n", steps) == f"wait(timeout={written})\n"


@pytest.mark.parametrize(
    ("source", "steps", "words"),
    [
        ("wait(timeout=45)", TIMEOUT, "timeout=45"),
        ("wait(timeout=30.0)", TIMEOUT, "timeout=30.0"),
        ("wait(h)", TIMEOUT, "no timeout in wait(h)"),
        ("wait(*args)", ADD, "starred"),
        ("wait(**options)", ADD, "starred"),
        ("wait(timeout=30)\nwait(timeout=30)", TIMEOUT, "2, on lines 1, 2"),
        ("wait_tcp_ready(h, timeout=30)", TIMEOUT, "nearest is wait_tcp_ready(h, timeout=30)"),
        ("wait()", ADD.replace("600", "false"), "Python spells it False"),
        ("wait()", ADD.replace("600", '"fast"'), "inner quotes"),
        ("def broken(:\n", ADD, "can parse"),
    ],
)
def test_drift(project, source, steps, words):
    assert words in project.drift(source, steps)


@pytest.mark.parametrize(
    ("call", "source"),
    [
        ("self.wait", "class A:\n    def wait(self, url, timeout=3): self.wait('u', 30)\n"),
        ("Client", "class Client:\n    def __init__(self, timeout): pass\nClient(30)\n"),
        ("wait", "from .net import wait_for as wait\nwait('u', 30)\n"),
    ],
)
def test_a_signature_in_the_package_shows_an_unnamed_argument(project, call, source):
    project.write({"pkg/net.py": "def wait_for(url, timeout): pass\n"})
    assert project.edit(source, ADD.replace("wait", call)) == source.replace("30", "600")


def test_at_least_does_not_undercut_a_known_default(project):
    assert project.outcome("def wait(timeout=3000): pass\nwait()\n", ADD.replace("to:", "at_least:")).state == "present"
