"""What counts as a sign that a step is in place, when no record says so."""

import pytest
from support.project import cli_json, commit_all, patch, states, write_files

RETRIES = "- text: {find: RETRIES = 1, with: RETRIES = 5}"
PUSH = "- insert: {%s, code: queue.push(1)}"


@pytest.mark.parametrize(
    ("source", "steps"),
    [
        ("# RETRIES = 5 was too many\nRETRIES = 2\n", RETRIES),
        ("ATTEMPTS = 2  # was: RETRIES = 5\n", RETRIES),
        ('"""Set RETRIES = 5 for more."""\nRETRIES = 2\n', RETRIES),
        ('print("try RETRIES = 5")\nRETRIES = int("2")\n', RETRIES),
        ("MAX_RETRIES = 5\nRETRIES = 2\n", RETRIES),
        ("RETRIES = 5.5\n", RETRIES),
        ("# RETRIES = 5\nRETRIES = 2\n", "- text: {regex: 'RETRIES = 1\\b', with: RETRIES = 5}"),
        (
            "def read(job): return load(job.path, fast=True)\ndef show(job): print(job.cached)\n",
            "- replace: {find: load(job.path), with: job.cached}",
        ),
        (
            "def read(x):\n    return json.loads(\n        x, strict=False\n    )\ndef g(y): return fast(y)\n",
            "- replace: {find: 'json.loads($X)', with: 'fast($X)'}",
        ),
    ],
)
def test_new_code_that_stands_elsewhere_is_drift(project, source, steps):
    assert project.outcome(source, steps).state == "drifted"


@pytest.mark.parametrize(("name", "comment"), [("run.sh", "# %s"), ("kernel.cu", "// %s"), ("kernel.h", "/* %s */")])
def test_comments_of_other_languages_prove_nothing(project, name, comment):
    project.write({f"pkg/{name}": comment % "RETRIES = 5" + "\nRETRIES = 2\n"})
    assert project.outcome("", RETRIES, target=f"file: pkg/{name}").state == "drifted"


@pytest.mark.parametrize("step", ["text", "replace"])
def test_a_near_miss_in_another_function_is_doubt(project, step):
    project.source("def a():\n    wait(timeout=45)\ndef b():\n    wait(timeout=600)\n")
    project.spec(patch(f"- {step}: {{find: wait(timeout=30), with: wait(timeout=600)}}"))
    commit = commit_all(project.tree)
    (result,) = cli_json("check", project.spec_path, "--git", f"{project.tree}@{commit}", code=1)["patches"]
    assert result["code"] == "unproven" and "wait(timeout=45)" in result["message"]


@pytest.mark.parametrize(
    ("source", "steps"),
    [
        ("RETRIES = 5\nprint(RETRIES + 1)\n", RETRIES),
        ("# RETRIES = 2 was too few\nRETRIES = 5\n", RETRIES),
        ("def a(): f(45)\ndef b(): f(600)\n", "- replace: {in: b, find: f(30), with: f(600)}"),
        ("def a():\n    f('x', 30)\n    f('y', 600)\n", "- replace: {find: \"f('y', 30)\", with: \"f('y', 600)\"}"),
        ("# was: RETRIES = 1\nRETRIES = 5\n", RETRIES),
        ("#!/usr/bin/env python3\n", "- text: {find: /usr/bin/python, with: /usr/bin/env python3}"),
    ],
)
def test_good_evidence_gives_no_warning(project, source, steps):
    result = project.outcome(source, steps)
    assert (result.state, result.warnings) == ("present", ())


def test_a_sibling_that_was_always_there_is_no_near_miss(project):
    project.source("def a(): f(45)\ndef b(): f(30)\n")
    project.spec(patch("- replace: {find: f(30), with: f(600)}"))
    project.apply()
    project.source(project.module.read_text() + "# by hand\n")
    assert project.verify().patches[0].severity == "ok"


def test_the_new_text_in_a_comment_is_not_a_site(project):
    assert project.edit("# not RETRIES = 5\nRETRIES = 1\n", RETRIES) == "# not RETRIES = 5\nRETRIES = 5\n"


@pytest.mark.parametrize(
    ("name", "content", "find", "said"),
    [
        ("pins.txt", "numpydoc\n", "numpy", "numpydoc"),
        ("pins.txt", "torch-npu\n", "torch", "torch-npu"),
        ("pins.txt", "torch==2.7.post1\n", "torch==2.7", "2.7.post1"),
        ("pins.txt", "torch==2.7+cu128\n", "torch==2.7", "2.7+cu128"),
        ("pins.txt", "flash-attn-3\n", "flash-attn", "flash-attn-3"),
        ("mod.py", "MAX_WAIT = 3\n", "WAIT = 3", "MAX_WAIT"),
        ("mod.py", "WAIT = 3.5\n", "WAIT = 3", "3.5"),
        ("mod.py", "# WAIT = 3\nWAIT = 4\n", "WAIT = 3", "only in a comment"),
    ],
)
def test_text_that_matches_in_an_odd_place_is_no_site(project, name, content, find, said):
    project.write({f"pkg/{name}": content})
    step = f"- text: {{find: {find}, with: {find}0}}"
    target = {"target": f"file: pkg/{name}"}
    assert said in project.objection(content if name == "mod.py" else "", step, **target).found


@pytest.mark.parametrize(
    ("body", "place"),
    [
        ("queue.open(); print(); queue.push(1)", "after: queue.open()"),
        ("queue.push(1); print(); print(); queue.close()", "before: queue.close()"),
        ("print(); queue.push(1); queue.close()", "in: f, at: start"),
        ("queue.open(); queue.push(1); print()", "in: f, at: end"),
    ],
)
def test_an_insert_that_was_pushed_away_is_drift(project, body, place):
    assert "other code in between" in project.drift(f"def f(queue):\n    {body}\n", PUSH % place)


def test_the_record_knows_an_insert_at_any_distance(project):
    project.source("def f(queue):\n    queue.open()\n")
    project.spec(patch(PUSH % "after: queue.open()"))
    project.apply()
    project.source("def f(queue):\n    queue.open()\n" + "    print()\n" * 9 + "    if queue:\n        queue.push(1)\n")
    assert states(project.apply()) == ["drifted"]


def test_a_distant_twin_of_an_insert_would_run_twice(project):
    source = "def f(queue):\n    queue.open()\n" + "    print()\n" * 9 + "    queue.push(1)\n"
    result = project.objection(source, PUSH % "after: queue.open()")
    assert (result.code, result.line) == ("duplicate", 12)


def test_a_twin_of_an_insert_in_another_branch_says_nothing(project):
    source = "def f(queue):\n    queue.open()\n    if queue:\n        queue.push(1)\n"
    assert project.edit(source, PUSH % "after: queue.open()").count("push") == 2


@pytest.mark.parametrize("site", ["load(p)", "load(q, strict=True)", "load(p, strict=flag)", "load(path=p, mmap=1)"])
def test_new_code_in_another_branch_proves_nothing(project, site):
    source = f"def f(p, q, flag, load):\n    if flag:\n        return load(p, strict=False)\n    return {site}\n"
    steps = '- replace: {find: "load(p, strict=True)", with: "load(p, strict=False)"}'
    assert project.objection(source, steps).code == "unproven"


def test_only_whole_words_outside_comments_are_sites(project):
    source = "# WAIT = 3\nMAX_WAIT = 3\nWAIT = 3\n"
    project.source(source)
    project.spec(patch("- text: {find: WAIT = 3, with: WAIT = 9}"))
    assert project.apply().ok and project.module.read_text() == "# WAIT = 3\nMAX_WAIT = 3\nWAIT = 9\n"


def test_the_record_proves_a_removal_until_its_place_is_touched(project):
    project.source("def jit(f, mode=0): return f\ndef build(net):\n    return jit(net)\nA = 1\n")
    unwrap = patch("- replace: {in: build, find: jit($F), with: $F}")
    project.spec(unwrap)
    assert project.apply().ok
    project.source(project.module.read_text() + "# by hand\n")
    assert states(project.verify()) == ["present"]
    project.spec(unwrap, patch("- set_value: {name: A, to: 2}", "other"))  # the file's history starts again
    assert states(project.apply()) == ["present", "applied"]
    assert states(project.verify()) == ["present", "present"]
    project.source(project.module.read_text().replace("return net", "return jit(net, mode=1)"))
    assert project.verify().patches[0].code == "unproven"


def test_a_twin_that_the_spec_itself_inserts_is_no_obstacle(project):
    steps = f"{PUSH % 'after: queue.close()'}\n{PUSH % 'after: queue.open()'}"
    assert project.edit("def f(queue):\n    queue.open()\n    queue.close()\n", steps).count("push") == 2


@pytest.mark.parametrize(
    ("body", "is_dead"),
    [
        ("while True:\n        if g(): return", True),
        ("while 1:\n        for x in g:\n            break", True),
        ("match g:\n        case 1: return\n        case _: raise g", True),
        ("try: g()\n    finally: return", True),
        ("for x in g: pass\n    else: return", True),
        ("import sys; sys.exit(1)", True),
        ("while True:\n        if g(): break", False),
        ("while g: return", False),
        ("match g:\n        case 1: return", False),
        ("with g: raise g", False),
        ("try:\n        while True: g()\n    except OSError: pass", False),
    ],
)
def test_an_insert_that_could_never_run_is_drift(project, body, is_dead):
    project.source(f"def f(g):\n    {body}\n")
    project.spec(patch("- insert: {in: f, at: end, code: print()}"))
    assert states(project.apply()) == ["drifted" if is_dead else "applied"]


@pytest.mark.parametrize(
    "target", ["file: train.py", "file: /opt/app/train.py", "module: train", "file: bin/train.py", "module: pkgs.mod"]
)
def test_a_patch_that_a_commit_cannot_place_fails_a_strict_check(project, target):
    write_files(project.tree, {"pkg/mod.py": "RETRIES = 1\n", "renamed.py": "RETRIES = 1\n"})
    project.spec(patch(RETRIES), patch(RETRIES, "script", target), patch(RETRIES, "theirs", "module: other.mod"))
    check = ["check", project.spec_path, "--git", f"{project.tree}@{commit_all(project.tree)}"]
    assert [entry["severity"] for entry in cli_json(*check)["patches"]] == ["ok", "warning", "ok"]
    assert "not checked" in cli_json(*check, "--strict", code=1)["patches"][1]["warnings"][0]
