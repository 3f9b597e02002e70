"""The markers select, skip and guard as they should, in a test run of their own."""

import pytest
from support.containers import exists, output_of
from support.downloads import conda, fetch, wheel
from support.project import REPOSITORY, cli, run

PLAIN = "not docker and not root and not downloads"


@pytest.fixture
def suite(pytester, monkeypatch):
    """Runs test code with this repository's settings and plugins."""
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY / "tests"))
    monkeypatch.delenv("CI", raising=False)
    pytester.makepyprojecttoml((REPOSITORY / "pyproject.toml").read_text())
    pytester.makeconftest((REPOSITORY / "tests/conftest.py").read_text())

    def run_tests(code, *flags):
        return pytester.runpytest_subprocess(pytester.makepyfile(f"import os, pytest\n{code}"), *flags)

    return run_tests


def test_fixtures_imply_their_markers(suite):
    code = "def test_plain(project): pass\ndef test_image(images): pass\ndef test_bundle(bundle): pass"
    for selection, wanted in [(PLAIN, ["plain"]), ("docker", ["image"]), ("downloads", ["image", "bundle"])]:
        lines = suite(code, "-m", selection, "--collect-only", "-q").outlines
        assert [line.partition("::test_")[2] for line in lines if "::" in line] == wanted


@pytest.mark.parametrize(
    ("call", "marker"),
    [
        (lambda: fetch("true"), "downloads"),
        (lambda: wheel("verl==0.7.1"), "downloads"),
        (lambda: conda("actionlint"), "downloads"),
        (lambda: exists("none"), "docker"),
        (lambda: output_of("none"), "docker"),
        (lambda: run("unshare", "--version"), "root"),
    ],
)
def test_a_helper_fails_an_unmarked_test(call, marker):
    with pytest.raises(pytest.fail.Exception, match=f"put @pytest.mark.{marker} on the test"):
        call()


def test_imagepatch_cannot_download_in_an_unmarked_test():
    assert "no wheel of verl" in cli("check", "verl", "--pypi", "verl==0.7.1", code=2).stderr


@pytest.mark.parametrize(("marker", "reason"), [("docker", "needs a Docker engine"), ("root", "needs root")])
def test_a_marker_skips_with_a_reason_and_fails_in_ci(suite, monkeypatch, marker, reason):
    # This test has no `docker` marker, so the run that it starts finds no engine.
    code = f"os.geteuid = lambda: 1000\n@pytest.mark.{marker}\ndef test_it(): pass"
    result = suite(code)
    result.assert_outcomes(skipped=1)
    assert reason in result.stdout.str()
    monkeypatch.setenv("CI", "true")
    result = suite(code)
    result.assert_outcomes(errors=1)
    assert f"Nothing may be skipped in CI. Skipped: {reason}" in result.stdout.str()


def test_a_skipped_module_fails_in_ci(suite, monkeypatch):
    monkeypatch.setenv("CI", "true")
    suite("pytest.importorskip('not_installed')").assert_outcomes(errors=1)


def test_a_misspelt_marker_is_an_error(suite):
    suite("@pytest.mark.download\ndef test_it(): pass").assert_outcomes(errors=1)


def test_commands_keep_their_bytecode_whatever_the_caller_has_set(suite, monkeypatch, tmp_path):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path))
    code = "def test_it(project): project.python('import pkg'); assert (project.tree / 'pkg/__pycache__').is_dir()"
    suite(code).assert_outcomes(passed=1)
