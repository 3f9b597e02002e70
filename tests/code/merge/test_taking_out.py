"""The merge as it takes a patch out from beneath another: the code with the first, without it, and with both."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from imagepatch.code.merge.three_way import merge_file


def merged(first, neither, both, path):
    """`|` stands for a line break."""
    result = merge_file(path, *(text.replace("|", "\n").encode() + b"\n" for text in (first, both, neither)))
    return result and result.decode().strip("\n").replace("\n", "|")


@pytest.mark.parametrize("path", ["a.py", "a.txt"])
@pytest.mark.parametrize(
    ("first", "neither", "both", "result"),
    [
        ("a=1|b=1|c=1", "a=2|b=1|c=1", "a=1|b=1|c=2", "a=2|b=1|c=2"),
        ("a=1|b=1", "a=2|b=1", "a=1|b=2", "a=2|b=2"),
        ("a()|c()", "a()|b()|c()", "a()|b()|c()", "a()|b()|c()"),
        ("a()|x()|c()", "a()|c()", "a()|x()|y()|c()", "a()|y()|c()"),
        ("a()|x()|c()", "a()|c()", "a()|y()|x()|c()", "a()|y()|c()"),
        ("if a:|  return|z", "z", "if a:|  return|if b:|  return|z", "if b:|  return|z"),
        ("def a():|  x||z", "z", "def a():|  x||def b():|  x||z", "def b():|  x||z"),
        ("f(x, a=g(1))", "f(x)", "f(x, a=g(1), b=2)", "f(x, b=2)"),
        ("f(a=5, b=1)", "f(a=1, b=1)", "f(a=5, b=7)", "f(a=1, b=7)"),
        ("f(x, a=1)", "f(x)", "f(x, a=1, b=2)", "f(x, b=2)"),
        ("def f(a=5):|  x", "def f(a=1):|  x", "def f(a=5):|  y|  x", "def f(a=1):|  y|  x"),
    ],
)
def test_what_merges(first, neither, both, result, path):
    assert merged(first, neither, both, path) == result


def test_an_edit_to_code_leaves_the_block_that_goes():
    assert merged("if c:|  f(a=1)", "f(a=1)", "if c:|  f(a=2)", "a.py") == "f(a=2)"


@pytest.mark.parametrize("path", ["a.py", "a.txt"])
@pytest.mark.parametrize(
    ("first", "neither", "both"),
    [
        pytest.param("a()|c()", "a()|x()|c()", "a()|y()|c()", id="two inserts at one place"),
        pytest.param("f(a)", "f(a, x)", "f(a, y)", id="two arguments at one place"),
        pytest.param("a = 5", "a = 1", "a = 7", id="one word"),
        pytest.param("a|x|y|c", "a|c", "a|x|new|y|c", id="inside what goes"),
        pytest.param("for i in r:|  a|if c:|  b", "for i in r:|  a", "for i in r:|  a|if c:|  b|  new", id="orphan"),
    ],
)
def test_what_conflicts(first, neither, both, path):
    assert merged(first, neither, both, path) is None


@pytest.mark.parametrize(
    ("first", "neither", "both", "path"),
    [
        pytest.param("x|x", "x", "x|new|x", "a.txt", id="between twins"),
        pytest.param("x()|x()", "x()", "x()|new()|x()", "a.py", id="between twin calls"),
        pytest.param("if a:|  x|if b:|  y", "if a:|  x", "if a:|  x|if b:|  y|else:|  z", "a.py", id="another's else"),
        pytest.param("a:|b:", "a:|z:|  z|b:", "c:|  a:|  b:", "a.yaml", id="restored inside a new block"),
    ],
)
def test_a_place_is_never_guessed(first, neither, both, path):
    assert merged(first, neither, both, path) is None


@pytest.mark.parametrize("path", ["a.py", "a.txt"])
@given(st.lists(st.tuples(st.sampled_from(["both", "first", "second"]), st.sampled_from("xyz")), max_size=9))
def test_taking_out_inserts_never_reorders_lines(path, tagged):
    """The first patch adds lines that repeat others. Without them, the rest must keep its order."""

    def text(*tags):
        lines = [f"new{index}()" if tag == "second" else f"{line}()" for index, (tag, line) in enumerate(tagged)]
        return "|".join(["top", *(line for line, (tag, _) in zip(lines, tagged, strict=True) if tag in tags)])

    result = merged(text("both", "first"), text("both"), text("both", "first", "second"), path)
    assert result in (None, text("both", "second"))
