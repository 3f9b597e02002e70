"""The lazy_import step, checked against the rest of its package."""

import cProfile
import pstats
import random

import pytest
from support.packages import random_package
from support.project import patch, states

from imagepatch.code.import_time import effort

LAZY = "- lazy_import: {module: heavy.engine}"
TOP = "from heavy.engine import Engine\n"
MAKE = TOP + "def make(*_):\n    return Engine()\n"
CONFIG = TOP + "import dataclasses\n@dataclasses.dataclass\nclass Config:\n    engine: Engine = None\n"
# Says whether importing loads heavy, and how many engines the import and a later call make.
OBSERVE = """
    import importlib, sys
    sys.dont_write_bytecode = True
    for name in {names}:
        main = importlib.import_module(name + ".main")
        loaded = "heavy.engine" in sys.modules
        main.run()
        print(name, loaded, len(importlib.import_module("heavy.engine").MADE))
        del sys.modules["heavy.engine"], sys.modules["heavy"]
"""


@pytest.fixture(autouse=True)
def heavy(project):
    engine = "MADE = []\nclass Engine:\n    def __init__(self): MADE.append(self)\n"
    project.write({"heavy/__init__.py": "", "heavy/engine.py": engine})


@pytest.mark.parametrize("path", ["pkg/other.py", "pkg/__init__.py"])
@pytest.mark.parametrize(
    "code",
    [
        "from .mod import make\nmake()",
        "from pkg.mod import *\nsorted('a', key=make)",
        "from . import mod\nmod.make()",
        "from pkg.mod import(make as build)  # import it\nbuild()",
        "import os, pkg.mod as m\nm.make()",
        "import importlib\nimportlib.import_module('.mod', 'pkg').make()",
        "from .mod import make\nTEXT = f'an engine: {make()}'",
    ],
)
def test_a_call_by_another_modules_import_is_drift(project, path, code):
    project.write({path: code})
    assert "line 2 of pkg" in project.drift(MAKE, LAZY)


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("pkg/__main__.py", "from .mod import make\nmake()"),
        ("pkg/other.py", "import library\nfrom .mod import make\nlibrary.work(make)"),
        ("pkg/other.py", "from .mod import make\ndef broken(:"),
    ],
)
def test_a_call_that_may_run_is_a_warning(project, path, code):
    project.write({path: code, "pkg/mod.py": MAKE})
    project.spec(patch(LAZY))
    (result,) = project.apply().patches
    assert result.state == "applied"
    assert path.removesuffix(".py").replace("/", ".") in result.warnings[0]


@pytest.mark.parametrize(
    "code",
    [
        "from .middle import handle\nhandle.make()",
        "from .starred import *\nhandle.make()",
        "import pkg.middle\npkg.middle.handle.make()",
        "from .middle import run, handle\nrun(handle)",
        "from .holder import backend\nbackend().make()",
        "from .middle import *\nimportlib.import_module('.mod', 'pkg').make()",
        "from .middle import Registered\nclass Mine(Registered): pass",
        "from .middle import load\nload('pkg.mod:make')()",
        "import importlib\nfor m, f in [('mod', 'make')]: getattr(importlib.import_module('pkg.' + m), f)()",
        "if True: from pkg.mod \\\n import make; make()",
        "from .middle import at_once, handle\nclass A:\n    @at_once\n    def start(): handle.make()",
    ],
)
def test_a_call_by_a_roundabout_way_is_drift(project, code):
    middle = """
        import importlib
        from . import mod as handle
        def run(module): module.make()
        def at_once(function): function()
        def load(name): return getattr(importlib.import_module('pkg.mod'), 'make')
        class Registered:
            def __init_subclass__(cls): handle.make()
    """
    project.write({"pkg/holder.py": "def backend():\n    from . import mod\n    return mod"})
    project.write({"pkg/middle.py": middle, "pkg/starred.py": "from .middle import *", "pkg/other.py": code})
    assert "of pkg.other runs make" in project.drift(MAKE, LAZY)


def test_namesakes_cost_no_effort(project, monkeypatch):
    monkeypatch.setattr(effort, "_BUDGET", 20_000)
    namesakes = "from other import mod\ndef make(): pass\nmake(), mod.work('make')\n" + "X = 1\n" * 200
    project.write({f"pkg/a{number}.py": namesakes for number in range(40)})
    project.edit(MAKE, LAZY)


def test_a_caller_among_very_many_suspects(project):
    uses = "from .mod import make\nTABLE = [make]\n"
    project.write({f"pkg/a{number}.py": uses for number in range(200)})
    project.write({"pkg/z.py": "from .mod import make\nmake()"})
    assert "line 2 of pkg.z" in project.drift(MAKE, LAZY)


def test_a_call_that_leaves_before_the_use_is_fine(project):
    project.edit(TOP + "def make(p2p):\n    if not p2p:\n        return\n    Engine()\nX = make(False)\n", LAZY)
    assert project.python("import sys, pkg.mod; print('heavy' in sys.modules)") == "False"


def test_an_import_in_a_function_that_the_package_calls_is_not_present(project):
    project.write({"pkg/__init__.py": "from .mod import make\nmake()\n"})
    assert "line 2 of pkg runs make" in project.drift(f"def make():\n    {TOP}", LAZY)


def test_an_import_by_name_is_drift(project):
    assert "by name" in project.drift(MAKE + "import importlib\nimportlib.import_module('heavy.engine')\n", LAZY)


@pytest.mark.parametrize(
    "other",
    [
        "import importlib\nimportlib.import_module('pkg.mod').Engine",
        "from . import mod\ngetattr(mod, 'Engine')",
        "from . import mod\nalias = mod\ndef f(): return alias.Engine",
        "from .mod import *\n__all__ = ['Engine']",
        "def f():\n    from .mod import (\n        make,\n        Engine as E,\n    )",
        "from unittest import mock\nmock.patch('pkg.mod.Engine')",
    ],
)
def test_taking_the_name_is_drift(project, other):
    project.write({"pkg/other.py": other})
    assert "pkg.other takes it" in project.drift(MAKE, LAZY)


@pytest.mark.parametrize(
    "other", ["from .mod import *\nclass Engine: pass\nEngine()", "from . import mod\ndef f(mod): return mod.Engine"]
)
def test_another_thing_of_that_name_is_fine(project, other):
    project.write({"pkg/other.py": other})
    project.edit(MAKE, LAZY)


@pytest.mark.parametrize(
    "rest",
    [
        "import heavy\ndef f(): return heavy.engine.MADE",
        "import heavy as h\nX = h.engine.MADE",
        "def f():\n    import heavy\n    return heavy.engine.MADE",
    ],
)
def test_a_submodule_that_is_reached_through_its_package(project, rest):
    assert "reached through its package" in project.drift(f"{MAKE}{rest}\n", LAZY)


def test_a_package_that_is_not_installed_is_judged_by_how_other_modules_use_it(project):
    code = "import torch\nimport torch.distributed as d\ndef f(): d.x()\ndef g(): torch.distributed.y()\n"
    step = "- lazy_import: {module: torch.distributed}"
    assert "reached through its package" in project.drift(code, step)
    project.write({"pkg/other.py": "import torch\ndef h(): torch.distributed.z()\n"})
    project.spec(patch(step))
    (result,) = project.apply().patches
    assert result.state == "applied"
    assert "line 4 of pkg.mod reaches torch.distributed" in result.warnings[0]


def test_the_submodule_is_there_after_the_moved_import(project):
    project.edit(f"import heavy\n{TOP}def f():\n    Engine()\n    return len(heavy.engine.MADE)\n", LAZY)
    assert project.python("import pkg.mod; print(pkg.mod.f())") == "1"


def test_another_module_that_counts_on_the_submodule(project):
    project.write({"pkg/other.py": "import heavy\nimport pkg.mod\ndef f(): return heavy.engine.MADE\n"})
    assert "line 3 of pkg.other reaches heavy.engine" in project.drift(MAKE, LAZY)


@pytest.mark.parametrize("path", ["pkg/mod.py", "pkg/other.py"])
@pytest.mark.parametrize(
    "code",
    [
        "import typing\ndef f(): return typing.get_type_hints(Config)",
        "from typing import get_type_hints as hints\nclass Sub(Config): pass\nhints(Sub)",
        "from pkg.parse import parse\ndef f(): return parse(Config)",
        "from transformers import HfArgumentParser\ndef f(): HfArgumentParser((Config, int))",
        "import pydantic\nclass Model(pydantic.BaseModel):\n    config: Config | None",
        "import dataclasses\ndef f(): return [each.type for each in dataclasses.fields(Config)]",
        "def f(): return Config.__annotations__",
    ],
)
def test_an_annotation_that_is_read_is_drift(project, path, code):
    project.write({"pkg/parse.py": "import typing\ndef parse(cls): return typing.get_type_hints(cls)\n"})
    project.write({"pkg/other.py": "from .mod import Config\n" + (code if path == "pkg/other.py" else "")})
    assert "reads this annotation" in project.drift(CONFIG + (code if path == "pkg/mod.py" else ""), LAZY)


@pytest.mark.parametrize(
    "rest",
    [
        "@functools.singledispatch\ndef show(x): pass\n@show.register\ndef _(x: Engine): pass",
        "@functools.singledispatch\ndef show(x): pass\ndef one(x: Engine): pass\nshow.register(one)",
        "from pydantic.dataclasses import dataclass\n@dataclass\nclass A:\n    engine: Engine",
        "class A:\n    engine: Engine\n    def hints(self): return typing.get_type_hints(type(self))",
        "class A:\n    def go(self, engine: Engine): pass\ndef f(): typing.get_type_hints(A.go)",
    ],
)
def test_other_readers_of_annotations(project, rest):
    assert "this annotation" in project.drift(f"import functools, typing\n{TOP}{rest}\n", LAZY)


def test_reading_other_annotations_is_fine(project):
    rest = (
        "import typing\nclass A:\n    x: int\ntyping.get_type_hints(A)\n[f.name for f in dataclasses.fields(Config)]\n"
    )
    project.edit(CONFIG + rest, LAZY)


@pytest.mark.parametrize("seed", range(2))
def test_random_packages_behave_as_before(project, seed):
    generator = random.Random(seed)
    names = [f"pkg{number}" for number in range(25)]
    for name in names:
        project.write(random_package(generator, name, ["Engine()"], top=TOP))
    before = project.python(OBSERVE.format(names=names)).splitlines()
    results = []
    for name in names:
        project.spec(patch(LAZY, id=name, target=f"module: {name}.m0"))
        results += states(project.apply())
    assert set(results) == {"applied", "drifted"}
    after = project.python(OBSERVE.format(names=names)).splitlines()
    for state, old, new in zip(results, before, after, strict=True):
        assert new == (old.replace("True", "False") if state == "applied" else old)
        assert state == "applied" or old.endswith(" 2")  # refused only if the import made an engine too


@pytest.mark.parametrize("use", ["def f{0}():\n    return Engine({0})\n", "    if x == {0}:\n        Engine()\n"])
def test_the_cost_grows_with_the_uses(project, use):
    def calls(count):
        project.source(f"{TOP}def main(x):\n    pass\n" + "".join(map(use.format, range(count))))
        with cProfile.Profile() as profile:
            assert states(project.verify()) == ["pending"]
        return pstats.Stats(profile).total_calls

    project.spec(patch(LAZY))
    calls(10)
    assert calls(500) < 15 * calls(50)  # a square would give 100


def chain_of_modules(length, last_line):
    files = {"pkg/link0.py": "from .mod import make as step0\n"}
    for n in range(1, length):
        files[f"pkg/link{n}.py"] = f"from .link{n - 1} import step{n - 1}\ndef step{n}():\n    step{n - 1}()\n"
    return {**files, "pkg/last.py": f"from .link{length - 1} import step{length - 1} as step\n{last_line}\n"}


@pytest.mark.parametrize("budget", [0, 300, 3_000, 10_000, 10**9])
def test_no_limit_on_effort_hides_a_caller(project, monkeypatch, budget):
    monkeypatch.setattr(effort, "_BUDGET", budget)
    project.write(chain_of_modules(20, "step()"))
    assert project.outcome(MAKE, LAZY).state == "drifted"


def test_a_limit_on_memory_is_no_pass(project, monkeypatch):
    monkeypatch.setattr(effort, "_MOST_HELD", 200)
    project.write(chain_of_modules(20, "step()"))
    assert project.objection(MAKE, LAZY).code == "unchecked"


def test_a_search_that_was_given_up_can_be_accepted(project, monkeypatch):
    monkeypatch.setattr(effort, "_BUDGET", 300)
    project.write(chain_of_modules(20, ""))
    assert project.objection(MAKE, LAZY).code == "unchecked"


@pytest.mark.parametrize("last", ["work(40, make)", "work('go', None)"])
def test_the_last_of_many_calls_is_not_lost(project, last):
    helper = "from .mod import make\ndef work(n, then):\n    if then: then()\n    if n == 'go': make()\n"
    calls = "".join(f"    work({n}, None)\n" for n in range(40))
    project.write({"pkg/helper.py": f"{helper}def setup():\n{calls}    {last}\n"})
    project.write({"pkg/other.py": "from .helper import setup\nsetup()"})
    assert project.outcome(MAKE, LAZY).state == "drifted"
