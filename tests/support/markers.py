"""The markers `docker`, `root` and `downloads`: a marked test may skip, and an unmarked one can't use them."""

import functools
import os
import shutil
import subprocess

import pytest

# A test gets these markers by using the fixture, directly or through another one.
IMPLIED_BY_FIXTURE = {
    "base": ["docker", "downloads"],
    "bundle": ["downloads"],
    "host_stack": ["downloads"],
    "namespace": ["root"],
}
_running_markers = set()


def require_marker(name, user):
    """Fail the running test unless it has the marker. `user` says what needs it."""
    if name not in _running_markers:
        pytest.fail(f"{user} needs the marker `{name}`; put @pytest.mark.{name} on the test")


def need_programs(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"needs {program}")


@functools.cache
def _docker_answers():
    if not shutil.which("docker"):
        return False
    return subprocess.run(["docker", "version"], capture_output=True).returncode == 0


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    for item in items:
        for fixture in item.fixturenames:
            for marker in IMPLIED_BY_FIXTURE.get(fixture, ()):
                item.add_marker(marker)


@pytest.hookimpl(tryfirst=True)  # before any fixture
def pytest_runtest_setup(item):
    """`downloads` skips nothing here: what is cached needs no network, so `fetch` decides."""
    _running_markers.clear()
    _running_markers.update(marker.name for marker in item.iter_markers())
    if "root" in _running_markers and os.geteuid() != 0:
        pytest.skip("needs root")
    if "docker" in _running_markers and not _docker_answers():
        pytest.skip("needs a Docker engine")


@pytest.fixture(autouse=True)
def _withhold_what_is_not_marked(monkeypatch, tmp_path_factory):
    """Keeps the commands that a test starts, imagepatch among them, from Docker and the package index."""
    if "docker" not in _running_markers:
        monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path_factory.getbasetemp()}/no-docker-marker")
    if "downloads" not in _running_markers:
        monkeypatch.setenv("PIP_NO_INDEX", "1")
        monkeypatch.setenv("UV_OFFLINE", "1")
        # An earlier download in a cache would hide the need.
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "no-downloads-marker"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_if_skipped_in_ci((yield))


def _fail_if_skipped_in_ci(report):
    if report.skipped and os.environ.get("CI") and not hasattr(report, "wasxfail"):
        _file, _line, reason = report.longrepr
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped in CI. {reason}"
    return report
