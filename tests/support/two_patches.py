"""A project with two patches that edit, add and rename files of an installed distribution."""

import base64
import hashlib

from support.project import patch, write_files

SOURCE = "wait(timeout=30)\n"
RENAME = "diff --git a/pkg/old.txt b/pkg/moved.txt\nrename from pkg/old.txt\nrename to pkg/moved.txt\n"


def lay_out(project, timeout=600):
    digest = base64.urlsafe_b64encode(hashlib.sha256(SOURCE.encode()).digest()).decode().rstrip("=")
    record = f"pkg/mod.py,sha256={digest},{len(SOURCE)}\n"
    project.write(
        {
            "pkg/mod.py": SOURCE,
            "pkg/old.txt": "old\n",
            "pkg-1.dist-info/RECORD": record,
            "other-1.dist-info/RECORD": "pkg/x,,\n",
        }
    )
    write_files(project.folder, {"rename.patch": RENAME})
    set_spec(project, timeout)


def set_spec(project, timeout):
    steps = (
        f"- set_argument: {{call: wait, name: timeout, from: 30, to: {timeout}}}\n- add_file: "
        f"{{file: pkg/new/a.txt, content: a}}"
    )
    project.spec(patch(steps), patch("- diff: {path: rename.patch}", "move"))
