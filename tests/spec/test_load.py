"""Loading specs: errors, params and `use`."""

import pytest
from support.project import patch, write_files

import imagepatch

STEP = "- set_argument: {call: wait, name: timeout, to: 600}"
SPEC = "version: 1\npatches:\n" + patch(STEP)


def refusal(tmp_path, text, **params):
    write_files(tmp_path, {"s.yaml": text})
    with pytest.raises(imagepatch.UsageError) as caught:
        imagepatch.load(tmp_path / "s.yaml", params=params)
    return str(caught.value).replace(f"{tmp_path}/", "")


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("set_argument", "set_argumnet", 7, "did you mean `set_argument`"),
        ("name:", "nmae:", 7, "did you mean `name`"),
        ("why:", "Why:", 4, "did you mean `why`"),
        ("    why: A test.\n", "", 3, "needs `why`"),
        ("why: A test.", "why: a\n    why: b", 5, "repeated; the first is on line 4"),
        ("why: A test.", "why:", 4, "has no value"),
        ("why: A test.", "why: a: b", 4, "not valid YAML"),
        ("why: A test.", "why: !!python/object:os.system x", 4, "tag"),
        ("why: A test.", "why: a\x00", 4, "character"),
        ("    why", "\twhy", 4, "tabs"),
        ("version: 1", "version: 2", 1, "upgrade imagepatch"),
        ("version: 1\n", "", 1, "needs `version`"),
        ("to: 600", "to: 6 6", 7, "not valid Python"),
        ("to: 600", "to: {param: x}", 7, "no param `x`"),
        ("to: 600", "to: 1, count: 0", 7, "not a count"),
        ("to: 600", "to: f(a, 1)", 7, "comma ends the value"),
        (", to: 600", "", 7, "exactly one of"),
        ("pkg.mod", "pkg/mod.py", 5, "goes under `file`"),
        ("module: pkg.mod", "file: ../x.py", 5, "without `..`"),
        ("module: pkg.mod", "optional: true", 7, "nothing to work on"),
        ("module: pkg.mod", "module: a\n    requires: '>=1'", 6, "version range"),
        ("module: pkg.mod", "module: a\n    optional: maybe", 6, "neither true nor false"),
        (STEP, "- set_argument:\n        call: wait", 8, "indent it further"),
        (STEP, "- replace: {find: f($X), with: g($Y)}", 7, "$Y, which nothing captures"),
        (STEP, "- replace: {find: $A - $B, with: $B - $A}", 7, "can't be told"),
        ("patches:", "use: [mils]\npatches:", 2, "did you mean the pack `miles`"),
        ("patches:", "use: [miles: {timeout: 1}]\npatches:", 2, "router_timeout"),
        ("patches:", "use: [s.yaml]\npatches:", 2, "s.yaml -> s.yaml"),
        ("600}\n", "600}\n" + patch(STEP), 8, "is taken, at s.yaml:3"),
        ("600}\n", "600}\n---\nversion: 1\n", 9, "second YAML document"),
    ],
)
def test_an_error_names_the_line_and_the_cure(tmp_path, old, new, line, words):
    message = refusal(tmp_path, SPEC.replace(old, new))
    assert message.startswith(f"s.yaml:{line}: ")
    assert words in message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_saved_on_windows(tmp_path, encoding):
    write_files(
        tmp_path, {"s.yaml": ("---\n" + SPEC.replace("A test.", "Größe")).replace("\n", "\r\n").encode(encoding)}
    )
    assert imagepatch.load(tmp_path / "s.yaml").patches[0].why == "Größe"


def test_params_pass_through_use_and_set_wins(project):
    inner = "version: 1\nparams: {t: 1}\npatches:\n" + patch(STEP.replace("600", "{param: t}"))
    outer = "version: 1\nparams: {deadline: 1.10}\nuse:\n- specs/inner.yaml: {t: {param: deadline}}\n"
    write_files(project.folder, {"specs/inner.yaml": inner, "imagepatch.yaml": outer})
    for params, value in [({}, "1.10"), ({"deadline": 2}, "2"), ({"inner.t": 3}, "3")]:
        project.source("wait()")
        project.apply(params)
        assert project.module.read_text() == f"wait(timeout={value})"


def test_an_unknown_set_is_refused(tmp_path):
    assert "did you mean `router_timeout`" in refusal(tmp_path, "version: 1\nuse: [miles]", router_timout=1)


def test_a_pack_used_twice_loads_once_unless_its_params_differ(tmp_path):
    write_files(tmp_path, {"a.yaml": "version: 1\nuse: [miles]", "b.yml": "version: 1\nuse: [verl, miles]"})
    assert len(imagepatch.load(tmp_path).patches) == 4
    assert "other params" in refusal(tmp_path, "version: 1\nuse: [a.yaml, miles: {router_timeout: 5}]")


def test_anchors_and_merge_keys(project):
    project.source("wait()\nother()\n")
    steps = "- set_argument: &a {call: wait, name: t, to: 1}\n- set_argument: {<<: *a, call: other}"
    project.spec(patch(steps))
    assert project.settles()["pkg/mod.py"] == b"wait(t=1)\nother(t=1)\n"
