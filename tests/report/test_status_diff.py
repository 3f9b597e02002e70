"""`status --diff`, read back by the real `git apply` and `patch`."""

import json
import os
import pty
import random
import shutil
import subprocess
import sys

import pytest
from support.markers import need_programs
from support.oci import PYTHON, SITE, described, package
from support.project import cli, git, patch, run, write_files

from imagepatch.code.diffs.write import git_diff
from imagepatch.core.trees.file import MISSING, File

GIT = ["git", "apply", "--whitespace=nowarn"]
PATCH = ["patch", "-p1", "--binary", "--force", "--fuzz=0"]
STATUS = [sys.executable, "-m", "imagepatch", "status", "--diff", "--path", "tree", "--state", "state"]
WITHOUT_PRIVILEGE = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all"]
MOVES = """\
diff --git a/pkg/old name.txt b/pkg/new name.txt
rename from pkg/old name.txt
rename to pkg/new name.txt
diff --git a/pkg/gone.txt b/pkg/gone.txt
deleted file mode 100644
--- a/pkg/gone.txt
+++ /dev/null
@@ -1 +0,0 @@
-gone
diff --git a/pkg/run it.sh b/pkg/run it.sh
old mode 100644
new mode 100755
"""


def value(name, to, id, module="pkg.mod"):
    return patch(f"- set_value: {{name: {name}, to: {to}}}", id, f"module: {module}")


def added(file, fields, id="added"):
    return patch(f"- add_file: {{file: '{file}', {fields}}}", id, "")


def applied(project, *patches):
    """Returns a copy of the tree as it was."""
    original = shutil.copytree(project.tree, project.folder / "original")
    project.spec(*patches)
    result = project.apply()
    assert result.ok, result.patches
    return original


def piped(project, *arguments, code=0, prefix=()):
    done = subprocess.run([*prefix, *STATUS, *arguments], cwd=project.folder, capture_output=True)
    assert done.returncode == code and b"Traceback" not in done.stderr, done.stderr
    return done


def diffs(project, **options):
    report = json.loads(piped(project, "--format", "json", **options).stdout)
    return {entry["id"]: entry["diff"] for entry in report["patches"]}


def feed(command, diff, folder):
    need_programs(command[0])
    done = subprocess.run(command, input=diff, cwd=folder, capture_output=True)
    assert done.returncode == 0, (done, diff)


def assert_leads(command, pieces, start, end):
    """The pieces lead from the one folder to the other, and with -R, back again."""
    copy = shutil.copytree(start, start.with_name("copy"), symlinks=True)
    for piece in pieces:
        feed(command, piece, copy)
    assert described(copy) == described(end)
    for piece in reversed(pieces):
        feed([*command, "-R"], piece, copy)
    assert described(copy) == described(start)
    shutil.rmtree(copy)


@pytest.fixture
def stacked(project):
    project.write({"pkg/mod.py": "A = 1\nB = 1\n", "pkg/a.py": "C = 1\n"})
    return applied(project, value("B", 2, "z-first"), value("C", 2, "second", "pkg.a"), value("A", 2, "a-third"))


def test_each_patch_has_its_own_diff_in_an_order_that_applies(project, stacked):
    whole, each = piped(project).stdout, diffs(project)
    assert list(each) == ["second", "z-first", "a-third"]
    assert whole.decode() == "".join(f"# patch {name}, from imagepatch.yaml\n{diff}" for name, diff in each.items())
    assert each["a-third"].endswith("@@ -1,2 +1,2 @@\n-A = 1\n+A = 2\n B = 2\n")
    assert_leads(GIT, [whole], stacked, project.tree)
    assert_leads(PATCH, [diff.encode() for diff in each.values()], stacked, project.tree)
    feed(PATCH, whole, stacked)
    assert described(stacked) == described(project.tree)


def test_after_one_patch_is_reverted(project, stacked):
    project.revert("z-first")
    assert list(diffs(project)) == ["second", "a-third"]
    assert_leads(GIT, [piped(project).stdout], stacked, project.tree)


def test_patches_that_are_in_another_order_in_each_file(project):
    project.write({"pkg/mod.py": "A = 1\nB = 1\n", "pkg/a.py": "A = 1\nB = 1\n"})
    both = "- set_value: {{name: {0}, to: 2}}\n- set_value: {{module: pkg.a, name: {0}, to: 2}}".format
    original = applied(project, patch(both("A"), "a"), patch(both("B"), "b"))
    record = json.loads((project.state / "record.json").read_text())
    first, second = record["files"][str(project.module)]["layers"]
    first["patch"], second["patch"] = "b", "a"
    (project.state / "record.json").write_text(json.dumps(record))
    whole = piped(project).stdout
    assert whole.count(b"(continued)") == 1
    assert_leads(GIT, [whole], original, project.tree)


def test_every_kind_of_text_file(project):
    texts = {"crlf": b"a\r\nb\r\n", "unended": b"b\na", "latin": b"caf\xe9\na\n", "escape": b"\x1b[31m\ra\n"}
    project.write({f"pkg/{name}": data for name, data in texts.items()})
    project.write({"pkg/old name.txt": "old\n", "pkg/gone.txt": "gone\n", "pkg/run it.sh": "true\n"})
    write_files(project.folder, {"moves.patch": MOVES, "new": b"caf\xe9\r\nend"})
    edits = [patch(f"- text: {{file: pkg/{name}, find: a, with: x}}", name, "") for name in texts if name != "latin"]
    edits.append(added("pkg/latin", "source: new, overwrite: true", "latin"))
    news = [added('pkg/bin/é "q".sh', "content: start, mode: 0755"), added("pkg/empty", "content: ''", "empty")]
    original = applied(project, *edits, *news, patch("- diff: {path: moves.patch}", "moves", ""))
    whole = piped(project).stdout
    assert b"\n-caf\xe9\n" in whole and b'\nrename to "pkg/new name.txt"\n' in whole
    assert_leads(GIT, [whole], original, project.tree)
    assert_leads(PATCH, [whole], original, project.tree)
    assert_leads(GIT, ["".join(diffs(project).values()).encode()], original, project.tree)


def test_binary_files_and_a_mode_that_git_lacks(project):
    project.write({"pkg/blob": b"\0old"})
    write_files(project.folder, {"blob": b"\0" + random.Random(0).randbytes(500)})
    original = applied(project, added("pkg/blob", "source: blob, overwrite: true"), added("pkg/b", "source: blob", "b"))
    assert_leads(GIT, [piped(project).stdout], original, project.tree)
    project.spec(added("pkg/secret", "content: x, mode: 0600", "secret"))
    project.apply()
    assert b"# pkg/secret gets the mode 600" in piped(project).stdout


@pytest.mark.parametrize("old", [MISSING, File.link_to("a"), File(b"text\n")])
def test_a_link(tmp_path, old):
    for folder, file in {"old": old, "new": File.link_to("b c")}.items():
        write_files(tmp_path / folder, {"other": ""})
        if file.data == b"text\n":
            (tmp_path / folder / "name").write_bytes(file.data)
        elif file.data:
            (tmp_path / folder / "name").symlink_to(file.destination)
    diff = git_diff("name", old, File.link_to("b c"))
    assert_leads(GIT, [diff], tmp_path / "old", tmp_path / "new")
    feed(PATCH, diff, tmp_path / "old")
    assert described(tmp_path / "old") == described(tmp_path / "new")


def test_a_file_that_one_patch_adds_and_another_edits(project):
    project.source("A = 1\n")
    original = applied(
        project, added("pkg/new", "content: a"), patch("- text: {file: pkg/new, find: a, with: b}", "b", "")
    )
    assert_leads(GIT, [diff.encode() for diff in diffs(project).values()], original, project.tree)
    feed(GIT, piped(project).stdout, original)
    assert described(original) == described(project.tree)


@pytest.mark.parametrize("name", ["a b", 'é "q"', "back\\slash"])
def test_a_diff_step_reads_the_names_that_we_quote(project, name):
    """`capture` and `update` write their diffs with the same code."""
    project.write({"pkg/__init__.py": "", f"pkg/{name}": "old\n"})
    write_files(project.folder, {"fix.patch": git_diff(f"pkg/{name}", File(b"old\n"), File(b"new\n"))})
    applied(project, patch("- diff: {path: fix.patch}", "fix", ""))
    assert (project.tree / "pkg" / name).read_text() == "new\n"


def test_an_edit_that_two_patches_need_is_shown_once(project):
    project.source("A = 1\n")
    original = applied(project, value("A", 2, "one"), value("A", 2, "two"))
    whole = piped(project).stdout
    assert whole.endswith(b"two, from imagepatch.yaml\n# pkg/mod.py has an edit that this patch shares; see one\n")
    assert_leads(GIT, [whole], original, project.tree)


@pytest.mark.parametrize("change", [lambda file: file.write_text("BY_HAND = 1\n"), lambda file: file.unlink()])
def test_a_later_change_is_not_the_patchs_work(project, stacked, change):
    before = diffs(project)
    change(project.module)
    done = piped(project)
    assert b"# pkg/mod.py has changed since" in done.stdout and b"pkg/mod.py has changed since" in done.stderr
    assert diffs(project) == before


def test_an_added_file_that_has_changed(project):
    applied(project, added("pkg/new", "content: ours"))
    project.write({"pkg/new": "theirs"})
    done = piped(project, code=3)
    assert b"pkg/new is NOT SHOWN: it has changed since" in done.stdout and b"theirs" not in done.stdout


def test_a_file_that_was_changed_and_patched_again(project):
    project.source("A = 1\nB = 1\n")
    applied(project, value("A", 2, "one"))
    project.source("A = 2\nB = 1\nBY_HAND = 1\n")
    project.spec(value("A", 2, "one"), value("B", 2, "two"))
    project.apply()
    each = diffs(project, code=3)
    assert each["one"] is None and "\n A = 2\n-B = 1\n+B = 2\n BY_HAND = 1\n" in each["two"]


@pytest.mark.parametrize("damage", ["is missing", "is damaged", "can't be read"])
def test_a_lost_original(project, stacked, damage):
    (copy,) = (path for path in (project.state / "originals").iterdir() if path.read_text() == "C = 1\n")
    if damage == "is missing":
        copy.unlink()
    elif damage == "is damaged":
        copy.write_text("C = 3\n")
    else:
        copy.chmod(0)
    options = {"code": 3, "prefix": WITHOUT_PRIVILEGE if os.geteuid() == 0 else []}
    done = piped(project, **options)
    assert f"{copy} {damage}" in done.stderr.decode() and b"fix: " in done.stderr
    assert b"# pkg/a.py is NOT SHOWN" in done.stdout and b"a/pkg/a.py" not in done.stdout
    assert [name for name, diff in diffs(project, **options).items() if diff is None] == ["second"]


def test_no_record_is_not_a_lost_record(project, stacked):
    (project.state / "record.json").unlink()
    assert b"has originals, but no record.json" in piped(project, code=3).stderr
    shutil.rmtree(project.state)
    done = piped(project)
    assert done.stdout == b"" and b"nothing is recorded" in done.stderr


def test_a_terminal_gets_no_control_characters(project):
    write_files(project.folder, {"text": b"\x1b]0;title\x07\xff\r\n", "blob": b"\0"})
    applied(project, added("pkg/blob", "source: blob"), added("pkg/text", "source: text", "text"))
    reader, writer = pty.openpty()
    subprocess.run(STATUS, cwd=project.folder, stdout=writer, check=True)
    os.close(writer)
    with open(reader, "rb") as terminal:
        shown = terminal.read1()
    assert rb"+\x1b]0;title\x07\xff\r" in shown and b"\x07" not in shown
    assert b"binary content differs" in shown and b"literal" not in shown


@pytest.mark.parametrize("folder", [".", "tree"])
def test_below_the_top_of_a_checkout(project, stacked, folder):
    """With paths from `tree`, git would skip every file, and still exit with 0."""
    git(project.folder, "init", "-q")
    feed([*GIT, "-R"], piped(project).stdout, project.folder / folder)
    assert described(project.tree) == described(stacked)


def test_an_image_a_root_and_an_interpreter(project, layout):
    project.spec(value("A", 2, "one"), rest="use: [ucx-devices]\n")
    cli("build", project.spec_path, "--from", layout.image(PYTHON, package()), "--tag", layout.address("new"))
    diff = cli("status", "--diff", "--image", layout.address("new")).stdout
    assert f"+++ b{SITE}/pkg/mod.py\n" in diff and "new file mode 120000" in diff
    root = layout.unpacked("new")
    assert cli("status", "--diff", "--root", root).stdout == diff
    assert cli("status", "--diff", "--root", root, "--python", "/usr/bin/python3").stdout == diff
    run(*GIT, "-R", input=diff, cwd=root)
    assert (root / SITE[1:] / "pkg/mod.py").read_text() == "A = 1\n" and not (root / "opt/imagepatch").exists()
