"""A record names each patch by its fingerprint. If one of these values changes, users' records look changed too."""

import pytest
from support.project import patch, write_files

from imagepatch.spec.steps.registry import STEPS

EDIT = (
    "--- a/pkg/mod.py\n+++ b/pkg/mod.py\n@@ -3,2 +3,2 @@ def f():\n-é = 1\n+é = 2\n b\n\\ No newline at end of file\n"
)
BESIDE = {
    "logo.bin": b"\0'\"\xff",
    "pkg-2.0-py3-none-any.whl": b"PK",
    "edit.patch": EDIT,
    "hashes.patch": "diff --git a/pkg/mod.py b/pkg/mod.py\nindex 1234567..89abcde 100644\n" + EDIT,
    "mode.patch": "diff --git a/run.sh b/run.sh\nold mode 100644\nnew mode 100755\n",
    "create.patch": "--- /dev/null\n+++ b/pkg/new.py\n@@ -0,0 +1 @@\n+A = 1\n",
    "remove.patch": "--- a/pkg/old.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-A = 1\n",
    "rename.patch": "diff --git a/pkg/a.py b/pkg/b.py\nrename from pkg/a.py\nrename to pkg/b.py\n",
    "copy.patch": "diff --git a/pkg/a.py b/pkg/b.py\ncopy from pkg/a.py\ncopy to pkg/b.py\n",
    "series.patch": f"From {'a' * 40} Mon\nSubject: One\n\n{EDIT}From {'b' * 40} Mon\nSubject: Two\n\n{EDIT}",
    "many.patch": "".join(EDIT.replace("mod", f"mod{number}") for number in range(22)),
}
FINGERPRINTS = {
    'add_file: {file: pkg/a.txt, content: "é\\n", mode: 0755, overwrite: true}': "0dd446c3bd2ae90f",
    "add_file: {file: /opt/logo.bin, source: logo.bin}": "c894651b53632be8",
    "add_import: {code: import os}": "d207d03da4f2e016",
    "add_item: {to: f($$$_), code: a=1, after: b=$_}": "2d49955978f02628",
    "add_parameter: {in: f, code: a=1, after: b, position: 2}": "871ff69a46a2808d",
    "cuda_compat: {}": "7c7e55ba5947f71d",
    "cuda_compat: {mode: never, hold: true}": "4559e01cab52d8f9",
    "delete: {find: print($$$_), in: [f, A.g], count: all}": "33333cd5d6c5e308",
    "diff: {path: edit.patch}": "d07b9a76255dcd8b",
    "diff: {path: edit.patch, strip: 2}": "c8d49bbd54d19830",
    "diff: {path: hashes.patch}": "f894baada3bc4c57",
    "diff: {path: mode.patch}": "36c3747538b67ad2",
    "diff: {path: create.patch}": "544e4592a68fd822",
    "diff: {path: remove.patch}": "6ec436b8471892ab",
    "diff: {path: rename.patch}": "8b60b20a38ca59da",
    "diff: {path: copy.patch}": "9d8ae7245c9da779",
    "diff: {path: series.patch}": "5c8489a05f27b765",
    "diff: {path: many.patch}": "3e8e364114d69c22",
    "env: {set: {A: 1, B: é}, if_exists: [/a/*]}": "7f6957b223a4ed5f",
    "env: {set: {A: 1}}": "51b63204e4df9f60",
    "insert: {in: f, at: start, code: \"if a:\\n    b('é')\"}": "181500693e47dc6b",
    "insert: {before: f($X), code: g($X), count: 2}": "50ba3cfdf8d54462",
    "insert: {after: f(), code: g(), module: [pkg.a, pkg.**]}": "5adc28d0bacf1e81",
    "insert: {between: {after: f(), before: g()}, code: h()}": "eecb5a33b03ee7da",
    "install: {wheel: pkg-2.0-py3-none-any.whl}": "5af40d171794a3fc",
    f"install: {{package: Pkg_A==2.0, sha256: {'a' * 64}}}": "ce358e1f5d3fa70f",
    "lazy_import: {module: heavy.engine, names: [A, B], error: It's broken.}": "7dec88aa6da09eaf",
    "ldconfig: {add: [/a], remove: [/b/*]}": "dce25adc25560176",
    "loader_path: {prepend: [/a, /b], append: /c, remove: [/d]}": "0cc8b86e59b6e37a",
    "nccl_plugin: {name: ofi, driver: efa, if_exists: [/a/*]}": "a52b4a2179231edf",
    "net_devices: {exclude: [docker*]}": "10df7b441bd391f3",
    "one_of: [[delete: {find: f()}], [delete: {find: g()}]]": "dbb9cb937a7da177",
    "remove_file: {file: pkg/fast.so}": "3f00cbf06ff87cb8",
    "rename: {name: f, to: g, in: A}": "270984d817a7b960",
    "replace: {find: abs($X), with: $X ** 2, in: f, count: 3}": "fbc898e9c95b4c09",
    "set_argument: {call: wait, name: timeout, from: 30, to: 600}": "cb9c6790916924dd",
    "set_argument: {call: [a.b, c], name: timeout, at_least: 600, position: 0, in: f, count: all}": "94085aa267f9a404",
    "set_value: {name: A.B, from: [1], to: [1, 2], in: f, count: 2}": "a30c9f1174158842",
    "set_value: {name: A, at_least: 5 * 60}": "dfa9ba0220296677",
    "text: {file: [a.txt, /b.txt], find: a, with: ''}": "0eb074415ec58051",
    "text: {regex: '^(a)$', with: '# \\1', count: all}": "b59a642213da0c72",
    "uninstall: {package: pkg}": "8196361835d51bac",
    "verbs_snapshot: {}": "4cf383bf1ff03a31",
    "verbs_snapshot: {consumers: [libucp.so.0]}": "4a8214ea88a12498",
    "wrap: {in: f, first: g(), last: h(), with: 'with a: $$$BODY'}": "f9b6230544d9ee39",
}


@pytest.mark.parametrize("step", FINGERPRINTS)
def test_a_fingerprint_never_changes(project, step):
    write_files(project.folder, BESIDE)
    project.spec(patch(f"- {step}"))
    assert project.load().patches[0].fingerprint == FINGERPRINTS[step]


def test_steps_on_files_and_on_the_image_keep_their_order(project):
    project.spec(patch("- env: {set: {A: 1}}\n- add_import: {code: import os}\n- ldconfig: {add: [/a]}"))
    assert project.load().patches[0].fingerprint == "ba3cf734d9a03bc7"


def test_every_step_has_a_fingerprint_here():
    assert {step.partition(":")[0] for step in FINGERPRINTS} == {*STEPS, "one_of"}
