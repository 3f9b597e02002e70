"""An edit is checked against the other modules of its package."""

import pytest
from support.project import contents, patch, states

SOURCE = "LIMIT = 1\nOTHER = 2\n"
DELETE = "- delete: {find: LIMIT = 1}"
REMOVE_FILE = "--- a/pkg/mod.py\n+++ /dev/null\n@@ -1,2 +0,0 @@\n-LIMIT = 1\n-OTHER = 2\n"


@pytest.mark.parametrize(
    "files",
    [
        {"user.py": "from pkg.mod import LIMIT"},
        {"user.py": "from .mod import (  # (both)\n    OTHER,\n    LIMIT as L,\n)"},
        {"sub/user.py": "def f():\n    from ..mod import OTHER, \\\n        LIMIT"},
        {"user.py": "import pkg.mod\npkg.mod.LIMIT"},
        {"user.py": "import pkg.mod as m\ndef f(): return m.LIMIT"},
        {"user.py": "from . import mod\nm = mod\ngetattr(m, 'LIMIT')"},
        {"user.py": "from pkg.mod import *\ndef f(): return LIMIT"},
        {"user.py": "from . import mod\nmod.LIMIT += 1"},
        {"user.py": "import importlib\nimportlib.import_module('pkg.mod').LIMIT"},
        {"__init__.py": "from .mod import *", "user.py": "from . import LIMIT"},
        {"__init__.py": "from .mod import *\n__all__ = ['LIMIT']"},
        {"__init__.py": "from . import mod as conf", "user.py": "from pkg import conf\nconf.LIMIT"},
        {"a.py": "from .mod import *", "b.py": "from .a import *", "user.py": "from pkg import b\nb.LIMIT"},
        {"user.py": "try:\n    from pkg.mod import LIMIT\nexcept ModuleNotFoundError:\n    pass"},
        {"user.py": "try:\n    from pkg.mod import LIMIT\nexcept ImportError:\n    raise RuntimeError"},
        {"user.py": "try:\n    def f():\n        from pkg.mod import LIMIT\nexcept ImportError:\n    pass"},
    ],
)
@pytest.mark.parametrize("binding", ["LIMIT = 1", "from os import sep as LIMIT"])
def test_a_name_that_is_needed_must_stay(project, files, binding):
    project.write({f"pkg/{name}": code for name, code in files.items()})
    result = project.objection(f"{binding}\nOTHER = 2\n", f"- delete: {{find: {binding}}}")
    assert result.code in ("missing-import", "missing-attribute", "undefined-name") and "LIMIT" in result.found


@pytest.mark.parametrize(
    "user",
    [
        "from pkg.mod import OTHER\nLIMIT = 3",
        "from pkg.mod import *\ndef f(LIMIT): return LIMIT",
        "from pkg import mod\ndef f(mod): return mod.LIMIT",
        "from pkg import mod\nmod.LIMIT = 3",
        "from pkg import mod\ngetattr(mod, 'LIMIT', 0)",
        "from pkg import mod\nif hasattr(mod, 'LIMIT'): mod.LIMIT",
        "from __future__ import annotations\nfrom pkg import mod\ndef f(x: mod.LIMIT): pass",
        "try:\n    from pkg.mod import LIMIT\nexcept ImportError:\n    LIMIT = 0",
        "import contextlib\nwith contextlib.suppress(ImportError):\n    from pkg.mod import LIMIT",
        "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from pkg.mod import LIMIT",
        "from pkg.gone import LIMIT\nfrom pkg.mod import NEVER",
        "'from pkg.mod import LIMIT'",
        "from pkg.mod import LIMIT(",
    ],
)
def test_a_name_that_nothing_needs_may_go(project, user):
    project.write({"pkg/user.py": user})
    assert "LIMIT" not in project.edit(SOURCE, DELETE)


@pytest.mark.parametrize(
    ("source", "step"),
    [
        (SOURCE, "- replace: {find: LIMIT = 1, with: MAXIMUM = 1}"),
        (SOURCE, "- text: {find: LIMIT, with: MAXIMUM}"),
        (SOURCE, "- insert: {at: end, code: del LIMIT}"),
        (SOURCE, "- insert: {at: end, code: \"__all__ = ['OTHER']\"}"),
        (SOURCE, "- add_file: {file: pkg/mod.py, content: OTHER = 2, overwrite: true}"),
        (SOURCE, "- add_file: {file: pkg/mod/__init__.py, content: OTHER = 2}"),
        (SOURCE, "- replace: {find: LIMIT = 1, with: \"if __name__ == '__main__': LIMIT = 1\"}"),
        ("from pkg.conf import *\n", "- delete: {find: from pkg.conf import *}"),
    ],
)
def test_every_way_to_lose_a_name(project, source, step):
    project.write({"pkg/conf.py": SOURCE, "pkg/user.py": "from pkg.mod import *\nprint(LIMIT)"})
    result = project.outcome(source, step)
    assert (result.state, result.files, result.line) == ("drifted", (str(project.tree / "pkg/user.py"),), 2)


@pytest.mark.parametrize(
    "user",
    [
        "import pkg.mod",
        "from . import mod",
        "from .mod import *",
        "import importlib\nimportlib.import_module('pkg.mod')",
    ],
)
@pytest.mark.parametrize("name", ["__init__", "user"])
def test_a_module_that_is_needed_must_stay(project, name, user):
    project.write({"pkg/mod.py": SOURCE, f"pkg/{name}.py": user})
    (project.folder / "fix.patch").write_text(REMOVE_FILE)
    project.spec(patch("- diff: {path: fix.patch}", target=""))
    (result,) = project.apply().patches
    assert (result.code, result.files) == ("missing-import", (str(project.tree / f"pkg/{name}.py"),))


@pytest.mark.parametrize("body", ["return {'LIMIT': 1}[name]", "return globals()['look_up'](name)"])
def test_a_module_getattr_may_supply_any_name(project, body):
    project.write({"pkg/user.py": "from pkg.mod import LIMIT"})
    assert "LIMIT = 1" not in project.edit(f"{SOURCE}def __getattr__(name): {body}\n", DELETE)


@pytest.mark.parametrize(
    ("code", "missing"),
    [
        ("import pkg.gone", "pkg.gone"),
        ("import pkg.conf.sub", "pkg.conf.sub"),
        ("from pkg.gone import A", "pkg.gone"),
        ("from .gone import *", "pkg.gone"),
        ("from . import gone", "pkg.gone"),
        ("from pkg.bare import gone", "pkg.bare.gone"),
        ("def f(): from .conf import B", "pkg.conf.B"),
        ("conf.B", "pkg.conf.B"),
    ],
)
def test_new_code_needs_only_what_is_there(project, code, missing):
    project.write({"pkg/conf.py": "A = 1", "pkg/bare/a.py": ""})
    assert f"{missing.rpartition('.')[2]}`" in project.drift(
        "from pkg import conf\n", f"- insert: {{at: end, code: '{code}'}}"
    )


@pytest.mark.parametrize(
    "code",
    [
        "import absent.anything",
        "from pkg.bare import a",
        "from pkg._C import anything",
        "from pkg.lazy import anything",
        "from pkg.starred import sqrt",
        "from pkg.made import anything",
        "from pkg import __file__ as here",
        "from pkg._version import version",
        "def g(): import pkg.old_fault",
    ],
)
def test_new_imports_that_may_work(project, code):
    files = {
        "bare/a.py": "from pkg._version import version",
        "_C.cpython-39-darwin.so": "",
        "lazy.py": "def __getattr__(name): return 1",
        "starred.py": "from math import *",
        "made.py": "globals().update(anything=1)",
    }
    project.write({f"pkg/{name}": content for name, content in files.items()})
    assert code in project.edit("def f(): import pkg.old_fault\n", f"- insert: {{at: end, code: '{code}'}}")


def test_a_star_import_supplies_only_what_it_has(project):
    project.write({"pkg/conf.py": "A = 1"})
    assert "`B` is not defined" in project.drift("from .conf import *\n", "- insert: {at: end, code: print(B)}")
    project.edit("from .conf import *\n", "- insert: {at: end, code: 'print(A, [B for B in (1,)], __file__)'}")


def test_a_new_import_must_not_close_a_circle(project):
    project.write({"pkg/user.py": "EARLY = 1\nfrom pkg.mod import LIMIT\nLATE = 2"})
    assert "is circular" in project.drift(SOURCE, "- add_import: {code: from pkg.user import LATE}")
    project.edit(SOURCE, "- insert: {at: end, code: from pkg.user import EARLY}")


def test_the_end_result_counts_and_the_cause_is_blamed(project):
    project.write({"pkg/mod.py": SOURCE, "pkg/user.py": "from pkg.mod import LIMIT\n"})
    first, last = patch(DELETE, id="first"), patch("- set_value: {name: OTHER, to: 3}", id="last")
    project.spec(first, last)
    assert states(project.apply()) == ["drifted", "pending"]
    mend = patch("- text: {find: LIMIT, with: NEW}", id="mend", target="module: pkg.user")
    project.spec(first, mend, last, patch("- insert: {at: end, code: NEW = 4}", id="new"))
    project.settles()


def test_revert_keeps_what_another_file_needs(project):
    project.write({"pkg/mod.py": SOURCE, "pkg/user.py": "", "other/__init__.py": ""})
    for user in ("pkg.user", "other"):
        use = patch("- add_import: {code: from pkg.mod import NEW}", id="use", target=f"module: {user}")
        project.spec(patch("- insert: {at: end, code: NEW = 4}", id="new"), use)
        assert project.apply().ok
        patched = contents(project.tree)
        (refusal,) = project.revert("new").patches
        assert (refusal.state, refusal.hint) == ("drifted", "revert use too")
        assert contents(project.tree) == patched
        assert project.revert("use", "new").ok


def test_revert_may_bring_back_upstreams_own_fault(project):
    project.source("from pkg.gone import A\nB = 1\n")
    mend = patch("- replace: {find: from pkg.gone import A, with: A = 1}", id="mend")
    project.spec(mend, patch("- add_file: {file: pkg/new.py, content: X = 1}", target=""))
    assert project.apply().ok
    assert project.revert("mend").ok


def test_revert_does_not_bring_back_an_import_of_what_is_gone(project):
    project.write({"pkg/mod.py": SOURCE, "pkg/user.py": "from pkg.mod import LIMIT\n"})
    drop = patch("- delete: {find: from pkg.mod import LIMIT}", id="drop", target="module: pkg.user")
    project.spec(drop, patch(DELETE))
    assert project.apply().ok
    assert states(project.revert("drop")) == ["drifted"]
