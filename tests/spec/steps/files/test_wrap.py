"""The wrap step."""

import pytest
from support.project import block, patch, states

import imagepatch

LOCKED = '"with lock: $$$BODY"'
RUN = f"- wrap: {{in: f, first: load($$$_), last: save($$$_), with: {LOCKED}}}"
WHOLE = f"- wrap: {{in: f, with: {LOCKED}}}"


def function(body):
    return "def f(lock, load, save, x):\n" + "".join(f"    {line}\n" for line in block(body).splitlines())


def test_a_run_keeps_its_comments_and_strings_whatever_stands_in_it(project):
    head = "def f(lock, load, save):\n\tx = 1\n"
    before = head + '\t# about load\n\ty = load(x)\n\n\tz = """a\n\tb"""\n\tsave(z)  # last\n\treturn y\n'
    after = '\twith lock:\n\t\t# about load\n\t\ty = load(x)\n\n\t\tz = """a\n\tb"""\n\t\tsave(z)  # last\n\treturn y\n'
    assert project.edit(before, RUN) == head + after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('def f(lock):\n  "Doc."\n  return 1\n', 'def f(lock):\n  "Doc."\n  with lock:\n    return 1\n'),
        ("def f(lock): a = 1; return a\n", "def f(lock):\n    with lock:\n        a = 1\n        return a\n"),
        ("async def f(lock):\r\n    pass", "async def f(lock):\r\n    with lock:\r\n        pass"),
    ],
)
def test_a_whole_body(project, before, after):
    assert project.edit(before, WHOLE) == after


@pytest.mark.parametrize(
    ("keys", "after"),
    [
        ('first: load(), with: "try: $$$BODY\\nfinally: save()"', "x()\ntry:\n    load()\n    save()\nfinally: save()"),
        (f"last: load(), with: {LOCKED}", "with lock:\n    x()\n    load()\nsave()"),
        ('first: load(), last: load(), with: "print(1)\\n$$$BODY\\nload(2)"', "x()\nprint(1)\nload()\nload(2)\nsave()"),
        ('with: "print(1)\\n$$$BODY"', "print(1)\nx()\nload()\nsave()"),
        ('with: "$$$BODY\\nprint(1)"', "x()\nload()\nsave()\nprint(1)"),
        (
            'first: save(), with: "if x: $$$BODY\\nelse:\\n    with lock: $$$BODY"',
            "x()\nload()\nif x:\n    save()\nelse:\n    with lock:\n        save()",
        ),
    ],
)
def test_open_ends_and_other_shapes_of_wrapper(project, keys, after):
    assert project.edit(function("x()\nload()\nsave()"), f"- wrap: {{in: f, {keys}}}") == function(after)


def test_several_runs_are_counted(project):
    source = function("load()\nsave()\nload()\nsave()")
    assert "set `count: 2`" in project.drift(source, RUN)
    assert project.edit(source, RUN.replace("in: f", "in: f, count: 2")).count("with lock") == 2


def test_steps_beneath_and_on_top_of_it_are_recognised(project):
    steps = f"- insert: {{in: f, at: start, code: print(1)}}\n{WHOLE}\n- insert: {{in: f, at: start, code: print(2)}}"
    assert project.edit(function("x()"), steps) == function("print(2)\nwith lock:\n    print(1)\n    x()")


@pytest.mark.parametrize(
    ("body", "wrapper", "said"),
    [
        ("save()\nload()", LOCKED, "not one above the other"),
        ("load()\nif x:\n    save()", LOCKED, "not one above the other"),
        ("load()\nsave(1)\nsave(2)", LOCKED, "2 that could be the last"),
        ("load()\nsafe()", LOCKED, "the nearest is"),
        ("with lock:\n    x()\n    load()\n    save()", LOCKED, "around more of them"),
        ("for y in x:\n    load()\n    if y: continue\n    save()", '"for _ in (1, 2): $$$BODY"', "the wrapper's loop"),
        ("load()\nyield save()", '"def inner(): $$$BODY\\ninner()"', "only the wrapper's function"),
        ("x = load()\nsave()\nreturn x", '"def inner(): $$$BODY\\ninner()"', "set only inside"),
        ("load()\nreturn save()", '"$$$BODY\\nprint(1)"', "from running"),
        ("load()\nif x: return\nsave()\nx()", '"def inner(): $$$BODY\\ninner()"', "only the wrapper's function"),
    ],
)
def test_what_is_drift(project, body, wrapper, said):
    assert said in project.drift(function(body), RUN.replace(LOCKED, wrapper))


def test_a_line_that_has_come_above_our_wrapper_does_not_get_a_second_one(project):
    project.source(function("x()"))
    project.spec(patch(WHOLE))
    project.apply()
    project.source(function("load()\nwith lock:\n    x()"))
    assert states(project.apply()) == ["drifted"]


def test_upstreams_own_wrapper_inside_the_run_is_drift(project):
    result = project.outcome(function("load()\nwith lock:\n    x()"), WHOLE)
    assert result.state == "drifted" and result.code in ("duplicate", "deadlock")


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("in: f, with: print(1)", "must have `\\$\\$\\$BODY`"),
        ("in: f, with: print($$$BODY)", "as a statement"),
        ("in: f, with: $$$BODY", "adds nothing"),
        ('in: f, with: "with $X: $$$BODY"', "nothing captures"),
        (f"with: {LOCKED}", "needs `in`"),
    ],
)
def test_bad_steps(project, keys, said):
    project.spec(patch(f"- wrap: {{{keys}}}"))
    with pytest.raises(imagepatch.UsageError, match=said):
        project.load()
