"""Settings and fixtures for every test."""

import os
import sys

import pytest
from hypothesis import HealthCheck, settings
from support.project import Project

pytest_plugins = ["support.containers", "support.native"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("EXAMPLES", 40)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
os.environ["IMAGEPATCH_DEBUG"] = "1"  # a crash must show as one
os.environ["PATH"] = f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped in CI. {report.longrepr[-1]}"
    return report
