"""Turning edits into a spec."""

import ast
import sys
import zipfile

import pytest
import yaml
from support.downloads import wheel
from support.project import block, cli, commit_all, contents, git, run, write_files

SOURCE = block("""
    import os
    from heavy import Engine
    LIMIT = 30
    class A:
        def run(self, tries=1):
            wait(timeout=30)
            print("noisy")
            if os.name == "nt":
                return Engine()
            return None
    def other():
        wait(timeout=30)
""")


def captured(project, *arguments):
    cli("capture", *arguments, "--output", project.spec_path)
    return [step for patch in yaml.safe_load(project.spec_path.read_text())["patches"] for step in patch["steps"]]


def in_run(**keys):
    return {"in": "A.run", **keys}


@pytest.mark.parametrize(
    ("edits", "step"),
    [
        ({"LIMIT = 30": "LIMIT = 60"}, {"set_value": {"name": "LIMIT", "from": 30, "to": 60}}),
        ({"tries=1": "tries=5"}, {"set_value": {"in": "A.run", "name": "tries", "from": 1, "to": 5}}),
        (
            {"timeout=30": "timeout=600"},
            {"set_argument": {"in": "A.run", "call": "wait", "name": "timeout", "from": 30, "to": 600}},
        ),
        ({'"noisy"': '"noisy", flush=True'}, {"add_item": in_run(to="print($$$_)", code="flush=True")}),
        ({'        print("noisy")\n': ""}, {"delete": in_run(find="print('noisy')")}),
        ({'== "nt"': '!= "posix"'}, {"replace": in_run(**{"find": "os.name == 'nt'", "with": 'os.name != "posix"'})}),
        ({"import os": "import sys\nimport os"}, {"add_import": {"code": "import sys"}}),
        (
            {"import Engine": "import Engine, Pool"},
            {"add_item": {"to": "from heavy import $$$_", "after": "Engine", "code": "Pool"}},
        ),
        (
            {"other():\n": "other():\n    # why\n    print()\n"},
            {"insert": {"in": "other", "at": "start", "code": "# why\nprint()"}},
        ),
        (
            {"        if os": "        tries += 1\n        if os"},
            {
                "insert": in_run(
                    between={"after": "print($$$_)", "before": "if os.name == 'nt': $$$_"}, code="tries += 1"
                )
            },
        ),
        (
            {"        return None": "        elif tries: pass\n        return None"},
            {"insert": in_run(after="if os.name == 'nt': $$$_", code="elif tries: pass")},
        ),
        (
            {"other():\n": "other():\n    with Engine():\n    "},
            {"wrap": {"in": "other", "with": "with Engine():\n    $$$BODY"}},
        ),
        (
            {"from heavy import Engine\n": "", "return Engine": "from heavy import Engine\n            return Engine"},
            {"lazy_import": {"module": "heavy"}},
        ),
        ({"def other": "async def other"}, None),
        ({"def other": "@print\ndef other"}, None),
        ({"def other": "def _other"}, {"rename": {"name": "other", "to": "_other"}}),
        ({"tries=1": "tries=1, more=2"}, {"add_parameter": {"in": "A.run", "code": "more=2"}}),
    ],
)
def test_each_edit_gets_the_most_specific_step(project, edits, step):
    project.source(SOURCE.replace("LIMIT = 30", "LIMIT = 30\nwait = print"))
    commit_all(project.tree)
    edited = project.module.read_text()
    for old, new in edits.items():
        edited = edited.replace(old, new, 1)
    project.source(edited)
    steps = captured(project, project.tree)
    assert steps == [step] if step else "diff" not in steps[-1]
    git(project.tree, "checkout", ".")
    assert project.apply().ok
    assert ast.dump(ast.parse(project.module.read_text())) == ast.dump(ast.parse(edited))


def test_other_files_and_a_diff_as_the_source(project):
    project.write({"pkg/mod.py": "A = 1\n", "pkg/pins.txt": "a\n", "pkg/old.txt": "x"})
    commit_all(project.tree)
    project.write({"pkg/mod.py": "A = 2\n", "pkg/pins.txt": "b\n", "pkg/new.py": "B = 1\n"})
    (project.tree / "pkg/old.txt").unlink()
    wanted = contents(project.tree / "pkg")
    git(project.tree, "add", "-A")
    write_files(project.folder, {"old.diff": git(project.tree, "diff", "--cached")})
    git(project.tree, "reset", "--hard")
    steps = captured(project, "--diff", project.folder / "old.diff", "--path", project.tree)
    assert [next(iter(step)) for step in steps] == ["set_value", "add_file", "diff"]
    assert project.apply().ok and contents(project.tree / "pkg") == wanted
    assert "exists already" in cli("capture", project.tree, "-o", project.spec_path, code=2).stderr


def test_a_broken_edit_writes_nothing(project):
    project.source("A = 1\n")
    commit_all(project.tree)
    project.source("A = (\n")
    assert "can't be captured" in cli("capture", project.tree, "-o", project.spec_path, code=2).stderr
    assert not project.spec_path.exists()


@pytest.mark.downloads
def test_edits_to_a_real_wheel_survive_reformatting_where_git_apply_fails(project):
    original, name = wheel("verl==0.9.1"), "verl/experimental/reward_loop/router/inner_sglang_router.py"
    run(sys.executable, "-m", "venv", "--without-pip", project.folder / "venv")
    run(
        "uv",
        "pip",
        "install",
        "--python",
        project.folder / "venv",
        "--no-deps",
        "--offline",
        "--link-mode",
        "copy",
        original,
    )
    installed = next(project.folder.glob(f"venv/lib/*/site-packages/{name}"))
    before = edited = installed.read_text()
    for old, new in [
        ("timeout: int = 30,", "timeout: int = 600,"),
        ('log_level="warn"', 'log_level="info"'),
        ("assert router_process.is_alive()", "router_process.join(10)\n    print('started')"),
    ]:
        assert old in edited
        edited = edited.replace(old, new)
    installed.write_text(edited)
    steps = captured(project, "--package", "verl", "--wheel", original, "--python", project.folder / "venv")
    assert [next(iter(step)) for step in steps] == ["set_value", "set_argument", "replace"]

    def reformatted(text):
        return ast.unparse(
            ast.parse(text.replace("    router_process.start()", "    added = 1\n    router_process.start()"))
        )

    zipfile.ZipFile(original).extract(name, project.tree)
    commit_all(project.tree)
    project.write({name: edited})
    diff = git(project.tree, "diff")
    project.write({name: reformatted(before)})
    git(project.tree, "apply", "--check", input=diff, code=1)
    assert project.apply().ok
    assert ast.unparse(ast.parse((project.tree / name).read_text())) == reformatted(edited)


def test_a_diff_on_a_src_layout_names_the_module_as_python_does(project):
    project.write({"src/lib/mod.py": "A = 1\n"})
    write_files(project.folder, {"d": "--- a/src/lib/mod.py\n+++ b/src/lib/mod.py\n@@ -1 +1 @@\n-A = 1\n+A = 2\n"})
    captured(project, "--diff", project.folder / "d", "--path", project.tree)
    assert "module: lib.mod" in project.spec_path.read_text()


def kinds(steps):
    return [next(iter(step)) for step in steps]


def test_one_change_is_one_patch_that_goes_in_whole_or_not_at_all(project):
    user = "from pkg.mod import launch\nlaunch(1)\n"
    project.write({"pkg/mod.py": "def launch(a): pass\n", "pkg/user.py": user, "train.py": "STEPS = 1\n"})
    commit_all(project.tree)
    project.write({"pkg/mod.py": "def launch(a, b=0): pass\n", "pkg/user.py": user.replace("1", "1, b=2")})
    project.write({"train.py": "STEPS = 2\n"})
    steps = captured(project, project.tree, "--id", "second")
    targets = [
        {key: values[key] for key in values.keys() & {"module", "file"}} for step in steps for values in step.values()
    ]
    assert targets == [{"module": "pkg.mod"}, {"module": "pkg.user"}, {"file": "train.py"}]
    git(project.tree, "checkout", ".")
    project.source("def start(a): pass\nlaunch = start\n")
    assert [(patch.id, patch.state) for patch in project.apply(after_overlay=True).patches] == [("second", "drifted")]
    assert (project.tree / "pkg/user.py").read_text() == user


def test_only_the_edit_that_needs_a_diff_gets_one_and_the_spec_says_why(project):
    docstring = "".join(f"    line {number}\n" for number in range(20))
    source = f'LIMIT = 1\nprint(1)\n\n\n\n\ndef f():\n    """\n{docstring}    """\n'
    project.source(source)
    commit_all(project.tree)
    project.source(source.replace("line 9", "other").replace("= 1", "= 2  # a comment").replace("print(1)\n", ""))
    assert kinds(captured(project, project.tree)) == ["replace", "delete", "diff"]
    diff = (project.folder / "imagepatch-pkg-mod.patch").read_text()
    assert [line for line in diff.splitlines()[4:] if line[0] in "+-"] == ["-    line 9", "+    other"]
    assert "# pkg/mod.py: a pattern for the edit" in project.spec_path.read_text()
    git(project.tree, "checkout", ".")
    assert b"other" in project.settles()["pkg/mod.py"]


def test_a_binary_file_is_copied(project):
    commit_all(project.tree)
    project.write({"pkg/table.bin": b"\0\xff", "pkg/latin.txt": b"\xe9\n"})
    captured(project, project.tree)
    git(project.tree, "clean", "-fd")
    files = project.settles()
    assert (files["pkg/table.bin"], files["pkg/latin.txt"]) == (b"\0\xff", b"\xe9\n")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--id", "a b"], "--id: 'a b' is not an id"),
        (["--why", " "], "--why: is empty"),
        (["--into", "missing.yaml"], "is not a file"),
        (["--into", "a.yaml", "--output", "b.yaml"], "give one of them"),
    ],
)
def test_bad_flags(project, arguments, said):
    assert said in cli("capture", project.tree, *arguments, code=2, cwd=project.folder).stderr


def test_a_file_outside_the_folder_of_the_packages_gets_a_warning(project):
    project.write({"python/lib/__init__.py": "A = 1\n", "test/test_lib.py": "A = 1\n"})
    commit_all(project.tree)
    project.write({"python/lib/__init__.py": "A = 2\n", "test/test_lib.py": "A = 2\n"})
    said = cli("capture", project.tree, "-o", project.spec_path).stdout
    assert "warning: test/test_lib.py lies outside python/" in said


def test_a_change_of_encoding_is_a_diff(project):
    project.source(b"# coding: latin-1\nA = 1\n")
    commit_all(project.tree)
    project.source("A = 1\nB = '€'\n")
    assert kinds(captured(project, project.tree)) == ["diff"]


def test_an_edit_that_fails_a_check_needs_accept(project):
    project.source("def f(a): pass\ndef g(): f(1)\n")
    commit_all(project.tree)
    project.source("def f(a): pass\ndef g(): f(1, b=2)\n")
    assert "--accept bad-call" in cli("capture", project.tree, "-o", project.spec_path, code=2).stderr
    write_files(project.folder, {"fix.patch": git(project.tree, "diff")})
    git(project.tree, "checkout", ".")
    from_diff = ["capture", "--diff", project.folder / "fix.patch", "--path", project.tree, "-o", project.spec_path]
    assert "--accept bad-call" in cli(*from_diff, code=2).stderr
    cli(*from_diff, "--id", "mine", "--accept", "bad-call")
    project.source("def f(a): pass\ndef g(): f(1, b=gone)\n")
    cli("capture", project.tree, "--into", project.spec_path, "--id", "mine", "--accept", "undefined-name")
    git(project.tree, "checkout", ".")
    assert project.apply().ok and "b=gone" in project.module.read_text()
