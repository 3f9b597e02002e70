"""Hunks on code that stands more than once."""

import json
import re
from textwrap import indent

import pytest
from support.diffs import git_diff, use_diff
from support.project import patch, states


def function(name, limit=30):
    body = f"a = 0\nb = 0\nc = 1\nlimit = {limit}\na += 1\nb += 1\nreturn limit\n\n\n"
    return f"def {name}(sock):\n" + indent(body, "    ")


def methods(*functions):
    return "class Link:\n" + indent("".join(functions), "    ")


def padding(count):
    return "".join(f"X{number} = {number}\n" for number in range(count))


SEND, RECV, NEW_RECV = function("send"), function("recv"), function("recv", 600)


def make_diff(project, old, new, *options, driver=False, index=True):
    project.write({"pkg/mod.py": old, ".gitattributes": "*.py diff=python\n" if driver else ""})
    diff, _ = git_diff(project, {"pkg/mod.py": new}, command=("diff", *options))
    use_diff(project, diff if index else re.sub(rb"index .*\n", b"", diff))


def patched(project, source):
    project.source(source)
    return project.settles()["pkg/mod.py"].decode()


def drift(project, source):
    project.source(source)
    (result,) = project.apply().patches
    assert result.state == "drifted"
    assert project.module.read_text() == source
    return result.message


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("send", [SEND, function("send", 600)])
def test_the_heading_names_the_function(project, index, send):
    make_diff(project, SEND + RECV, SEND + NEW_RECV, index=index)
    moved = padding(10) + send + RECV.replace("sock", "sock, flags")
    assert patched(project, moved) == padding(10) + send + NEW_RECV.replace("sock", "sock, flags")


@pytest.mark.parametrize("recv", ["", function("recv", 45)])
@pytest.mark.parametrize("send", [SEND, function("send", 600)])
def test_only_a_twin_fits(project, send, recv):
    make_diff(project, SEND + RECV, SEND + NEW_RECV)
    assert "hunk 1 of 1" in drift(project, padding(10) + send + recv)


def test_methods_need_the_python_driver_or_the_hash(project):
    make_diff(project, methods(SEND, RECV), methods(SEND, NEW_RECV))
    assert patched(project, methods(SEND, RECV)) == methods(SEND, NEW_RECV)
    assert "2 that fit, at lines 13, 23" in drift(project, padding(10) + methods(SEND, RECV))
    assert "13 (patched), 23" in drift(project, padding(10) + methods(function("send", 600), RECV))
    assert "may be what it meant" in drift(project, padding(10) + methods(SEND, function("recv", 45)))


def test_the_python_driver_names_the_method(project):
    make_diff(project, methods(SEND, RECV), methods(SEND, NEW_RECV), driver=True)
    assert patched(project, padding(10) + methods(SEND, RECV)) == padding(10) + methods(SEND, NEW_RECV)


def test_another_hunk_gives_the_offset(project):
    top = padding(9)
    new_top = top.replace("= 4", "= 40")
    make_diff(project, top + methods(SEND, RECV), new_top + methods(SEND, NEW_RECV))
    moved = "import os\n" * 10
    assert patched(project, moved + top + methods(SEND, RECV)) == moved + new_top + methods(SEND, NEW_RECV)


def test_a_distant_twin_is_drift(project):
    between = padding(60)
    make_diff(project, methods(SEND, between, RECV), methods(SEND, between, NEW_RECV))
    project.source(padding(1) + methods(SEND, between, RECV))
    assert accepted(project, "ambiguous").ok
    assert project.module.read_text() == padding(1) + methods(SEND, between, NEW_RECV)


@pytest.mark.parametrize("context", ["-U0", "-U3"])
def test_the_hash_is_followed_through_an_earlier_patch(project, context):
    new = methods(SEND, RECV.replace("c = 1\n", "c = 1\n    d = 2\n"))
    make_diff(project, methods(SEND, RECV), new, context)
    earlier = patch(f"- text: {{find: 'class Link:', with: {json.dumps(padding(10) + 'class Line:')}}}", id="first")
    project.spec(earlier, patch("- diff: {path: fix.patch}", target=""))
    assert patched(project, methods(SEND, RECV)) == padding(10) + new.replace("Link", "Line")


def test_a_method_of_the_same_name_in_another_class(project):
    other = padding(60) + methods(RECV).replace("Link", "Other")
    make_diff(project, methods(RECV) + other, methods(NEW_RECV) + other, driver=True)
    assert "may be what it meant" in drift(project, methods("def recv(sock):\n" + "    pass\n" * 9) + other)


def test_a_diff_that_renames_its_own_heading(project):
    old = RECV.replace("    a = 0\n", indent(padding(9), "    "))
    new = old.replace("recv", "receive").replace("30", "600")
    make_diff(project, old, new)
    assert patched(project, "import os\n" + old) == "import os\n" + new


def test_a_heading_that_only_names_the_code_above(project):
    make_diff(project, SEND + padding(6), SEND + padding(6).replace("= 1", "= 10"))
    assert patched(project, RECV + padding(6)) == RECV + padding(6).replace("= 1", "= 10")


@pytest.mark.parametrize("new", [RECV.replace("    c = 1\n", ""), RECV.replace("c = 1\n", "c = 1\n    d = 2\n")])
def test_hunks_without_context_do_not_move(project, new):
    make_diff(project, RECV, new, "-U0")
    assert patched(project, RECV) == new
    assert "no context" in drift(project, "import os\n" + RECV)


def test_a_replacement_without_context_moves_only_if_it_is_unique(project):
    make_diff(project, RECV, NEW_RECV, "-U0")
    assert "no context" in drift(project, SEND + RECV)
    project.source("import os\n" + RECV)
    assert accepted(project, "ambiguous").ok
    assert project.module.read_text() == "import os\n" + NEW_RECV


def test_a_removal_without_context_or_hash_is_weak_evidence(project):
    make_diff(project, RECV, RECV.replace("    c = 1\n", ""), "-U0", index=False)
    assert "no context" in drift(project, "import os\n" + RECV)
    project.source(RECV.replace("c = 1", "c = 2"))
    assert states(accepted(project, "unproven")) == ["present"]


def test_every_conflict_is_named(project):
    old = padding(40)
    make_diff(project, old, old.replace("= 5\n", "= 0\n").replace("= 20", "= 0").replace("= 35", "= 0"))
    message = drift(project, old.replace("= 4\n", "= 44\n").replace("= 35", "= 53"))
    assert re.findall(r"hunk (\d) of 3 to find `(.*?)`", message) == [("1", "X4 = 4"), ("3", "X35 = 35")]


def flags(names):
    call = 'dict(\n    "--{0}",\n    action="store_true",\n    help="Use {0}.",\n)\n'
    return "".join(map(call.format, names))


def test_boilerplate_alone_is_no_near_miss(project):
    make_diff(project, padding(20) + flags("abcdefghijklmno"), padding(20) + flags("abcdefgXhijklmno"))
    assert patched(project, flags("abcdefghijklmno")) == flags("abcdefgXhijklmno")


def accepted(project, code):
    """The patch drifts with this code. Its result once the spec accepts that."""
    (result,) = project.apply().patches
    assert (result.state, result.code) == ("drifted", code)
    project.spec_path.write_text(
        project.spec_path.read_text().replace("    steps:", f"    {result.accept}\n    steps:")
    )
    return project.apply()
