"""The goal's verdict, compared with what Python really imports."""

import json
import random

import pytest
from support.packages import LOADS, LOADS_NOTHING, UTIL, random_package

import imagepatch

# Imports each module afresh, and says whether that loaded heavy.
REALLY_IMPORTS = """
    import importlib, json, sys
    sys.dont_write_bytecode = True
    loads = []
    for name in {names}:
        before = set(sys.modules)
        importlib.import_module(name)
        loads.append("heavy" in sys.modules)
        for loaded in set(sys.modules) - before:
            if loaded.startswith(("pkg", "heavy")):
                del sys.modules[loaded]
    print(json.dumps(loads))
"""


@pytest.fixture(autouse=True)
def heavy(project):
    project.write({"heavy/__init__.py": "", "heavy/engine.py": "class Engine: pass\n"})


def really_imports(project, names):
    return json.loads(project.python(REALLY_IMPORTS.format(names=names)))


def verdict(project, fields):
    project.spec_path.write_text(f"version: 1\nexpect:\n- not_imported: {{module: heavy, {fields}}}\n")
    return imagepatch.verify(project.load(), project.target).goals[0]


@pytest.mark.parametrize(("codes", "loads"), [(LOADS, True), (LOADS_NOTHING, False)])
def test_the_examples_do_what_they_say(project, codes, loads):
    project.write({**UTIL, **{f"pkg/m{number}.py": code for number, code in enumerate(codes)}})
    results = really_imports(project, [f"pkg.m{number}" for number in range(len(codes))])
    assert [code for code, result in zip(codes, results, strict=True) if result != loads] == []


@pytest.mark.parametrize("fields", ["by: pkg.mod", "by: pkg.**, within: pkg"])
@pytest.mark.parametrize("code", LOADS)
def test_code_that_loads_it(project, code, fields):
    project.write({**UTIL, "pkg/mod.py": code})
    assert verdict(project, fields).severity == "error"


@pytest.mark.parametrize("code", LOADS_NOTHING)
def test_code_that_does_not(project, code):
    project.write({**UTIL, "pkg/mod.py": code})
    result = verdict(project, "by: pkg.**, within: pkg")
    assert result.ok, result.chain


@pytest.mark.parametrize("seed", range(3))
def test_random_packages(project, seed):
    generator = random.Random(seed)
    names = [f"pkg{number}" for number in range(30)]
    for name in names:
        project.write(random_package(generator, name, ["import heavy", "import os"]))
    loads = really_imports(project, [f"{name}.main" for name in names])
    assert set(loads) == {True, False}
    for name, really in zip(names, loads, strict=True):
        assert verdict(project, f"by: {name}.main").ok != really, name
        assert verdict(project, f"by: {name}.**, within: {name}").ok != really, name


def test_an_unknown_condition_in_another_modules_function_fails_until_it_is_accepted(project):
    util = "import os\ndef probe():\n    if os.environ.get('P2P'):\n        import heavy\n"
    project.write({"pkg/util.py": util, "pkg/mod.py": "from pkg.util import probe\nprobe()\n"})
    result = verdict(project, "by: pkg.mod")
    assert (result.ok, result.severity) == (False, "error")
    assert result.chain[0].endswith("pkg/util.py:4, which may import heavy")
    assert "accept: [may-import]" in project.cli("verify", "imagepatch.yaml", code=1).stdout
    verdict(project, "by: pkg.mod, accept: [may-import]")
    project.cli("verify", "imagepatch.yaml")


@pytest.mark.parametrize("fields", ["by: pkg.mod", "by: pkg.**, within: pkg"])
@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("import importlib, os\nimportlib.import_module(os.getenv('X'))", "which module is imported at pkg.mod:2"),
        ("def heavy(:", "in pkg.mod, which can't be parsed"),
    ],
)
def test_what_is_not_known_is_said(project, code, words, fields):
    project.write({"pkg/mod.py": code})
    assert words in verdict(project, fields).message


def test_an_extension_module_is_named(project):
    project.write({"pkg/mod.py": "from pkg import native", "pkg/native.so": b"\x7fELF"})
    assert "no source to read for pkg.native" in verdict(project, "by: pkg.mod").message


def test_a_long_chain_of_calls(project):
    chain = "".join(f"def f{number}(): f{number + 1}()\n" for number in range(1500))
    project.write({"pkg/util.py": chain + "def f1500(): import heavy\n", "pkg/mod.py": "from .util import f0\nf0()\n"})
    assert not verdict(project, "by: pkg.**, within: pkg").ok


def test_an_import_is_found_after_a_statement_has_made_too_many_calls_to_follow_each(project):
    functions = "".join(f"def f{number}(value): pass\n" for number in range(40))
    calls = "".join(f"    f{number}({value})\n" for number in range(40) for value in range(20))
    work = f"def work():\n    pick('light')\n{calls}    pick('big')\n"
    project.write({**UTIL, "pkg/mod.py": f"from pkg.util import pick\n{functions}{work}work()\n"})
    assert really_imports(project, ["pkg.mod"]) == [True]
    assert "heavy may be imported" in verdict(project, "by: pkg.mod").message
