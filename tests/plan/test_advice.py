"""The fixes that a drift report offers."""

import pytest
from support.project import patch

TIMEOUT = "- set_argument: {call: wait, name: timeout, from: 30, to: 600}"


@pytest.mark.parametrize(
    ("files", "steps", "fix"),
    [
        ({"mod": "wait_tcp(timeout=30)"}, TIMEOUT, "add wait_tcp to `call`"),
        ({"mod": "wait(timeout=45)"}, TIMEOUT, "set `from: 45`"),
        ({"mod": "wait(timeout=30)\nwait(timeout=30)"}, TIMEOUT, "set `count: 2`"),
        ({"a": "wait(timeout=limit)", "sub/new": "wait(timeout=30)"}, TIMEOUT, "add pkg.sub.new to `module`"),
        (
            {"mod": "from .c import T as L\nwait_tcp(timeout=L)", "c": "T = 30"},
            TIMEOUT,
            "add wait_tcp to `call`, and make the step `set_value: {module: pkg.c, name: T, to: 600}`",
        ),
        (
            {"mod": "class A:\n def shut_down(s): pass"},
            "- insert: {in: A.shutdown, at: start, code: print()}",
            "add A.shut_down to `in`",
        ),
        (
            {"mod": "w.abort_all(1)"},
            "- replace: {find: w.abort($X), with: w.abort($X + 1)}",
            "write abort_all for abort in the step",
        ),
        ({"mod": "wait_tcp(**options)"}, TIMEOUT, None),
        ({"mod": "def f(limit): wait(timeout=limit)"}, TIMEOUT, None),
    ],
)
def test_a_fix_is_offered_only_if_it_was_tried(project, files, steps, fix):
    project.write({f"pkg/{name}.py": code for name, code in files.items()})
    project.spec(patch(steps))
    (result,) = project.apply().patches
    assert (result.state, result.hint if result.hint_tried else None) == ("drifted", fix)


def test_a_fix_for_a_long_patch_is_tried_on_all_of_it(project):
    project.write({f"pkg/m{number}.py": f"wait(timeout=30)\nN{number} = 1" for number in range(15)})
    steps = [f"- set_value: {{module: pkg.m{number}, name: N{number}, to: 2}}" for number in range(15)]
    project.spec(patch("\n".join([TIMEOUT.replace("{", "{module: pkg.m3, "), *steps]), target=""))
    project.write({"pkg/m3.py": "wait_tcp(timeout=30)\nN3 = 1"})
    assert project.apply().patches[0].hint_tried
    project.write({"pkg/m9.py": "pass"})
    assert not project.apply().patches[0].hint_tried


@pytest.mark.parametrize(("importers", "fix"), [("a", "add pkg.a to `module`"), ("ab", None)])
def test_a_common_import_elsewhere_is_no_move(project, importers, fix):
    project.write(
        {"pkg/mod.py": "X = 1", **{f"pkg/{name}.py": "import heavy\ndef f(): heavy.go()" for name in importers}}
    )
    project.spec(patch("- lazy_import: {module: heavy}"))
    (result,) = project.apply().patches
    assert (result.state, result.hint if result.hint_tried else None) == ("drifted", fix)
