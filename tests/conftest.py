"""Settings and fixtures for every test."""

import os
import sys

from hypothesis import HealthCheck, settings

pytest_plugins = [
    "pytester",
    "support.markers",
    "support.project",
    "support.containers",
    "support.native",
    "support.nodes",
    "support.registries",
    "support.roots",
    "support.upgrades",
    "support.backports",
    "support.wheels",
]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("EXAMPLES", 40)),
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("exploring", settings.get_profile("seeded"), derandomize=False)
settings.load_profile("seeded")
os.environ["IMAGEPATCH_DEBUG"] = "1"  # a crash must show as one
for name in ("GITHUB_WORKSPACE", "GITHUB_REPOSITORY", "GITHUB_WORKFLOW_REF"):  # they would move the reports' root
    os.environ.pop(name, None)
os.environ["PATH"] = f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"

# Bytecode goes to __pycache__, whatever the caller has set. Without it, each command that a test starts would compile
# imagepatch anew. A cache prefix would hide it from the tests of stale bytecode.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ.pop("PYTHONPYCACHEPREFIX", None)
sys.dont_write_bytecode = False
sys.pycache_prefix = None
