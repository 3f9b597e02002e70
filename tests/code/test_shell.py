"""Scripts are read as bash runs them, or their lines are reported."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.project import run

from imagepatch.code.shell import Variables

FOLLOWED = [
    "export A=1 B='two words' C=\"it's\"",
    "A=1\nB=2\nexport A",
    "export A\nA=later",
    "export A=1; export B=$A:${A}x:$Ax # comment\n\n# export C=1",
    "export A=a#b B= C=$ D=\"$\" E='$A' F=\\$A",
    'export A="${A:-"say \\"hi\\" \\$HOME \\`x\\` \\\\ it\'s {x} (y) # z"}"',
    'A=set\nexport A="${A:-"other"}"',
    "E=\nexport A=${E-x} B=${E:-x} C=${E+x} D=${E:+x} F=${U+x} G=${U:-${E:-'a b'}}",
    "export L=/a${L:+:$L}\nexport L=/b${L:+:${L}}",
    'export A="line\nbreak" \\\n  B=con\\\ntinued C="a\\b"',
    "export A=1\nA+=2\nexport A+=3",
    "export A=1 B=2\nunset A\nA=3",
    "A=1 B=$A\nexport C=2 D=$C B",
    "export A=1 &&\n export B=$A",
    "echo 'export A=1'; umask 022; export B=if C=fi",
]


@pytest.mark.parametrize("script", FOLLOWED)
def test_assignments_give_what_bash_gives(script):
    printed = run("env", "-i", "bash", "--norc", "-c", f"{{ {script}\n}} >/dev/null; env -0").stdout
    expected = dict(entry.split("=", 1) for entry in printed.split("\0") if entry)
    for own in ("PWD", "SHLVL", "_"):
        expected.pop(own, None)
    shell = Variables()
    assert shell.read(script) == []
    assert shell.exported() == expected


@pytest.mark.parametrize(
    "code",
    [
        "if [ -d /x ]; then\n  export A=1\n  if true; then export A=2; fi\n  export A=3\nfi",
        "[ -d /x ] && export A=1",
        "true ||\n export A=1",
        "for x in 1 2; do\n export A=1\ndone",
        "case $x in\n a) export A=1;;\n (b)\n export A=2;;\nesac",
        "f() {\n export A=1\n}",
        "function f {\n export A=1\n}",
        "(\n export A=1\n)",
        "cat <<'END'\nit's\nexport A=1\nEND",
        "A=1 program",
        ". /opt/venv/bin/activate",
        'eval "$(conda shell.bash hook)"',
    ],
)
def test_other_code_is_reported_and_what_follows_it_is_read(code):
    shell = Variables()
    assert shell.read(f"export A=0\n\n{code}\nexport B=after") == [3]
    assert shell.exported() == {"A": "0", "B": "after"}


@pytest.mark.parametrize("value", ["$(echo ')' $((1 + 2)))", "`id -u`", "${B%%:*}"])
def test_a_value_that_takes_running_stays_as_it_is_written(value):
    shell = Variables()
    assert shell.read(f'export A="/a:{value}"') == [1]
    assert shell.exported() == {"A": f"/a:{value}"}


@pytest.mark.parametrize("rest", ["export B='open", "return", "B=" + "${B:-" * 5000, "B=x" + "; B=$B$B" * 99])
def test_nothing_is_read_after_an_end(rest):
    shell = Variables()
    assert shell.read(f"export A=1\n{rest}\nexport A=2") == [2]
    assert shell.exported() == {"A": "1"}


@given(st.lists(st.sampled_from([*"A= \n;'\"`\\$(){}#&|", "${A:-", "export ", "if ", "fi", "<<", "&&"])).map("".join))
def test_any_text_can_be_read(script):
    shell = Variables()
    shell.read(f"export FIRST=1\n{script}")
    assert shell.exported()["FIRST"] == "1"
