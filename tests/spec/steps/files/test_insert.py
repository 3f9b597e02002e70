"""The insert step."""

import pytest
from support.project import block, patch

GUARD = '- insert: {in: f, at: start, code: "if not x:\\n    return 1"}'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('def f(x):\n  """Doc."""\n  go()\n', 'def f(x):\n  """Doc."""\n  if not x:\n    return 1\n  go()\n'),
        ("def f(x):\n\t# about go\n\tgo()\n", "def f(x):\n\tif not x:\n\t\treturn 1\n\t# about go\n\tgo()\n"),
        ("def f(x): go()  # c\n", "def f(x):\n    if not x:\n        return 1\n    go()  # c\n"),
        ('def f(x): "Doc."; go()\n', 'def f(x):\n    "Doc."\n    if not x:\n        return 1\n    go()\n'),
        ('def f(x):\r\n    "Doc."', 'def f(x):\r\n    "Doc."\r\n    if not x:\r\n        return 1'),
        (
            "def f(x):\n    @d\n    def g(): pass\n",
            "def f(x):\n    if not x:\n        return 1\n    @d\n    def g(): pass\n",
        ),
        (
            "def f(x):\n    go()\n    if not x: return 1\n",
            "def f(x):\n    if not x:\n        return 1\n    go()\n    if not x: return 1\n",
        ),
    ],
)
def test_at_the_start_of_a_function(project, before, after):
    assert project.edit(before, GUARD) == after


@pytest.mark.parametrize(
    "header", ["", "#!/bin/python\n# coding: utf-8\n", '# Licence\n"""Doc."""\nfrom __future__ import annotations\n']
)
@pytest.mark.parametrize("body", ["", "Y = 2\n"])
def test_at_the_start_of_a_module(project, header, body):
    assert project.edit(header + body, "- insert: {at: start, code: X = 1}") == f"{header}X = 1\n{body}"


def test_at_the_end_comes_before_a_closing_return(project):
    steps = "- insert: {in: f, at: end, code: print()}"
    assert project.edit("def f():\n    return 1\n", steps) == "def f():\n    print()\n    return 1\n"
    assert (
        project.edit("def f():\n    if a:\n        b()\n", steps) == "def f():\n    if a:\n        b()\n    print()\n"
    )


def test_before_and_after_with_captures(project):
    steps = """
        - insert: {before: load($P), code: print($P)}
        - insert: {after: $M = load($_), code: $M.eval()}
    """
    assert (
        project.edit("def f(p):\n    m = load(p)\n", steps)
        == "def f(p):\n    print(p)\n    m = load(p)\n    m.eval()\n"
    )


def test_code_that_holds_its_own_anchor_goes_in_once(project):
    steps = '- insert: {after: print(), code: "if True:\\n    print()"}'
    assert project.edit("print()\n", steps) == "print()\nif True:\n    print()\n"


def test_strings_in_the_code_keep_their_content(project):
    project.edit("def f():\n\treturn x\n", "- insert: {in: f, at: start, code: \"x = '''a\\n  $B\\n'''\"}")
    assert project.python("from pkg.mod import f; print(repr(f()))") == repr("a\n  $B\n")


def test_two_patches_at_one_place(project):
    project.source("def f():\n    pass\n")
    project.spec(*(patch(f"- insert: {{in: f, at: start, code: print({n})}}", id=f"p{n}") for n in (1, 2)))
    assert project.settles()["pkg/mod.py"] == b"def f():\n    print(2)\n    print(1)\n    pass\n"


def test_upstream_has_it_in_another_layout(project):
    source = "def f(x):\n    import os\n    # theirs\n    if (not x): return 1\n    go()\n"
    assert project.outcome(source, GUARD).state == "present"


@pytest.mark.parametrize(
    ("source", "code", "words"),
    [
        ("def f(): pass", "os.getpid()", "`os` is not defined"),
        ("def f():\n    y = 1", "print(y)", "`y` is not defined"),
        ("if TYPE_CHECKING:\n    import os\ndef f(): pass", "os.getpid()", "`os` is not defined"),
        ("n = 1\ndef f():\n    pass", "n += 1", "`n` is not defined"),
        ("def g():\n    os.getpid()\ndef f(): pass", "os.getpid()", "`os` is not defined"),
        ("def f(): pass", "await f()", "a result that compiles"),
        ("class A:\n    def f(self): pass", "print()", "nearest is A.f"),
    ],
)
def test_drift(project, source, code, words):
    assert words in project.drift(source, f"- insert: {{in: f, at: start, code: {code}}}")


def test_a_name_that_the_module_imports_later_is_undefined_at_its_start(project):
    source = block("""
        import torch
        import os
    """)
    assert "`os` is not defined" in project.drift(source, "- insert: {at: start, code: os.getpid()}")


@pytest.mark.parametrize(
    ("body", "place"),
    [
        ("return g()", "after: g()"),
        ("with g:\n        return 1", "at: end"),
        ("if g: return 1\n    else: raise g", "at: end"),
    ],
)
def test_code_that_would_never_run_is_drift(project, body, place):
    assert "nothing runs after" in project.drift(
        f"def f(g):\n    {body}\n", f"- insert: {{in: f, {place}, code: print()}}"
    )


def test_the_same_code_further_down_does_not_count(project):
    assert project.edit("import torch\nimport shim\n", "- insert: {at: start, code: import shim}").startswith(
        "import shim"
    )
    source = "def f(x):\n    if x.size: return 2\n    if not x: return 1\n"
    assert project.edit(source, GUARD).count("return 1") == 2


def test_new_lines_end_like_their_neighbours(project):
    assert (
        project.edit("a = 1\r\nb = 2\nc = 3\n", "- insert: {after: b = 2, code: d = 4}")
        == "a = 1\r\nb = 2\nd = 4\nc = 3\n"
    )
