"""The not_imported goal."""

import pytest
from support.project import patch, states

from imagepatch.code.import_time import effort


def goal(project, files, fields="by: pkg.actor"):
    project.write({"pkg/mod.py": "X = 1\n", **files})
    project.spec(
        patch("- insert: {at: end, code: Y = 2}"), rest=f"expect:\n- not_imported: {{module: heavy.engine, {fields}}}"
    )
    return project.apply().goals[0]


@pytest.mark.parametrize(
    "code",
    [
        "import heavy.engine.core",
        "from heavy import engine",
        "try:\n    import heavy.engine\nexcept ImportError:\n    pass",
        "if os.name:\n    import heavy.engine",
        "class A:\n    import heavy.engine",
        "if TYPE_CHECKING:\n    pass\nelse:\n    import heavy.engine",
        "def probe():\n    import heavy.engine\nOK = probe()",
        "importlib.import_module('heavy.engine')",
        "import heavy.engine\ndef broken(:",
    ],
)
def test_imports_that_run(project, code):
    assert not goal(project, {"pkg/actor.py": code}).ok


@pytest.mark.parametrize(
    "code",
    [
        "import heavy, heavy.engines",
        "def f():\n    import heavy.engine",
        "if typing.TYPE_CHECKING:\n    import heavy.engine",
        "if __name__ == '__main__':\n    import heavy.engine",
    ],
)
def test_imports_that_do_not(project, code):
    assert goal(project, {"pkg/actor.py": code}).ok


def test_the_chain_runs_through_parents_cycles_and_other_packages(project):
    files = {
        "pkg/actor.py": "from . import actor\nfrom .sub.leaf import X\n",
        "pkg/sub/leaf.py": "X = 1\n",
        "pkg/sub/__init__.py": "\nimport other\n",
        "other.py": "import heavy.engine\n",
    }
    result = goal(project, files)
    assert result.message.endswith("pkg.actor -> pkg.sub -> other -> heavy.engine")
    assert result.chain[1].endswith("pkg/sub/__init__.py:2 imports other")
    assert project.module.read_text() == "X = 1\n"
    assert goal(project, files, "by: pkg.actor, within: pkg").ok


@pytest.mark.parametrize("fields", ["", "within: pkg"])
def test_without_by_every_module_of_the_patched_package_counts(project, fields):
    assert goal(project, {"unpatched.py": "import heavy.engine"}, fields).ok
    assert "pkg.deep.corner" in goal(project, {"pkg/deep/corner.py": "import heavy.engine"}, fields).message


def test_a_start_that_is_missing_is_not_a_pass(project):
    assert "can't tell" in goal(project, {}).message


def test_after_an_overlay_it_only_warns(project):
    goal(project, {"pkg/actor.py": "import heavy.engine"})
    result = project.apply(after_overlay=True)
    assert (result.ok, states(result), result.goals[0].severity) == (True, ["applied"], "warning")


@pytest.mark.parametrize("fields", ["by: pkg.actor", "within: pkg"])
@pytest.mark.parametrize(
    ("code", "ok"),
    [
        ("from .lazy import probe\nOK = probe()", False),
        ("from pkg import lazy\nX = lazy.Client()", False),
        ("import pkg.lazy\n@pkg.lazy.probe\ndef f(): pass", False),
        ("from .lazy import probe, other\nother()\ndef later(): probe()", True),
    ],
)
def test_a_call_into_another_module_of_the_package(project, fields, code, ok):
    lazy = (
        "def probe(f=None):\n    import heavy.engine\nclass Client:\n    def __init__(self): probe()\ndef "
        "other(p2p=False):\n    if p2p: probe()\n    if not p2p: return\n    import heavy.engine\n"
    )
    assert goal(project, {"pkg/actor.py": code, "pkg/lazy.py": lazy}, fields).ok == ok


LOADER = "def load():\n    import heavy.engine\n"


@pytest.mark.parametrize("fields", ["by: pkg.actor", "by: pkg.**", "by: pkg.actor, accept: [may-import]"])
def test_a_limit_on_effort_is_no_pass(project, monkeypatch, fields):
    monkeypatch.setattr(effort, "_BUDGET", 0)
    result = goal(project, {"pkg/loader.py": LOADER, "pkg/actor.py": "from .loader import load\nload()"}, fields)
    assert (result.ok, result.code) == (False, "unchecked")


def test_plain_imports_are_followed_beyond_the_limit(project, monkeypatch):
    monkeypatch.setattr(effort, "_BUDGET", 0)
    files = {"pkg/actor.py": "from . import inner", "pkg/inner.py": "if A:\n    import heavy.engine"}
    assert goal(project, files, "by: pkg.actor, accept: [unchecked]").code == "goal-unmet"


def test_no_effort_is_needed_for_a_module_that_nothing_names(project, monkeypatch):
    monkeypatch.setattr(effort, "_BUDGET", 0)
    assert goal(project, {"pkg/actor.py": "def work(): pass\nwork()"}).ok


def test_a_whole_package_still_answers_for_the_libraries_that_it_imports(project):
    files = {"pkg/actor.py": "import library", "library/__init__.py": f"{LOADER}load()"}
    assert goal(project, files, "by: pkg.**").code == "goal-unmet"
