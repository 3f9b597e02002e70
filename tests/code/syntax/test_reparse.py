"""An edited module's tree, which is made from the original's, is the one that Python gives."""

import argparse
import ast
import dataclasses
import inspect
import random

import pytest

from imagepatch.code.syntax.text import Edit, Source
from imagepatch.core.drift import Drift

ODD = '''\
import os; import sys
x = 1 + \\
    2
@ (
   print)
class A: pass
class B(
    A):
    a = 1; b = """
c = 2
"""
    @property
    def f(self):
        if self: pass

    # a comment
    def g(self): ...
    class C:
        d = (1,
2)
    e = "é"; h = 3
\x0cy = 1
if x: pass
z = 2
'''
PIECES = [
    "",
    "x",
    "x\n",
    "    x\n",
    "        x\n",
    "else: x\n",
    "@x\n",
    "    @x\n",
    '"""',
    "(",
    ")",
    "\\",
    "#",
    ";",
    "\n",
    "  ",
]


@pytest.mark.parametrize("module", [None, argparse, dataclasses])
def test_random_edits_give_the_same_tree_or_the_same_refusal(module):
    text = inspect.getsource(module)[:12000].rpartition("\n\n\n")[0] + "\n" if module else ODD
    chance, source, parsed = random.Random(1), Source(text), 0
    starts = [source.offset(line) for line in range(1, text.count("\n") + 2)]
    assert source.tree
    for _ in range(300 if module else 4000):
        edits = []
        for start in sorted({chance.choice([chance.choice(starts), chance.randrange(len(text))]) for _ in range(2)})[
            : chance.choice([1, 2])
        ]:
            end = chance.choice([start, start, start + 1, source.next_line(start)])
            if not edits or edits[-1].end <= start:
                edits.append(Edit(start, min(end, len(text)), chance.choice(PIECES)))
        edited = source.edited(edits)
        try:
            wanted = Source(edited.text).tree
        except Drift:
            with pytest.raises(Drift):
                assert edited.tree
            continue
        parsed += 1
        assert ast.dump(edited.tree, include_attributes=True) == ast.dump(wanted, include_attributes=True), edits
    assert parsed > 50
