"""What becomes of an edit when upstream has changed the same file."""

import pytest
from support.upgrades import MODULE

# The old version, the old version with our edit, the new version, and the new version with our edit.
MERGES = {
    "changed context": (
        "a = 1\nb = 2\nc = 3\n",
        "a = 1\nb = 20\nc = 3\n",
        "a = 10\nb = 2\nc = 30\n",
        "a = 10\nb = 20\nc = 30\n",
    ),
    "one import line": (
        "from os import path\n",
        "from os import path, sep\n",
        "from os import getcwd, path\n",
        "from os import getcwd, path, sep\n",
    ),
    "an import list that upstream has wrapped": (
        "from os import path\n",
        "from os import path, sep\n",
        "from os import (\n    getcwd,\n    path,\n)\n",
        "from os import (\n    getcwd,\n    path,\n    sep,\n)\n",
    ),
    "two imports of one module that have changed places": (
        "from a import z\nfrom a import B, C, D, E, F\n",
        "from a import z\nfrom a import B, C, D, E, F, G\n",
        "from a import B\nfrom a import z\n",
        "from a import B, G\nfrom a import z\n",
    ),
    "import lines": (
        "import os\n\nA = 1\n",
        "import os\nimport sys\n\nA = 1\n",
        "import os\nimport re\n\nA = 1\n",
        "import os\nimport re\nimport sys\n\nA = 1\n",
    ),
    "an import that both have added": (
        "import os\n\nA = 1\n",
        "import os\nimport sys\n\nA = sys.argv\n",
        "import sys\nimport os\n\nA = 1\n",
        "import sys\nimport os\n\nA = sys.argv\n",
    ),
    "imports of one module": (
        "from a import B\nA = 1\n",
        "from a import B\nfrom a import Z\nA = 1\n",
        "from a import B\nfrom a import C\nA = 1\n",
        "from a import B\nfrom a import C\nfrom a import Z\nA = 1\n",
    ),
    "imports of two sections": (
        "import os\n",
        "import os\nfrom typing import Any\n",
        "import os\n\nimport numpy\n",
        "import os\nfrom typing import Any\n\nimport numpy\n",
    ),
    "imports that are sorted by module alone": (
        "from abc import ABC\nimport os\n",
        "from abc import ABC\nimport os\nfrom pathlib import Path\n",
        "from abc import ABC\nimport os\nimport sys\n",
        "from abc import ABC\nimport os\nfrom pathlib import Path\nimport sys\n",
    ),
    "a sorted list": (
        "N = ['a', 'y', 'z']\n",
        "N = ['a', 'b', 'y', 'z']\n",
        "N = ['a', 'c', 'y', 'z']\n",
        "N = ['a', 'b', 'c', 'y', 'z']\n",
    ),
    "a list in no order": (
        "N = ['z', 'y', 'a']\n",
        "N = ['z', 'y', 'b', 'a']\n",
        "N = ['z', 'y', 'c', 'a']\n",
        "N = ['z', 'y', 'c', 'b', 'a']\n",
    ),
    "a list that upstream has shortened": (
        "N = ['a', 'b']\n",
        "N = ['a', 'b', 'c']\n",
        "N = ['a']\n",
        "N = ['a', 'c']\n",
    ),
    "a paragraph of a class": (
        "class A:\n    a = 1\n",
        "class A:\n    a = 1\n    b = 2\n",
        "class A:\n    a = 1\n\n    c = 3\n",
        "class A:\n    a = 1\n    b = 2\n\n    c = 3\n",
    ),
    "the end of a module": (
        "A = 1\nB = 'b'\n",
        "A = 1\nB = 'b'\nC = A\n",
        "A = 1\ndef f(): pass\n",
        "A = 1\ndef f(): pass\nC = A\n",
    ),
    "a docstring's blank space": (
        '"""One.\n\nTwo.\nThree.\n"""\nA = 1\n',
        '"""\nOne.\n\nTwo.\nThree.\n"""\nA = 2\n',
        '"""One.\n\nTwo.\nFour.\n"""\nA = 1\n',
        '"""\nOne.\n\nTwo.\nFour.\n"""\nA = 2\n',
    ),
    "a directive on a last line that is as it was": (
        'A = """\na\n"""\n',
        'A = """\na\n"""  # noqa\n',
        'A = """\nb\n"""\n',
        'A = """\nb\n"""  # noqa\n',
    ),
    "a function that has lost its overloads": (
        "from typing import overload\n@overload\ndef f(x: int): ...\ndef f(x):\n    return x.a\n",
        "from typing import overload\n@overload\ndef f(x: int): ...\ndef f(x):\n    x.b()\n    return x.a\n",
        "def f(x):\n    return x.c\n",
        "def f(x):\n    x.b()\n    return x.c\n",
    ),
    "an else for a condition that upstream has changed": (
        "def f(x):\n    if x.a:\n        x.b()\n    return x\n",
        "def f(x):\n    if x.a:\n        x.b()\n    else:\n        x.c()\n    return x\n",
        "def f(x):\n    if x.a or x.d:\n        x.b()\n    return x\n",
        "def f(x):\n    if x.a or x.d:\n        x.b()\n    else:\n        x.c()\n    return x\n",
    ),
    "a try, where upstream has another": (
        "def f(x):\n    x.a()\n    x.b()\n",
        "def f(x):\n    try:\n        x.a()\n    except OSError:\n        return\n    x.b()\n",
        "def f(x):\n    x.a()\n    x.b()\n    try:\n        print(x.c, 1)\n    finally:\n        x.d()\n",
        "def f(x):\n    try:\n        x.a()\n    except OSError:\n        return\n    x.b()\n"
        "    try:\n        print(x.c, 1)\n    finally:\n        x.d()\n",
    ),
    "a comment that moves into a block": (
        "def f(x):\n    # Ask.\n    a = x.ask()\n    return a\n",
        "def f(x):\n    a = ''\n    if x:\n        # Ask.\n        a = x.ask()\n    return a\n",
        "def f(x):\n    # Ask.\n    a = x.ask()\n    return a, x\n",
        "def f(x):\n    a = ''\n    if x:\n        # Ask.\n        a = x.ask()\n    return a, x\n",
    ),
    "a comment that moves out of a block": (
        "def f(x):\n    x.z()\n    with x.lock:\n        x.a()\n        # Why.\n        x.b()\n",
        "def f(x):\n    x.z()\n    x.a()\n    # Why.\n    x.b()\n",
        "def f(x):\n    x.z()\n\n    with x.lock:\n        x.a()\n        # Why.\n        x.b()\n",
        "def f(x):\n    x.z()\n\n    x.a()\n    # Why.\n    x.b()\n",
    ),
    "arguments": ("dict(a=1)\n", "dict(a=1, ours=2)\n", "dict(theirs=3, a=1)\n", "dict(theirs=3, a=1, ours=2)\n"),
    "different arguments of one call": ("dict(a=1, b=2)\n", "dict(a=5, b=2)\n", "dict(a=1, b=6)\n", "dict(a=5, b=6)\n"),
    "parameters": (
        "def f(a):\n    return a\n",
        "def f(a, ours=1):\n    return a\n",
        "def f(a, theirs=2):\n    return a\n",
        "def f(a, theirs=2, ours=1):\n    return a\n",
    ),
    "parameters ahead of **": (
        "def f(a):\n    return a\n",
        "def f(a, ours=1):\n    return a\n",
        "def f(a, **rest):\n    return a\n",
        "def f(a, ours=1, **rest):\n    return a\n",
    ),
    "a dict": (
        "T = {\n    'a': 1,\n}\n",
        "T = {\n    'a': 1,\n    'ours': 2,  # why\n}\n",
        "T = {\n    'theirs': 3,\n    'a': 4,\n}\n",
        "T = {\n    'theirs': 3,\n    'a': 4,\n    'ours': 2,  # why\n}\n",
    ),
    "a class body": (
        "class A:\n    def a(self):\n        return 1\n",
        "class A:\n    def a(self):\n        return 1\n\n    def ours(self):\n        return 2\n",
        "class A:\n    def a(self):\n        return 1\n\n    def theirs(self):\n        return 3\n",
        "class A:\n    def a(self):\n        return 1\n\n    def theirs(self):\n        return 3\n\n"
        "    def ours(self):\n        return 2\n",
    ),
    "code that upstream has indented": (
        "def f(x):\n    x.open()\n    x.run()\n    x.close()\n",
        "def f(x):\n    x.open()\n    x.warm()\n    x.run()\n    x.close()\n",
        "def f(x):\n    with x.lock:\n        x.open()\n        x.run()\n        x.close()\n",
        "def f(x):\n    with x.lock:\n        x.open()\n        x.warm()\n        x.run()\n        x.close()\n",
    ),
    "a call that upstream has reformatted": (
        "print('a', end='b')\n",
        "print('a', end='c')\n",
        "print(\n    'a',\n    end='b',\n)\n",
        "print(\n    'a',\n    end='c',\n)\n",
    ),
    "a twin that upstream has added above": (
        "def f(x):\n    x.a()\n    x.b()\n    x.c()\n",
        "def f(x):\n    x.a()\n    x.b(1)\n    x.c()\n",
        "def g(x):\n    x.a()\n    x.b()\n    x.c()\n\n\ndef f(x):\n    x.a()\n    x.b()\n    x.c()\n",
        "def g(x):\n    x.a()\n    x.b()\n    x.c()\n\n\ndef f(x):\n    x.a()\n    x.b(1)\n    x.c()\n",
    ),
    "statements on their header's line": (
        "def f(x): x.a(); return x\n",
        "def f(x): x.a(); x.b(); return x\n",
        "def f(x, y=1): x.a(); return x\n",
        "def f(x, y=1):\n    x.a()\n    x.b()\n    return x\n",
    ),
    "a block around what upstream has changed": (
        "def f(x):\n    x.a()\n    x.b()\n    x.c()\n",
        "def f(x):\n    x.a()\n    with x.lock:\n        x.b()\n    x.c()\n",
        "def f(x):\n    x.a()\n    x.b(1)\n    x.c()\n",
        "def f(x):\n    x.a()\n    with x.lock:\n        x.b(1)\n    x.c()\n",
    ),
    "a call that upstream now awaits": (
        "async def f(x):\n    x.run(1)\n",
        "async def f(x):\n    x.run(1, wait=2)\n",
        "async def f(x):\n    return await x.run(1)\n",
        "async def f(x):\n    return await x.run(1, wait=2)\n",
    ),
    "an import at the top, below the header": (
        "# Licence.\nimport sys\n",
        "# Licence.\nimport os\nimport sys\n",
        "# Licence, 2nd edition.\nimport sys\n",
        "# Licence, 2nd edition.\nimport os\nimport sys\n",
    ),
    "a docstring that upstream has indented": (
        'def f():\n    """One.\n\n    Two.\n    """\n',
        'def f():\n    """One.\n\n    Two.\n    Ours.\n    """\n',
        'if True:\n    def f():\n        """First.\n\n        Two.\n        """\n',
        'if True:\n    def f():\n        """First.\n\n        Two.\n        Ours.\n        """\n',
    ),
    "a first line, where upstream has taken the code": (
        "#!/usr/bin/python\na = 1\n",
        "#!/usr/bin/env python3\na = 2\n",
        "#!/usr/bin/python\na = 2\n",
        "#!/usr/bin/env python3\na = 2\n",
    ),
    "a renamed local, in both branches": (
        "def f(x):\n    n = x.size\n    if n:\n        x.a(n)\n    return n\n",
        "def f(x):\n    n = x.size\n    if n > 1:\n        x.a(n)\n    else:\n        x.b(f'{n}')\n    return n\n",
        "def f(x):\n    k = x.size\n    if k:\n        x.a(k)\n    return k\n",
        "def f(x):\n    k = x.size\n    if k > 1:\n        x.a(k)\n    else:\n        x.b(f'{k}')\n    return k\n",
    ),
    "a renamed attribute": (
        "class A:\n    def a(self):\n        self.n = 0\n        return self.n\n",
        "class A:\n    def a(self):\n        self.n = 0\n        return self.n\n    def b(self, x): self.n+x.n\n",
        "class A:\n    def a(self):\n        self.k = 0\n        return self.k\n",
        "class A:\n    def a(self):\n        self.k = 0\n        return self.k\n    def b(self, x): self.k+x.n\n",
    ),
    "neighbouring lines of a string": (
        'TEXT = """\na: 1\nb: 1\n"""\n',
        'TEXT = """\na: 2\nb: 1\n"""\n',
        'TEXT = """\na: 1\nb: 3\n"""\n',
        'TEXT = """\na: 2\nb: 3\n"""\n',
    ),
    "a new paragraph above a changed one": (
        '"""Top.\n\nOld note.\n"""\n',
        '"""Top.\n\nOurs.\n\nOld note.\n"""\n',
        '"""Top.\n\nNew note.\n"""\n',
        '"""Top.\n\nOurs.\n\nNew note.\n"""\n',
    ),
    "the types that a clause catches": (
        "try:\n    input()\nexcept (OSError, KeyError):\n    pass\n",
        "try:\n    input()\nexcept (OSError, KeyError, TypeError):\n    pass\n",
        "try:\n    input()\nexcept (EOFError, OSError, KeyError):\n    pass\n",
        "try:\n    input()\nexcept (EOFError, OSError, KeyError, TypeError):\n    pass\n",
    ),
    "a tuple of constants": (
        "A = B = C = D = 1\nALL = (B, C)\n",
        "A = B = C = D = 1\nALL = (B, C, D)\n",
        "A = B = C = D = 1\nALL = (A, B, C)\n",
        "A = B = C = D = 1\nALL = (A, B, C, D)\n",
    ),
    "a reworded comment above rewritten code": (
        "a = 1\n# Old.\nif a:\n    print(a)\n",
        "a = 1\n# New.\nif a:\n    print(a)\n",
        "a = 1\n# Old.\nb = input()\n",
        "a = 1\n# New.\nb = input()\n",
    ),
    "code that the patch moves to a new function": (
        "def f(a):\n    print(a, a.b, a.c, a.d, a.e, a.f, a.g)\n    return 1\n\n\nA = 1\n",
        "def f(a):\n    return 1\n\n\nA = 1\n\n\ndef g(a):\n    print(a, a.b, a.c, a.d, a.e, a.f, a.g)\n",
        "def f(a):\n    print(a, a.b, a.c, a.d, a.e, a.f, a.g)\n    return 1\n\n\nA = 2\n",
        "def f(a):\n    return 1\n\n\nA = 2\n\n\ndef g(a):\n    print(a, a.b, a.c, a.d, a.e, a.f, a.g)\n",
    ),
    "branches for different values": (
        "k = input()\nif k == 'a':\n    pass\n",
        "k = input()\nif k == 'a':\n    pass\nelif k == 'b':\n    print(1)\n",
        "k = input()\nif k == 'a':\n    pass\nelif k == 'c':\n    exit()\n",
        "k = input()\nif k == 'a':\n    pass\nelif k == 'c':\n    exit()\nelif k == 'b':\n    print(1)\n",
    ),
    "a list of names": ("n = ['a']\n", "n = ['a', 'b', 'c']\n", "n = ['a', 'b', 'd']\n", "n = ['a', 'b', 'd', 'c']\n"),
    "CRLF upstream": ("a = 1\nb = 2\n", "a = 1\nb = 3\nc = 4\n", "a = 5\r\nb = 2\r\n", "a = 5\r\nb = 3\r\nc = 4\r\n"),
    "no last newline": ("a = 1\nb = 2", "a = 1\nb = 3", "a = 5\nb = 2", "a = 5\nb = 3"),
    "wide characters": (
        "dict(a='é🙂')\n",
        "dict(a='é🙂', b=1)\n",
        "dict(c='ü', a='é🙂')\n",
        "dict(c='ü', a='é🙂', b=1)\n",
    ),
}

CONFLICTS = {
    "both add at one place of a string": ('A = """\na\n"""\n', 'A = """\na\nb\n"""\n', 'A = """\na\nc\n"""\n'),
    "one value": ("a = 1\n", "a = 2\n", "a = 3\n"),
    "one keyword": ("dict(a=1)\n", "dict(a=1, b=2)\n", "dict(b=3, a=1)\n"),
    "one key": (
        "T = {\n    'a': 1,\n}\n",
        "T = {\n    'a': 1,\n    'b': 2,\n}\n",
        "T = {\n    'b': 3,\n    'a': 1,\n}\n",
    ),
    "one new function": (
        "a = 1\nb = 2\n",
        "a = 1\nb = 2\n\n\ndef f():\n    return 1\n",
        "def f():\n    return 2\n\n\na = 1\nb = 2\n",
    ),
    "a removed function": ("def f():\n    return 1\n\n\nb = 2\n", "def f():\n    return 2\n\n\nb = 2\n", "b = 2\n"),
    "a changed line that we remove": ("a = 1\nprint(a)\nb = 2\n", "a = 1\nb = 2\n", "a = 1\nprint(a, a)\nb = 2\n"),
    "a name that is gone": (
        "import os\n\n\ndef f(x):\n    x.a()\n    return x\n",
        "import os\n\n\ndef f(x):\n    x.a()\n    os.sync()\n    return x\n",
        "def f(x):\n    x.a()\n    return x\n",
    ),
    "an import that we remove, in other words": ("import heavy\na = 1\n", "a = 1\n", "from heavy.io import b\na = 1\n"),
    "two additions to a command line": ("c = ['a']\n", "c = ['a', '--dp', '2']\n", "c = ['a', '--tp', '2']\n"),
    "one flag of a command line": (
        "c = ['a', '-q']\n",
        "c = ['a', '-q', '--dp', '2']\n",
        "c = ['a', '--dp', '4', '-q']\n",
    ),
    "a call that we remove, moved and changed": (
        "def f(x):\n    x.check()\n    x.a()\n    x.b()\n",
        "def f(x):\n    x.a()\n    x.b()\n",
        "def f(x):\n    x.a()\n    x.b()\n    x.check(strict=True)\n",
    ),
    "an argument that we remove, in other words": (
        "o = {}\ndict(a=1, b=2)\n",
        "o = {}\ndict(a=1)\n",
        "o = {}\ndict(a=1, **o)\n",
    ),
    "a branch that upstream has widened": (
        "k = input()\nif k == 'a':\n    pass\n",
        "k = input()\nif k == 'a':\n    pass\nelif k == 'c':\n    exit()\n",
        "k = input()\nif k in ('a', 'c'):\n    pass\n",
    ),
    "an attribute and a method": (
        "class A:\n    def a(self):\n        self.x = 1\n",
        "class A:\n    def a(self):\n        self.x = 1\n        self.size = 5\n",
        "class A:\n    def a(self):\n        self.x = 1\n    def size(self): pass\n",
    ),
    "a method that has become a property": (
        "class A:\n    def size(self): return self.x\n",
        "class A:\n    def size(self): return self.x\nprint(A().size())\n",
        "class A:\n    @property\n    def size(self): return self.x\n",
    ),
    "a constant that is no longer read": ("A = 1\nprint(A)\n", "A = 2\nprint(A)\n", "A = 1\nprint(5)\n"),
    "a local that is set only in a branch now": (
        "def f(x):\n    a = x.a\n    x.b()\n    x.c()\n",
        "def f(x):\n    a = x.a\n    x.b()\n    print(a)\n    x.c()\n",
        "def f(x):\n    if x:\n        a = x.a\n    x.b()\n    x.c()\n",
    ),
    "one flag": (
        "def f(p):\n    p.add_argument('--a')\n",
        "def f(p):\n    p.add_argument('--a')\n    p.add_argument('--wait', type=int)\n",
        "def f(p):\n    p.add_argument('-w', '--wait', help='Seconds.')\n    p.add_argument('--a')\n",
    ),
    "one member's value": (
        "import enum\nclass K(enum.Enum):\n    A = 1\n",
        "import enum\nclass K(enum.Enum):\n    A = 1\n    B = 2\n",
        "import enum\nclass K(enum.Enum):\n    A = 1\n    C = 2\n",
    ),
    "two calls at one place": (
        "def f(x):\n    return x\n",
        "def f(x):\n    x.sync()\n    return x\n",
        "def f(x):\n    x.fork()\n    return x\n",
    ),
    "branches that may both fit": (
        "k = len('')\nif k < 0:\n    pass\n",
        "k = len('')\nif k < 0:\n    pass\nelif k < 5:\n    print(1)\n",
        "k = len('')\nif k < 0:\n    pass\nelif k < 9:\n    exit()\n",
    ),
    "our call, at another place": (
        "def f(x):\n    x.a()\n    x.b()\n",
        "def f(x):\n    x.sync()\n    x.a()\n    x.b()\n",
        "def f(x):\n    x.a()\n    x.b()\n    x.sync()\n",
    ),
    "our calls, in another order": (
        "def f(x):\n    return x\n",
        "def f(x):\n    x.a()\n    x.b()\n    return x\n",
        "def f(x):\n    x.b()\n    x.a()\n    return x\n",
    ),
    "a move of what upstream has removed": (
        "def f(x):\n    x.a()\n    x.b()\n    x.c()\n",
        "def f(x):\n    x.b()\n    x.c()\n    x.a()\n",
        "def f(x):\n    x.b()\n    x.c()\n",
    ),
    "a value in another unit": ("WAIT_S = 30\n", "WAIT_S = 600\n", "WAIT_MS = 30 * 1000\n"),
    "one expression": ("a = b = 1\nc = a + 2\n", "a = b = 1\nc = a + 3\n", "a = b = 1\nc = -b + 2\n"),
    "a longer result, and a new caller": (
        "def f(x):\n    return x.a\n",
        "def f(x):\n    return x.a, x.b\n",
        "def f(x):\n    return x.a\ndef g(x):\n    x.c = f(x)\n",
    ),
    "parameters that upstream has swapped": (
        "def f(a, b):\n    return a - b\n",
        "def f(a, b):\n    return a - b\nprint(f(1, 2))\n",
        "def f(b, a):\n    return a - b\n",
    ),
    "a new parameter in the place of ours": (
        "def f(a):\n    return a\n\n\nf(1)\n",
        "def f(a, ours=0):\n    return a\n\n\nf(1, 2)\n",
        "def f(a, theirs=0):\n    return a\n\n\nf(1)\n",
    ),
}


@pytest.mark.parametrize("case", MERGES)
def test_both_sides_edits_are_kept(upgrade, case):
    *versions, merged = MERGES[case]
    assert upgrade.rebased(*versions) == {MODULE: merged}


@pytest.mark.parametrize("case", CONFLICTS)
def test_a_real_disagreement_is_left_to_the_user(upgrade, case):
    assert upgrade.conflict(*CONFLICTS[case]).file == MODULE
    assert "<<<<<<<" in (upgrade.conflict_folder / "case" / MODULE).read_text()


def test_a_file_that_is_no_python_is_merged_by_lines(upgrade):
    old, ours, new = ({"pkg/pins.txt": text} for text in ("a\nb\nc\nd\n", "a\nb\nc==2\nd\n", "a==1\nb\nc\nd\n"))
    assert upgrade.rebased(old, ours, new) == {"pkg/pins.txt": "a==1\nb\nc==2\nd\n"}


def test_lines_are_not_followed_under_another_heading(upgrade):
    keys = "  a: 1\n  b: 1\n  wait: {}\n  c: 1\n"
    texts = [
        "train:\n" + keys.format(30),
        "train:\n" + keys.format(600),
        "train:\n  wait: 31\neval:\n" + keys.format(30),
    ]
    assert "another heading" in upgrade.conflict(*({"pkg/a.yaml": text} for text in texts)).message
