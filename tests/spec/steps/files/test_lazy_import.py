"""The lazy_import step."""

import pytest
from support.project import block

LAZY = "- lazy_import: {module: heavy.engine}"
TOP = "from heavy.engine import Engine\n"


@pytest.fixture(autouse=True)
def heavy(project):
    engine = (
        "import os\nif os.environ.get('BROKEN'): raise OSError('no verbs')\nclass Engine: pass\nclass Other: pass\n"
    )
    project.write({"heavy/__init__.py": "", "heavy/engine.py": engine})


@pytest.mark.parametrize(
    "body",
    [
        "    'Doc.'\n    if not a:\n        return\n    @\n    return Engine()\n",
        "    if a:\n        @\n        Engine()\n    return\n",
        "    if a:\n        @\n        Engine()\n    elif b:\n        @\n        Engine()\n",
        "    @\n    if a:\n        pass\n    elif Engine():\n        pass\n",
        "    @\n    try:\n        Engine()\n    except Exception:\n        pass\n",
        "    @\n    for _ in a:\n        Engine()\n    Engine()\n",
        "    for b in a:\n        if b:\n            @\n            Engine()\n",
        "    @\n    return lambda: [Engine for _ in a]\n",
        "    def inner():\n        @\n        return Engine\n    return inner\n",
        "    @\n    def inner(x=Engine): pass\n",
    ],
)
def test_goes_ahead_of_each_use_and_after_early_exits(project, body):
    without = "".join(line for line in body.splitlines(keepends=True) if line.strip() != "@")
    assert project.edit(f"{TOP}def f(a, b):\n{without}", LAZY) == "def f(a, b):\n" + body.replace("@", TOP.strip())


def test_a_failed_import_raises_the_message_from_its_cause(project):
    steps = r"""- lazy_import: {module: heavy, error: "Needs \"heavy\"; it's {x}\n\\ é"}"""
    project.edit(TOP + "def f(exc):\n    Engine()\n    return exc\n", steps)
    code = """
        from pkg.mod import f
        try: f(1)
        except RuntimeError as error: print(ascii((str(error), str(error.__cause__))))
    """
    assert project.python(code, BROKEN="1") == ascii(('Needs "heavy"; it\'s {x}\n\\ é', "no verbs"))


def test_annotations_keep_working(project):
    source = """
        from dataclasses import dataclass
        from heavy.engine import Engine
        CURRENT: Engine | None = None
        @dataclass
        class Box:
            engine: list["int"] | Engine = None
            @staticmethod
            def make(like: Engine = None) -> Engine:
                made: Engine = Engine()
                return made
    """
    result = project.edit(source, LAZY)
    assert "if TYPE_CHECKING:\n    from heavy.engine import Engine\n" in result
    code = "import sys, pkg.mod as m; m.Box(); print('heavy' in sys.modules, type(m.Box.make()).__name__)"
    assert project.python(code) == "False Engine"


def test_names_moves_only_some(project):
    source = "from heavy.engine import (\n    Other,  # stays\n    Engine,\n)\nX = Other\ndef f(): return Engine\n"
    result = project.edit(source, "- lazy_import: {module: heavy.engine, names: [Engine]}")
    assert (
        result
        == f"from heavy.engine import (\n    Other,  # stays\n)\nX = Other\ndef f():\n    {TOP}    return Engine\n"
    )


@pytest.mark.parametrize(
    ("top", "use"),
    [
        ("import os, heavy.engine", "heavy.engine.Engine"),
        ("import heavy.engine as e", "e.Engine"),
        ("from heavy import engine", "engine.Engine"),
        ("import heavy\nimport heavy.engine\nX = heavy.__name__", "heavy.engine.Engine"),
        ("x = 1; from heavy.engine import Engine as E; y = 2", "E"),
    ],
)
def test_every_form_of_import(project, top, use):
    project.edit(f"{top}\ndef f():\n    return {use}\n", LAZY)
    code = "import sys, pkg.mod as m; print('heavy.engine' in sys.modules, m.f().__name__)"
    assert project.python(code) == "False Engine"


def test_a_relative_import(project):
    project.write({"pkg/engine.py": "class Engine: pass\n"})
    result = project.edit("from .engine import Engine\ndef f():\n    Engine()\n", "- lazy_import: {module: pkg.engine}")
    assert result == "def f():\n    from .engine import Engine\n    Engine()\n"


def test_a_local_of_the_same_name_is_left_alone(project):
    result = project.edit(TOP + "def f(Engine):\n    return Engine\n", LAZY)
    assert (
        result == f"from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    {TOP}def f(Engine):\n    return Engine\n"
    )


def test_a_script_block_gets_its_own_import(project):
    source = TOP + "def main():\n    Engine()\nif __name__ == '__main__':\n    main()\n    Engine()\n"
    assert project.edit(source, LAZY).count(f"    {TOP}") == 2


@pytest.mark.parametrize(
    ("rest", "line", "words"),
    [
        ("class Mine(Engine): pass", 2, "at import time"),
        ("def f(e=Engine): pass", 2, "at import time"),
        ("class A:\n    made = [Engine for _ in 'a']", 3, "at import time"),
        ("def f(): return Engine\ndef g(): f()\nX = g()", 2, "line 4 runs f"),
        ("class A:\n    def __init__(self): self.go()\n    def go(self): Engine()\nX = A()", 4, "line 5 runs go"),
        ("def deco(f): Engine(); return f\n@deco\ndef g(): pass", 2, "runs deco"),
        ("@validate\ndef f(e: Engine): pass", 3, "validate may read"),
        ("@validate\ndef f(e: 'Engine'): pass", 3, "validate may read"),
        ("class A(BaseModel):\n    e: Engine", 3, "BaseModel may read"),
        ("@triton.jit\ndef f(): Engine()", 3, "compiles the function"),
        ("make = lambda: Engine()", 2, "lambda"),
        ("__all__ = ['Engine']", 2, "re-exports"),
        ("Engine = wrap(1)", 2, "bound again"),
        ("def f():\n    global Engine\n    Engine = 1", 4, "bound again"),
        ("if a:\n    import heavy.engine", 3, "inside `if a:`"),
        ("from heavy.engine import *", 2, "star import"),
    ],
)
def test_what_would_break_is_drift(project, rest, line, words):
    report = project.drift(f"{TOP}{rest}\n", LAZY)
    assert report.startswith(f"line {line}:")
    assert words in report


@pytest.mark.parametrize(
    "other",
    [
        "from .mod import Engine",
        "from pkg import mod as m\nm.Engine",
        "import pkg.mod\npkg.mod.Engine",
        "from pkg.mod import *\nEngine",
    ],
)
def test_a_re_export_is_drift(project, other):
    project.write({"pkg/other.py": other})
    assert "pkg.other takes it" in project.drift(TOP + "def f(): return Engine\n", LAZY)


def test_already_lazy_and_gone(project):
    lazy = block("""
        def f():
            from heavy.engine import Engine
    """)
    assert project.outcome(lazy, LAZY).state == "present"
    assert "nearest is import heavy.engines" in project.drift("import heavy.engines\n", LAZY)


def test_a_re_export_through_the_packages_star_is_drift(project):
    project.write({"pkg/__init__.py": "from .mod import *\n", "pkg/other.py": "from pkg import Engine\n"})
    assert "pkg.other takes it" in project.drift(TOP + "def f(): return Engine\n", LAZY)
