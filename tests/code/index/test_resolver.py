"""What the index says that a name is bound to."""

import ast
import textwrap

import pytest

from imagepatch.code.environments.environment import Environment
from imagepatch.code.environments.modules import Modules
from imagepatch.code.index.index import Index
from imagepatch.code.index.meanings import ClassObject, FunctionObject, Instance, Unknown, Value
from imagepatch.core.trees.file import File
from imagepatch.core.trees.folder import Folder
from imagepatch.core.trees.overlay import Overlay

PACKAGE = {
    "__init__.py": "from . import net\nfrom .net import wait as hold\nfrom .conf import *",
    "conf.py": "__all__ = ['SLOW']\nSLOW = 900\nHIDDEN = 1",
    "net.py": """
        def wait(): pass
        class Base:
            def send(self): pass
            def __enter__(self): return self
        class Left(Base): pass
        class Right(Base):
            def send(self): pass
    """,
    "ping.py": "from pkg.pong import *\nfrom pkg.pong import ball",
    "pong.py": "from pkg.ping import *\nfrom pkg.ping import ball",
    "broken.py": "def (",
    "fast.so": "",
}


def index_of(folder, **more):
    (folder / "pkg").mkdir()
    for name, text in {**PACKAGE, **{f"{name}.py": text for name, text in more.items()}}.items():
        (folder / "pkg" / name).write_text(textwrap.dedent(text))
    return Index(Modules(Overlay(Folder(str(folder))), Environment(name="test", roots=("/",), home="/")))


def shown(meaning):
    if isinstance(meaning, FunctionObject | ClassObject):
        return f"{meaning.code.name}:{meaning.node.lineno}"
    if isinstance(meaning, Instance):
        return f"a {meaning.of.node.name}"
    if isinstance(meaning, Value):
        return ast.unparse(meaning.node)
    return "?" if isinstance(meaning, Unknown) else f"{type(meaning).__name__} {meaning.name}"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("import pkg.net\nask(pkg.net.wait)", ["pkg.net:2"]),
        ("from . import hold\nalias = hold\nask(alias)", ["pkg.net:2"]),
        ("from pkg import *\nask(SLOW)", ["900"]),
        ("import pkg\nask(pkg.HIDDEN)", ["Missing pkg.HIDDEN"]),
        ("from pkg import net\nask(net)", ["ModuleObject pkg.net"]),
        ("from pkg.net import wait\ndef f(wait): ask(wait)", ["?"]),
        ("from pkg.net import wait\n[ask(wait) for wait in ()]", ["?"]),
        ("def f():\n from .net import wait\n ask(wait)", ["pkg.net:2"]),
        ("A = 1\nask(A)\nA = 2", ["1"]),
        ("A = 1\ndef f(): ask(A)\nA = 2", ["2"]),
        ("A = 1\nif x: A = 2\nask(A)", ["1", "2"]),
        ("A = 1\nwhile x:\n ask(A)\n A = 2", ["1", "2"]),
        ("A = 1\ndef f():\n global A\n A = 2\nask(A)", ["1", "2"]),
        ("A = 1\nclass C:\n A = 2\n def f(self): ask(A)", ["1"]),
        ("import os.path as p\nask(p.join)", ["External os.path.join"]),
        ("ask(map)", ["External builtins.map"]),
        ("from .net import *\nclass C(Left, Right):\n def f(self): ask(self.send)", ["pkg.net:8"]),
        ("from .net import *\nclass C(Left):\n def send(self): ask(super().send)", ["pkg.net:4"]),
        ("from .net import *\nclass C:\n def f(self): self.x = Left()\nask(C().x)", ["a Left"]),
        ("from .net import *\nwith Left() as x: ask(x)", ["a Left"]),
        ("from .ping import ball\nask(ball)", ["Missing pkg.pong.ball"]),
        ("from .broken import x\nask(x)", ["?"]),
        ("from .fast import x\nask(x)", ["?"]),
        ("from .gone import x\nask(x)", ["Missing pkg.gone"]),
    ],
)
def test_meanings(tmp_path, source, expected):
    index = index_of(tmp_path, mod=source)
    code = index.module("pkg.mod")
    (call,) = [node for node in ast.walk(code.tree) if getattr(getattr(node, "func", None), "id", "") == "ask"]
    assert [shown(meaning) for meaning in index.resolver(code).meanings(code, call.args[0])] == expected


def test_it_says_why_a_module_has_no_code(tmp_path):
    index = index_of(tmp_path)
    reasons = [index.module(f"pkg.{name}").reason for name in ("gone", "fast", "broken")]
    assert reasons == ["missing", "compiled", "unparseable"]


def test_it_sees_planned_edits(tmp_path):
    index = index_of(tmp_path)
    assert [code.name for code in index.mentioning("pkg", ["SLOW", "900"])] == ["pkg.conf"]
    index.modules.tree.put("/pkg/conf.py", File(b"FAST = 1", 0o644))
    assert list(index.module("pkg.conf").globals) == ["FAST"]


@pytest.mark.parametrize(
    ("source", "expected", "parsed"),
    [
        ("from pkg.net import *\nfrom pkg.conf import *\nSLOW", "900", ["pkg.conf"]),
        ("if TYPE_CHECKING:\n    from pkg.net import *\nwait", "?", []),
        ("from pkg.lazy import wait\nwait", "pkg.net:2", ["pkg.lazy", "pkg.net"]),
    ],
)
def test_a_star_import_is_parsed_only_if_it_could_give_the_name(tmp_path, monkeypatch, source, expected, parsed):
    lazy = "if TYPE_CHECKING:\n    from pkg.net import *\n    from pkg.conf import *"
    index = index_of(tmp_path, mod=source, lazy=lazy)
    code = index.module("pkg.mod")
    asked = set()
    module = index.module
    monkeypatch.setattr(index, "module", lambda name: asked.add(name) or module(name))
    assert shown(index.resolver(code).meaning(code, code.tree.body[-1].value)) == expected
    assert sorted(asked) == parsed
