"""The three-way merge that takes a patch out from beneath others."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from imagepatch.record.merge import merge


def merged(base, ours, theirs):
    """`|` stands for a line break. The order of the two sides must not matter."""
    sides = [text.replace("|", "\n").encode() + b"\n" for text in (base, ours, theirs)]
    result = merge(*sides)
    assert result == merge(sides[0], sides[2], sides[1])
    return result and result.decode().removesuffix("\n").replace("\n", "|")


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "result"),
    [
        ("a|b|c", "A|b|c", "a|b|C", "A|b|C"),
        ("a|b", "A|b", "a|B", "A|B"),
        ("a|c", "a|b|c", "a|b|c", "a|b|c"),
        ("a|x|c", "a|c", "a|x|y|c", "a|y|c"),
        ("a|x|c", "a|c", "a|y|x|c", "a|y|c"),
        ("if a:|  return|z", "z", "if a:|  return|if b:|  return|z", "if b:|  return|z"),
        ("def a():|  x||z", "z", "def a():|  x||def b():|  x||z", "def b():|  x||z"),
        ("f(x, a=g(1))", "f(x)", "f(x, a=g(1), b=2)", "f(x, b=2)"),
        ("f(a=5, b=1)", "f(a=1, b=1)", "f(a=5, b=7)", "f(a=1, b=7)"),
        ("f(x, a=1)", "f(x)", "f(x, a=1, b=2)", "f(x, b=2)"),
        ("if c:|  f(a=1)", "f(a=1)", "if c:|  f(a=2)", "f(a=2)"),
        ("def f(a=5):|  x", "def f(a=1):|  x", "def f(a=5):|  y|  x", "def f(a=1):|  y|  x"),
    ],
)
def test_what_merges(base, ours, theirs, result):
    assert merged(base, ours, theirs) == result


@pytest.mark.parametrize(
    ("base", "ours", "theirs"),
    [
        pytest.param("a|c", "a|x|c", "a|y|c", id="two inserts at one place"),
        pytest.param("f(a)", "f(a, x)", "f(a, y)", id="two arguments at one place"),
        pytest.param("a = 5", "a = 1", "a = 7", id="one word"),
        pytest.param("a|x|y|c", "a|c", "a|x|new|y|c", id="inside what goes"),
        pytest.param("x|x", "x", "x|new|x", id="between twins"),
        pytest.param("for i in r:|  a|if c:|  b", "for i in r:|  a", "for i in r:|  a|if c:|  b|  new", id="orphan"),
        pytest.param("if a:|  x|if b:|  y", "if a:|  x", "if a:|  x|if b:|  y|else:|  z", id="another's else"),
        pytest.param("a|b", "a|if z:|  z|b", "if c:|  a|  b", id="restored inside a new block"),
    ],
)
def test_what_conflicts(base, ours, theirs):
    assert merged(base, ours, theirs) is None


@given(st.lists(st.tuples(st.sampled_from(["both", "first", "second"]), st.sampled_from("xyz")), max_size=9))
def test_taking_out_inserts_never_reorders_lines(tagged):
    """The first patch adds lines that repeat others. Without them, the rest must keep its order."""

    def text(*tags):
        lines = [f"new{index}" if tag == "second" else line for index, (tag, line) in enumerate(tagged)]
        return "|".join(["top", *(line for line, (tag, _) in zip(lines, tagged, strict=True) if tag in tags)])

    result = merged(text("both", "first"), text("both"), text("both", "first", "second"))
    assert result in (None, text("both", "second"))
