"""Every line of a diff is read, or the diff is refused."""

import re
from email.message import EmailMessage

import pytest
from support.diffs import git_diff, use_diff

import imagepatch

HUNK = "@@ -1 +1 @@\n-a\n+b\n"


@pytest.mark.parametrize(
    ("diff", "words"),
    [
        (f"--- a/../x\n+++ b/../x\n{HUNK}", "leaves the import root"),
        (f"--- /etc/x\n+++ /etc/x\n{HUNK}", "leaves the import root"),
        ("diff --git a/x b/x\nindex 1234567..89abcde 100644\nGIT binary patch\n", "binary"),
        ("Binary files a/x and b/x differ\n", "binary"),
        ("diff --git a/x b/x\nnew file mode 120000\n", "link"),
        ("--- a/x\n+++ b/x\n@@ -1,9 +1,2 @@\n-a\n+b\n", "not as long"),
        (f"--- a/x\n+++ b/x\n{HUNK}+c\n", "more lines"),
        ("Dear list,\n", "no unified or context diff"),
    ],
)
def test_refused_diffs(project, diff, words):
    use_diff(project, diff)
    with pytest.raises(imagepatch.UsageError, match=rf"fix\.patch.*{words}"):
        project.load()


HEAD = "--- a/pkg/mod.py\n+++ b/pkg/mod.py\n"
EDIT = f"{HEAD}@@ -1,2 +1,2 @@\n-A = 1\n+A = 2\n B = 1\n"
GIT = "diff --git a/pkg/x b/pkg/x\n"


@pytest.mark.parametrize(
    ("diff", "words", "line"),
    [
        (f"{EDIT} C = 1\n-D = 1\n+D = 2\n", "more lines", 8),
        (f"{EDIT}\n+D = 2\n", "more lines", 8),
        (f"{EDIT}C = 1\n-D = 1\n", "more lines", 8),
        (f"{EDIT}\n@@ -9 +9 @@\n-a\n+b\n", "no single file", 8),
        (f"{EDIT}--- a/pkg/x\n", "more lines", 7),
        (f"{EDIT}{HEAD}", "without a hunk", 8),
        (f"{EDIT}{GIT}new file mode 100644\nindex 0000000..1234567\n", "without its hunks", 9),
        (f"{GIT}old mode 100644\nnew mode 100755\nindex 89abcde..1234567\n", "without its hunks", 4),
        (f"{EDIT.replace(',2', ',3')}{EDIT}", "not as long", 7),
        (f"{EDIT.replace('-1,2', '-1,3')}-- \n2.47.3\n", "not as long", 7),
        (f"{EDIT}*** a/x\n***************\n*** 1 ****\n", "not a unified diff", 8),
        (f"{EDIT}Files a/x and b/x differ\n", "not a unified diff", 7),
        ("Subject: A\nContent-Transfer-Encoding: base64\n\nLS0tI\n", "can't be decoded", 1),
        (f"See below.\n\nContent-Transfer-Encoding: quoted-printable\n\n{EDIT}", "encoded mail", 3),
    ],
)
def test_a_line_that_would_be_lost_is_named(project, diff, words, line):
    use_diff(project, diff)
    with pytest.raises(imagepatch.UsageError, match=rf"fix\.patch.*{words}.* line {line}\b"):
        project.load()


@pytest.mark.parametrize(
    "after",
    ["\n\n", " C = 1\n", "-- \nAda\n+44 20\n", "--\n2.47.3\n", "\nNotes:\n- one\n", "\ncommit 1234567\n\n- one\n"],
)
def test_text_after_a_diff_is_passed_over(project, after):
    project.source("A = 1\nB = 1\nC = 1\n")
    use_diff(project, EDIT + after)
    assert project.settles()["pkg/mod.py"] == b"A = 2\nB = 1\nC = 1\n"


def test_a_diff_that_is_cut_short_in_its_context(project):
    project.source("A = 1\nB = 1\nC = 1\n")
    use_diff(project, EDIT.replace(",2", ",3"))
    with pytest.raises(imagepatch.UsageError, match=r"fix\.patch is cut short.* line 6"):
        project.apply()


@pytest.mark.parametrize(("name", "code"), [("new.py", "incomplete-diff"), ("__pycache__", ""), ("mod.py.orig", "")])
def test_a_file_that_a_diff_only_names_is_missing_from_it(project, name, code):
    project.source("A = 1\nB = 1\n")
    use_diff(project, f"{EDIT}Only in b/pkg: {name}\n")
    assert project.apply().patches[0].code == code


def test_a_git_diff_that_ends_within_a_line_is_drift(project):
    use_diff(project, git_diff(project, {"pkg/new.py": "A = 1000\n"})[0][:-2])
    assert "fix.patch may be cut short" in project.apply().patches[0].found


@pytest.mark.parametrize("attached", [False, True])
@pytest.mark.parametrize("encoding", ["quoted-printable", "base64", "8bit"])
@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_a_series_of_encoded_mails(project, encoding, attached, ending):
    long_line = f"A = 'é{'=' * 100}'"
    mailbox = b""
    for old, new in [("A = 1", "A = 2"), ("A = 2", long_line)]:
        mail = EmailMessage()
        mail["Subject"] = "[PATCH] Change A"
        diff = f"{HEAD}@@ -1,2 +1,2 @@\n-{old}\n+{new}\n B = 1\n"
        if attached:
            mail.set_content("Here it is.\n- one\n")
            mail.add_attachment(diff, subtype="x-patch", cte=encoding)
        else:
            mail.set_content(f"Why.\n---\n{diff}-- \n2.47.3\n", cte=encoding)
        mailbox += b"From ada@example.org Mon Sep 17 00:00:00 2001\n" + mail.as_bytes() + b"\n"
    project.source("A = 1\nB = 1\n")
    use_diff(project, mailbox.replace(b"\n", ending))
    assert project.settles()["pkg/mod.py"].decode() == f"{long_line}\nB = 1\n"


@pytest.mark.parametrize(
    "prefixes", [("--src-prefix=c/", "--dst-prefix=i/"), ("--src-prefix=old/", "--dst-prefix=new/"), ("--no-prefix",)]
)
@pytest.mark.parametrize(
    "changes",
    [
        {"pkg/new.py": "X = 1\n"},
        {"pkg/an old.txt": None},
        {"pkg/an old.txt": None, "other/a longer name.txt": "old\n" * 9},
        {"pkg/an old.txt": None, "other/é.txt": "old\n" * 9 + "new\n"},
    ],
)
def test_other_prefixes(project, prefixes, changes):
    project.write({"pkg/an old.txt": "old\n" * 9, "other/__init__.py": ""})
    diff, wanted = git_diff(project, changes, command=("diff", "-M", *prefixes))
    use_diff(project, diff)
    assert project.settles(needs_record=list(changes.values()) == [None]) == wanted


def test_white_space_that_an_editor_stripped(project):
    project.write({"pkg/mod.py": "A = 1 \n  \nB = 1\t\n\nC = 1\n", "pkg/old.txt": "old \n"})
    diff, wanted = git_diff(project, {"pkg/mod.py": "A = 1 \n  \nB = 2\n\nC = 1\n", "pkg/old.txt": None})
    use_diff(project, re.sub(rb"[ \t]+\n", b"\n", diff))
    assert project.settles(needs_record=True) == wanted
