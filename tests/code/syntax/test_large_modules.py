"""A large module is parsed and compiled in pieces, with the results of doing so at once."""

import argparse
import ast
import inspect
import tracemalloc

import pytest

from imagepatch.code.syntax import compiling, large_modules
from imagepatch.code.syntax.text import Source, parse
from imagepatch.core.drift import Drift

AWKWARD = '''
"""
x = 1
    def in_a_string(): pass
"""
if a:
    def f(): pass
else:
    b = (
c)
@d
class E:
    @f
    def g(self): return f"{self}"
    def h(self):
        pass
# between
    def i(self): pass
class J: k = 1
class L:
  def m(self):
    def n(): pass
o = 1 + \\
p
'''


@pytest.mark.parametrize(("text", "size"), [(AWKWARD, 1), (AWKWARD, 7), (inspect.getsource(argparse), 500)], ids="abc")
def test_the_tree_is_pythons_own(monkeypatch, text, size):
    monkeypatch.setattr(large_modules, "_PIECE", size)
    ours, theirs = large_modules.parse_in_pieces(text, parse), ast.parse(text)
    assert ast.dump(ours, include_attributes=True) == ast.dump(theirs, include_attributes=True)


@pytest.mark.parametrize(
    "fault",
    ["x = (", "from __future__ import annotations", "global o", "class Q:\n    def r(self): nonlocal s", "return"],
)
def test_a_fault_is_still_found_on_its_line(monkeypatch, fault):
    monkeypatch.setattr(large_modules, "_PIECE", 1)
    monkeypatch.setattr("imagepatch.code.syntax.text.LARGE", 0)
    monkeypatch.setattr(compiling, "LARGE", 0)
    compiling.check_compiles(None, AWKWARD.encode())
    with pytest.raises(Drift) as raised:
        compiling.check_compiles(None, (AWKWARD + fault).encode())
    assert raised.value.line == len((AWKWARD + fault).splitlines())


def test_it_takes_far_less_memory():
    text = "class A:\n" + ("    def f(x):\n" + f"        x = x + '{'a long line ' * 15}'\n" * 10) * 160

    def peak(work):
        tracemalloc.start()
        work()
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(lambda: Source(text).tree) < peak(lambda: ast.parse(text)) * 0.75
