"""only_if and obsolete_if."""

import pytest
from support.project import patch, states

import imagepatch

LIMIT = "- set_value: {name: LIMIT, to: 60}"
SOURCE = "LIMIT = 30\nclass A:\n    @staticmethod\n    def wait(x) -> int:\n        return retry(x)\n"


@pytest.mark.parametrize(
    ("condition", "is_there"),
    [
        ("find: retry($$$_)", True),
        ("find: retry($$$_), in: A.wait", True),
        ("find: 'def wait($$$_): $$$_'", True),
        ("find: from os import sep, module: pkg.other", True),
        ("find: Pool($$$_)", False),
        ("find: Pool, module: [pkg.gone, pkg.other]", True),
        ("find: Pool, module: pkg.**", True),
        ("find: Commented, module: pkg.other", False),
        ("find: Pool, module: elsewhere.mod", False),
        ("find: 'numpy <', file: pkg/pins.txt", True),
        ("find: 'scipy <', file: pkg/pins.txt", False),
    ],
)
def test_each_looks_at_the_code(project, condition, is_there):
    project.write({"pkg/other.py": "Pool  # Commented\nfrom os import name, sep\n", "pkg/pins.txt": "numpy < 2\n"})
    for key, if_there, if_not in (("only_if", "applied", "skipped"), ("obsolete_if", "obsolete", "applied")):
        project.source(SOURCE)
        project.spec(patch(LIMIT, extra=f"{key}: {{{condition}}}"))
        result = project.apply()
        assert result.ok and states(result) == [if_there if is_there else if_not]
        assert ("60" in project.module.read_text()) == (states(result) == ["applied"])
        project.revert()


def test_the_report_gives_the_reason(project):
    result = project.outcome(SOURCE, LIMIT, extra="only_if: {find: Pool($$$_)}")
    assert result.message == "only if pkg.mod has `Pool($$$_)`, which it hasn't"
    result = project.outcome(SOURCE, LIMIT, extra="obsolete_if: {find: retry($_), in: A}")
    assert result.message == "pkg.mod:5 has `retry($_)` in A, which `obsolete_if` names"


@pytest.mark.parametrize(
    ("condition", "steps"),
    [
        ("only_if: {find: LIMIT = 30}", LIMIT),
        ("obsolete_if: {find: LIMIT = 60}", LIMIT),
        ("only_if: {find: retry($_)}", "- replace: {find: retry($X), with: abs($X)}"),
        ("obsolete_if: {find: abs($_)}", "- replace: {find: retry($X), with: abs($X)}"),
    ],
)
def test_a_patch_does_not_switch_itself_off(project, condition, steps):
    project.source(SOURCE)
    project.spec(patch(steps, extra=condition))
    assert project.settles()["pkg/mod.py"].decode() != SOURCE


def test_a_patch_sees_the_earlier_ones_and_not_the_later(project):
    project.source(SOURCE)
    needs = "only_if: {find: POOL = 1}"
    project.spec(
        patch(LIMIT, id="early", extra=needs),
        patch("- insert: {at: end, code: POOL = 1}", id="pool"),
        patch("- add_import: {code: import os}", id="late", extra=needs),
    )
    assert states(project.apply()) == ["skipped", "applied", "applied"]
    assert states(project.apply()) == ["skipped", "present", "present"]


def test_a_patch_that_is_in_already_is_not_left_there_in_silence(project):
    project.source(SOURCE)
    project.spec(patch(LIMIT))
    project.apply()
    project.spec(patch(LIMIT, extra="obsolete_if: {find: retry($_)}"))
    (result,) = project.apply().patches
    assert result.state == "obsolete" and "imagepatch revert case" in result.warnings[0]


def test_a_missing_package_or_a_broken_file_is_no_reason_to_skip(project):
    extra = "only_if: {find: LIMIT}"
    assert "no package" in project.outcome(SOURCE, LIMIT, target="module: typo.mod", extra=extra).message
    assert project.outcome("LIMIT = (\n", LIMIT, extra=extra).state == "drifted"


def test_a_goal_is_still_checked_for_an_obsolete_patch(project):
    project.source("import heavy\n" + SOURCE)
    project.spec(patch(LIMIT, extra="obsolete_if: {find: retry($_)}"), rest="expect: [not_imported: {module: heavy}]\n")
    assert not project.apply().ok


@pytest.mark.parametrize(
    ("extra", "said"),
    [
        ("only_if: Pool()", "must be a mapping"),
        ("only_if: {in: f}", "needs `find`"),
        ("only_if: {find: 'def f('}", "not valid Python"),
        ("only_if: {find: $X}", "matches any code"),
        ("obsolete_if: {find: X, modul: a}", "no key `modul`"),
        ("obsolete_if: {find: X, module: a, file: b}", "not both"),
    ],
)
def test_bad_conditions(project, extra, said):
    project.spec(patch(LIMIT, extra=extra))
    with pytest.raises(imagepatch.UsageError, match=f"imagepatch.yaml:6: .*{said}"):
        project.load()
