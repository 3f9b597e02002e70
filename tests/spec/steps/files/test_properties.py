"""What holds for every step, on generated code with odd layout and on standard-library files."""

import ast
import difflib
import json
import sysconfig
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.project import Project, patch, write_files

STRUCTURAL = {
    "set_argument": {"call": "wait_for", "name": "timeout", "from": 30, "to": 600},
    "set_argument (added)": {"call": "wait_for", "name": "tries", "at_least": 3},
    "set_value": {"in": "Host.target", "name": "limit", "at_least": 600},
    "insert": {"in": "Host.target", "at": "start", "code": "if limit is None:\n    return '''a\n b'''"},
    "insert (after)": {"after": "wait_for($$$A)", "code": "print('done')"},
    "replace": {"find": "scale_by($X)", "with": "$X * 20202"},
    "replace (wrap)": {
        "find": "wait_for($$$A)",
        "with": "try:\n    wait_for($$$A)\nexcept FloatingPointError:\n    pass",
    },
    "delete": {"find": "noisy_log($$$A)"},
    "add_import": {"code": "import zz_added"},
    "lazy_import": {"module": "zz_heavy", "error": "No."},
}
STEPS = {
    **STRUCTURAL,
    "text": {"find": "zz_heavy", "with": "zz_light"},
    "add_file": {"file": "pkg/new.py", "content": "X = 1\n"},
    "diff": {"path": "fix.patch"},
}
NOISE = [
    "",
    "# wait_for(timeout=30) \\",
    "\fz = 'é'",
    "(z): int = 1",
    "z = '''\n  wait_for()\n'''",
    "z = 1 + \\\n  2",
    "try: pass\nexcept OSError : pass",
    "z = 1;",
    "z = [\n# é\n1,\n      ]",
]
LIBRARY = ["bisect", "colorsys", "contextlib", "fnmatch", "heapq", "netrc", "queue", "sched", "shlex", "textwrap"]


@st.composite
def files(draw):
    """Text before, the code that the steps work on, and text after."""

    def pick(*choices):
        return draw(st.sampled_from(choices))

    unit = pick("    ", "  ", "\t")
    gap = pick(" ", "", f"  # é\n{unit}   ", "\n")
    body = draw(
        st.permutations(
            [
                f"wait_for({gap}'é',{gap}timeout{pick('=', ' = ')}30{pick('', ',')}{gap})",
                f"noisy_log({gap}1)",
                f"y = 2 ** scale_by({gap}{pick('limit', '(limit)', 'limit + 1', '-limit')})",
                "Heavy()",
            ]
        )
    )
    body = pick([], ['"""Doc."""']) + body
    suite = pick(
        " " + "; ".join(body) + pick("", ";"),
        "".join(f"\n{unit * 2}{line}{pick('', '  # c', chr(10))}" for line in body),
    )
    code = (
        f"from zz_heavy import {pick('Heavy', '(Heavy,)')}\nclass Host:\n{unit}def target(self, limit = 30):{suite}\n"
    )
    library = Path(sysconfig.get_path("stdlib"), f"{pick(*LIBRARY)}.py").read_text(encoding="utf-8")
    head, tail = pick("z = 0\n", library) + pick(*NOISE) + "\n", pick(*NOISE) + pick("", "\n")
    ending = pick("\n", "\r\n")
    return [part.replace("\n", ending) for part in (head, code, tail)], pick("utf-8", "utf-8-sig")


def patched(name, source):
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        lines = source.decode("utf-8").replace("\n", "\n\0").split("\0")
        diff = difflib.unified_diff(
            lines, [line.replace("zz_heavy", "zz_light") for line in lines], "a/pkg/mod.py", "b/pkg/mod.py", n=1
        )
        write_files(folder, {"fix.patch": "".join(diff)})
        project.source(source)
        project.spec(patch(f"- {name.split()[0]}: {json.dumps(STEPS[name])}"))
        return project.settles()["pkg/mod.py"]  # which also applies twice, and reverts


@pytest.mark.parametrize("name", STEPS)
@given(files())
def test_every_step(name, file):
    (head, code, tail), encoding = file
    source = (head + code + tail).encode(encoding)
    result = patched(name, source)
    compile(result, "result", "exec")
    text = result.decode(encoding)
    if name == "add_import":
        ending = "\r\n" if "\r" in code else "\n"
        assert text.replace(f"import zz_added{ending}", "", 1) == head + code + tail
    else:
        assert text.startswith(head) and text.endswith(tail)
    assert result.startswith(b"\xef\xbb\xbf") == (encoding == "utf-8-sig")
    assert "\n" not in text.replace("\r\n", "") or "\r" not in code
    if name in STRUCTURAL:
        reformatted = ast.unparse(ast.parse(source)).encode()
        assert ast.dump(ast.parse(patched(name, reformatted))) == ast.dump(ast.parse(result))
