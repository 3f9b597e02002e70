"""Taking items out of a list between commas."""

import ast
import itertools

import pytest

from imagepatch.code.rewrite.items import comma_list_of
from imagepatch.code.syntax.text import Source


def without(code, indexes):
    source = Source(code)
    (statement,) = source.tree.body
    container = statement.value if isinstance(statement, ast.Expr) else statement
    return source.edited(comma_list_of(source, container).removed(indexes)).text


@pytest.mark.parametrize(
    ("before", "indexes", "after"),
    [
        ("import a, b.c as d, e", [1], "import a, e"),
        ("from m import a, b, \\\n    c", [1], "from m import a, \\\n    c"),
        ("f(a, b,\n  c, d)", [1], "f(a,\n  c, d)"),
        ("f(a, b,\n  c, d)", [2], "f(a, b,\n  d)"),
        ("f(a,\n  b,\n  c)", [1, 2], "f(a)"),
        ("from m import (\n    a,\n    b,  # noqa\n)", [1], "from m import (\n    a,\n)"),
        ("from m import (\n    a,\n    # on b\n    b,\n)", [0], "from m import (\n    # on b\n    b,\n)"),
    ],
)
def test_the_other_items_keep_their_lines_and_comments(before, indexes, after):
    assert without(before, indexes) == after


@pytest.mark.parametrize("ending", ["", ",", "\n", ",  # last\n"])
@pytest.mark.parametrize("opening", ["", "\n "])
def test_any_items_can_go_from_any_layout(opening, ending):
    for commas in itertools.product([", ", ",\n ", ",  # x, y\n ", "\n , "], repeat=3):
        code = "[{}a{}b{}c{}d{}]".format(opening, *commas, ending)
        for stays in itertools.product([False, True], repeat=4):
            result = without(code, [index for index in range(4) if not stays[index]])
            names = [item.id for item in ast.parse(result, mode="eval").body.elts]
            assert names == list(itertools.compress("abcd", stays)), code
