"""The add_item and add_parameter steps."""

import pytest
from support.project import patch

import imagepatch


@pytest.mark.parametrize(
    ("keys", "before", "after"),
    [
        ("to: print($$$_), code: end=1", "print()", "print(end=1)"),
        (
            "to: print($$$_), code: end=1, after: sep=$_",
            "print(1, sep=(2), file=3)",
            "print(1, sep=(2), end=1, file=3)",
        ),
        ("to: print($$$_), code: end=1, after: gone=$_", "print(1,)", "print(1, end=1,)"),
        (
            'to: print($$$_), code: "end=1, sep=lambda a, b: 2"',
            "print(\n  1  # one\n)",
            "print(\n  1,  # one\n  end=1,\n  sep=lambda a, b: 2,\n)",
        ),
        ("to: 'X = [$$$_]', code: 9, after: 1", "X = [\n    1,\n    2,\n]", "X = [\n    1,\n    9,\n    2,\n]"),
        ("to: 'X = ($$$_,)', code: '9, 2'", "X = (1, 2)", "X = (1, 2, 9, 2)"),
        ("to: 'X = ($$$_,)', code: 9", "X = ()", "X = (9,)"),
        ("to: X = (), code: 9", "X = ()", "X = (9,)"),
        ("to: 'X = {}', code: '9: 9'", "X = {}", "X = {9: 9}"),
        ("to: 'X = {$$$_}', code: '9: 9'", "X = {1: 1}", "X = {1: 1, 9: 9}"),
        ("to: 'X = {$$$_}', code: 9", "X = {1}", "X = {1, 9}"),
        (
            "to: from os import $$$_, code: linesep, after: name",
            "from os import name, path",
            "from os import name, linesep, path",
        ),
        (
            "to: from os import $$$_, code: sep",
            "from os import (\n    name,\n)",
            "from os import (\n    name,\n    sep,\n)",
        ),
    ],
)
def test_an_item_goes_in_as_the_list_is_laid_out(project, keys, before, after):
    assert project.edit(f"{before}\n", f"- add_item: {{{keys}}}") == f"{after}\n"


@pytest.mark.parametrize(
    ("keys", "source", "said"),
    [
        ("to: print($$$_), code: end=1", "print(end=2)", "found `end=2`"),
        ("to: 'X = {$$$_}', code: '9: 9'", "X = {9: 1}", "found `9: 1`"),
        ("to: 'X = [$$$_]', code: '9, 1'", "X = [9, 2, 1]", "with other items after it"),
        ("to: 'X = [$$$_]', code: 9, after: 1", "X = [2]", "one item `1`"),
        ("to: 'X = ($$$_,)', code: 9", "X = (1), (2)", "brackets of their own"),
        ("to: max($$$_), code: default=1", "max(x for x in [])", "brackets of their own"),
    ],
)
def test_what_is_drift_for_an_item(project, keys, source, said):
    assert said in project.drift(source, f"- add_item: {{{keys}}}")


@pytest.mark.parametrize(
    ("keys", "before", "after"),
    [
        ("", "", "z=9"),
        ("", "a, b=lambda x, y: 1, **c", "a, b=lambda x, y: 1, z=9, **c"),
        (", after: a, position: 1", "a, /, b=1, *, c", "a, z=9, /, b=1, *, c"),
        (", after: c", "a, *, c, d", "a, *, c, z=9, d"),
        ("", "\n    a,  # first\n    *b\n", "\n    a,  # first\n    *b,\n    z=9,\n"),
        ("", "\n    **c,\n", "\n    z=9,\n    **c,\n"),
    ],
)
def test_a_parameter(project, keys, before, after):
    step = f"- add_parameter: {{in: f, code: z=9{keys}}}"
    assert project.edit(f"def f({before}) -> int: ...\n", step) == f"def f({after}) -> int: ...\n"


@pytest.mark.parametrize(
    ("keys", "parameters", "said"),
    [
        ("code: z=9", "z=1", "found `z=1`"),
        ("code: z=9, after: b", "a", "a parameter b of f"),
        ("code: z=9, position: 1", "a, b", "1 parameters ahead of z; found 2"),
        ("code: z", "a=1", "compiles"),
    ],
)
def test_what_is_drift_for_a_parameter(project, keys, parameters, said):
    assert said in project.drift(f"def f({parameters}): ...\n", f"- add_parameter: {{in: f, {keys}}}")


def test_steps_beneath_them_are_recognised(project):
    steps = """
        - replace: {find: "def f(a): return print(a)", with: "def f(b): return print(b)"}
        - add_parameter: {in: f, code: z=9}
        - add_item: {to: print($$$_), code: end=z}
    """
    assert project.edit("def f(a): return print(a)\n", steps) == "def f(b, z=9): return print(b, end=z)\n"


@pytest.mark.parametrize(
    ("step", "said"),
    [
        ("add_item: {to: X, code: 1}", "is no call"),
        ("add_item: {to: f($$$_), code: 1}", "keyword arguments only"),
        ("add_item: {to: f($$$_), code: a=$X}", "can't hold a capture"),
        ("add_item: {to: '[$$$_]', code: a=1}", "can't stand among"),
        ("add_item: {to: '[$$$_]', code: '1] + [2'}", "no plain list"),
        ("add_parameter: {in: f, code: 'a, b'}", "one plain parameter"),
        ("add_parameter: {in: f, code: 'a  # why'}", "one plain parameter"),
        ("add_parameter: {in: f, code: 1}", "is no parameter"),
    ],
)
def test_bad_steps(project, step, said):
    project.spec(patch(f"- {step}"))
    with pytest.raises(imagepatch.UsageError, match=said):
        project.load()


@pytest.mark.parametrize(
    ("source", "steps", "code"),
    [
        ("def f(a, b=2): pass\nf(1, 5)\n", "in: f, code: t=3, after: a}", "shifted-argument"),
        ("def f(a): pass\nf(1)\n", "in: f, code: t}", "bad-call"),
        ("def f(a): pass\nf(1)\n", "in: f, code: t}\n- add_item: {to: f($$$_), code: t=1}", ""),
        ("t = 5\ndef f(a): return t\n", "in: f, code: t=None}", "captured-name"),
        (
            "class A:\n    def __init__(s, a=1): pass\nA(1)\n",
            "in: A.__init__, code: t=3, after: s}",
            "shifted-argument",
        ),
        ("class A:\n    def __init__(s, a=1): pass\nA(1)\n", "in: A.__init__, code: t=3}", ""),
    ],
)
def test_a_parameter_that_changes_what_its_module_means_is_drift(project, source, steps, code):
    project.source(source)
    project.spec(patch(f"- add_parameter: {{{steps}"))
    (result,) = project.apply().patches
    assert (result.state, result.code or "") == ("drifted" if code else "applied", code)


@pytest.mark.parametrize(
    ("value", "to", "code", "new_value"),
    [
        ("frozenset({'a', 'b'})", "N = frozenset({$$$_})", "'c'", "frozenset({'a', 'b', 'c'})"),
        ("frozenset({1, 2})", "frozenset({$$$_})", "A", "frozenset({1, 2, A})"),
        ("frozenset([1, 2])", "N = frozenset([$$$_])", "3", "frozenset([1, 2, 3])"),
        ("dict({'a': 1})", "N = dict({$$$_})", "'b': 2", "dict({'a': 1, 'b': 2})"),
        ("sorted([1, 2])", "sorted($$$_)", "reverse=True", "sorted([1, 2], reverse=True)"),
    ],
)
def test_a_display_inside_a_call(project, value, to, code, new_value):
    step = f'- add_item: {{to: "{to}", code: "{code}"}}'
    assert project.edit(f"A = 0\nN = {value}\n", step) == f"A = 0\nN = {new_value}\n"
