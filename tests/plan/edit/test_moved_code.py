"""A patch is skipped for code that is absent, and never for code that has only moved."""

import pytest
from support.project import patch, states

CODE = "def wait(timeout): pass\ndef start():\n    wait(timeout=30)\n"
STEP = "- set_argument: {call: wait, name: timeout, from: 30, to: 600}"


def verdict(project, files, **options):
    project.write(files)
    project.spec(patch(STEP, **options))
    (result,) = project.apply().patches
    return result.code or result.state


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("only_if: {find: wait($$$_), in: start}", "applied"),
        ("only_if: {find: other($$$_), in: start}", "skipped"),
        ("only_if: {find: wait($$$_), in: begin}", "unknown-scope"),
        ("only_if: {find: other($$$_), module: pkg.gone}", "skipped"),
        ("obsolete_if: {find: wait($$$_), in: begin}", "unknown-scope"),
    ],
)
def test_a_scope_that_does_not_exist_is_unknown(project, condition, expected):
    assert verdict(project, {"pkg/mod.py": CODE}, extra=condition) == expected


@pytest.mark.parametrize("extra", ["if_present: true", "only_if: {find: wait(timeout=30)}"])
def test_code_in_another_module(project, extra):
    if extra.startswith("only_if"):
        project.source("from pkg.net import start\n")
    assert verdict(project, {"pkg/net.py": CODE}, extra=extra) == "moved"
    assert verdict(project, {"pkg/net.py": "def start(): pass\n"}, extra=extra) == "skipped"


def test_an_optional_package_under_another_root(project):
    options = {"target": "module: engine.mod", "extra": "optional: true"}
    assert verdict(project, {}, **options) == "skipped"
    assert verdict(project, {"src/engine/__init__.py": "", "src/engine/mod.py": CODE}, **options) == "moved"


def test_a_goal_within_a_package_that_does_not_exist_fails(project):
    project.source(CODE)
    project.spec(patch(STEP), rest="expect:\n- not_imported: {module: heavy, by: pkg.mod, within: pgk}\n")
    result = project.apply()
    assert not result.ok and "applied" not in states(result) and "pgk" in result.goals[0].message
