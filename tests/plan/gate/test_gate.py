"""Every step's result passes one gate. Python itself judges the examples: each harm shows when the code runs."""

import difflib
import subprocess
import sys

import pytest
from support.project import block, patch, states, write_files

from imagepatch.plan.gate.ty import program

LIB = block("""
    import dataclasses
    def connect(host, retries=3): return host, retries
    def traced(function):
        import functools
        @functools.wraps(function)
        def wrapper(*args, **kwargs): return function(*args, **kwargs)
        return wrapper
    @traced
    def send(data): return data
    async def flush(): return 1
    @dataclasses.dataclass
    class Config:
        port: int = 0
""")
HEAD = "from pkg import lib\n"
# What `main` is made to do, and the code of the drift.
HARMS = [
    ("lib.connect('h', timeout=1)", "bad-call"),
    ("lib.connect()", "bad-call"),
    ("lib.connect('h', host='i')", "bad-call"),
    ("lib.send(1, flush=True)", "bad-call"),
    ("lib.Config(address='h')", "bad-call"),
    ("print(retries)", "undefined-name"),
    ("from pkg.lib import disconnect", "missing-import"),
    ("import pkg.gone", "missing-import"),
    ("lib.disconnect()", "missing-attribute"),
    ("lib.Config().address", "missing-attribute"),
    ("'a' + 1", "bad-operation"),
]
HARMLESS = [
    "lib.connect('h', retries='many')",
    "lib.Config(port='any')",
    "lib.send(data=1)",
    "getattr(lib, 'disconnect', None)",
    "try:\n    from pkg.lib import disconnect\nexcept ImportError:\n    pass",
]


def fails(project):
    return project.python("try:\n import pkg.mod; pkg.mod.main()\nexcept Exception:\n print('fails')") == "fails"


def module(code):
    return HEAD + "def main():\n" + "".join(f"    {line}\n" for line in code.splitlines()) + "    return 0\n"


def steps_for(project, kind, code):
    """Several ways to make `main` run the code."""
    quoted = '"' + code.replace("\n", "\\n") + '"'
    if kind == "diff":
        lines = difflib.unified_diff(module("").splitlines(True), module(code).splitlines(True), *["pkg/mod.py"] * 2)
        write_files(project.folder, {"fix.patch": "".join(lines)})
    return {
        "insert": f"- insert: {{in: main, at: start, code: {quoted}}}",
        "replace": f'- replace: {{find: return 0, with: {quoted[:-1]}\\nreturn 1"}}',
        "text": f'- text: {{find: return 0, with: {quoted[:-1]}; return 1"}}',
        "diff": "- diff: {path: fix.patch}",
    }[kind]


@pytest.mark.parametrize("kind", ["insert", "replace", "text", "diff"])
@pytest.mark.parametrize(("code", "expected"), HARMS)
def test_harm_is_drift_whichever_step_does_it(project, kind, code, expected):
    project.write({"pkg/lib.py": LIB})
    target = {"target": ""} if kind == "diff" else {}
    assert project.objection(module(""), steps_for(project, kind, code), **target).code == expected
    assert fails(project)


@pytest.mark.parametrize("code", HARMLESS)
def test_what_only_a_type_checker_dislikes_goes_in(project, code):
    project.write({"pkg/lib.py": LIB})
    project.edit(module(""), steps_for(project, "insert", code))
    assert not fails(project)


@pytest.mark.parametrize(
    ("user", "step", "expected"),
    [
        ("from pkg.mod import f\nf(1, b=2)", 'text: {find: "b=0", with: "c=0"}', "bad-call"),
        ("from pkg import mod\nmod.f(1)", "add_parameter: {in: f, code: c, after: a}", "bad-call"),
        ("from pkg.mod import A\nA().close()", "rename: {name: A.close, to: stop}", "missing-attribute"),
        ("import pkg.mod\npkg.mod.LIMIT", "delete: {find: LIMIT = 1}", "missing-attribute"),
    ],
)
def test_a_user_in_another_module_is_checked(project, user, step, expected):
    project.write({"pkg/user.py": user})
    source = "LIMIT = 1\ndef f(a, b=0): pass\nclass A:\n    def close(self): pass\n"
    result = project.objection(source, f"- {step}")
    assert result.code == expected and "user" in f"{result.files} {result.message}"
    assert project.python("try:\n import pkg.user\nexcept Exception:\n print('fails')") == "fails"


REGISTRY = block("""
    import builtins, gettext
    from pkg import lib
    def register(cls): setattr(lib, cls.__name__, cls)
    @register
    class Volume: pass
    gettext.install("pkg")
    builtins.shout = print
""")


@pytest.mark.parametrize(
    ("code", "is_harm"),
    [
        ("lib.Volume()", False),
        ("lib.Snapshot()", True),
        ("print(lib.TMP)", False),
        ("print(lib.STALE)", True),
        ("_('b')", False),
        ("shout('b')", False),
        ("whisper('b')", True),
        ("asyncio.new_event_loop().start_serving_pipe  # type: ignore", False),
        ("lib.Config().address  # type: ignore", True),
    ],
)
def test_a_name_may_be_made_at_run_time(project, code, is_harm):
    project.write({"pkg/lib.py": LIB, "pkg/registry.py": REGISTRY})
    project.write({"pkg/a.py": HEAD + "print(lib.TMP, lib.STALE)\n", "pkg/b.py": HEAD + "print(lib.TMP)\n"})
    project.source(f"import asyncio\n{module('')}def other(): return _('a'), shout('a'), whisper('a')\n")
    project.spec(patch(steps_for(project, "insert", code)))
    assert states(project.apply()) == ["drifted" if is_harm else "applied"]


def test_a_flag_may_start_as_false_for_upstreams_code_to_set(project):
    source = "def f(x):\n    if x:\n        done = x.run()\n    return x\n"
    steps = "- insert: {in: f, at: start, code: done = False}\n- insert: {before: return x, code: print(done)}"
    assert "print(done)" in project.edit(source, steps)


def test_a_dataclass_may_inherit_fields_from_a_library_that_is_not_installed(project):
    header = "import dataclasses\nfrom absent import Base\n@dataclasses.dataclass\n"
    source = header + "class Out(Base):\n    a: int = 0\nOut(a=1)\n"
    assert "loss=2" in project.edit(source, "- add_item: {to: Out($$$_), code: loss=2}")


def test_an_error_that_upstream_has_already_is_not_ours(project):
    assert "A = 2" in project.edit("A = 1\ndef f(): return gone(f(1))\n", "- set_value: {name: A, to: 2}")


def test_a_later_patch_may_supply_what_an_earlier_one_needs(project):
    project.source("def f(a): pass\ndef g(): f(1)\n")
    project.spec(
        patch("- add_item: {to: f($$$_), code: b=2}", "call"), patch("- add_parameter: {in: f, code: b=0}", "callee")
    )
    assert states(project.apply()) == ["applied", "applied"]


def test_only_the_patch_that_does_harm_is_left_out_after_an_overlay(project):
    project.source("A = 1\ndef f(a): pass\ndef g(): f(1)\n")
    project.spec(patch("- add_item: {to: f($$$_), code: b=2}", "bad"), patch("- set_value: {name: A, to: 2}", "good"))
    result = project.apply(after_overlay=True)
    assert result.ok and states(result) == ["drifted", "applied"]
    assert project.module.read_text() == "A = 2\ndef f(a): pass\ndef g(): f(1)\n"


@pytest.mark.parametrize(
    ("source", "step", "expected"),
    [
        ("def f(): return 1\n", "insert: {at: start, code: 'def f(): return 2'}", "overwritten"),
        ("A = 1\n", "insert: {at: start, code: A = 2}", "overwritten"),
        (
            "try:\n    from os import sep as A\nexcept ImportError:\n    A = 1\n",
            "set_value: {name: A, to: 2}",
            "overwritten",
        ),
        (
            "import time\ndef f():\n    return time.time()\n",
            "insert: {in: f, at: start, code: time = 5}",
            "captured-name",
        ),
        ("async def g(): pass\ndef f():\n    return 1\n", "insert: {in: f, at: start, code: g()}", "never-runs"),
    ],
)
def test_what_a_type_checker_does_not_see(project, source, step, expected):
    result = project.outcome(source, f"- {step}")
    assert (result.state, result.code) == ("drifted", expected)


@pytest.mark.parametrize(
    ("name", "content", "good", "bad"),
    [
        ("a.json", '{"a": OLD1}', "2", "2,"),
        ("a.toml", "a = OLD1\n", '"x"', "x"),
        ("a.yaml", "a: !own OLD1\nb: 1\n", "[x]", "[x"),
    ],
)
def test_a_data_file_must_still_parse(project, name, content, good, bad):
    project.write({f"pkg/{name}": content.replace("OLD1", "31")})
    step = "- text: {{find: '31', with: '{}'}}"
    assert project.outcome("", step.format(bad), target=f"file: pkg/{name}").code == "broken-file"
    project.spec(patch(step.format(good), target=f"file: pkg/{name}"))
    assert states(project.apply()) == ["applied"]


def test_a_data_file_that_never_parsed_may_be_edited(project):
    project.write({"pkg/a.json": '{"a": {{ port }}, "b": 31}'})
    project.spec(patch("- text: {find: '31', with: '32'}", target="file: pkg/a.json"))
    assert states(project.apply()) == ["applied"]


def test_accepting_one_code_does_not_accept_another(project):
    steps = "- insert: {in: f, at: start, code: 'f(1); gone()'}"
    first = project.outcome("def f():\n    return 1\n", steps)
    second = project.outcome("def f():\n    return 1\n", steps, extra=first.accept)
    assert {first.code, second.code} == {"bad-call", "undefined-name"}
    assert second.accept == f"accept: [{first.code}, {second.code}]"


@pytest.mark.parametrize("code", ["not-found", "bad-cal"])
def test_only_harm_and_doubt_can_be_accepted(project, code):
    project.spec(patch("- set_value: {name: A, to: 2}", extra=f"accept: [{code}]"))
    assert "imagepatch.yaml:6" in project.cli("apply", code=2).stderr


def test_the_targets_own_settings_do_not_silence_the_checker(project):
    project.write({"ty.toml": "[rules]\nall = 'ignore'\n", ".gitignore": "*\n", "pkg/.ignore": "*\n"})
    steps = "- insert: {in: f, at: start, code: 'f(1)  # type: ignore'}"
    assert project.outcome("def f():\n    return 1\n", steps).code == "bad-call"


def test_our_own_packages_are_not_taken_for_the_targets(project):
    """The target has no PyYAML, so nothing is known of it."""
    assert "yaml.gone" in project.edit(
        "def f():\n    return 1\n", "- insert: {in: f, at: start, code: 'import yaml; yaml.gone()'}"
    )


def test_a_run_with_nothing_to_do_starts_no_checker(project, monkeypatch):
    project.edit("A = 1\n", "- set_value: {name: A, to: 2}")
    monkeypatch.setattr(subprocess, "Popen", lambda *arguments, **options: pytest.fail(f"started {arguments}"))
    assert states(project.apply()) == ["present"]


def test_a_checker_that_fails_is_doubt(project, monkeypatch):
    write_files(project.folder, {"crash": "#!/bin/sh\nexit 101\n"})
    (project.folder / "crash").chmod(0o755)
    monkeypatch.setattr(program, "find_ty", lambda: str(project.folder / "crash"))
    assert (
        project.objection("def f(): return 1\n", "- replace: {find: return 1, with: return f(2)}").code == "unchecked"
    )


def test_newer_syntax_is_named(project):
    syntax = "type Pair = tuple\n" if sys.version_info < (3, 12) else "name = t'{1}'\n"
    result = project.outcome(f"{syntax}A = 1\n", "- set_value: {name: A, to: 2}")
    assert result.code == "newer-python" and "run imagepatch on Python 3.1" in result.hint


@pytest.mark.parametrize(
    ("rest", "code", "expected"),
    [
        ("def make(): return A()\n", "make().stop()", "missing-attribute"),
        ("", "self.link.open(1)", "bad-call"),
        ("def user():\n    a, b = A().main()\n", "return 1, 2, 3", "bad-operation"),
    ],
)
def test_an_edit_inside_a_function_is_checked_with_what_it_uses_and_what_uses_it(project, rest, code, expected):
    source = block("""
        class Link:
            def open(self): pass
        class A:
            def __init__(self):
                self.link = Link()
            def main(self):
                return 1, 2
    """)
    new = code if code.startswith("return") else f"{code}; return 3, 4"
    assert project.outcome(source + rest, f"- text: {{find: 'return 1, 2', with: '{new}'}}").code == expected
