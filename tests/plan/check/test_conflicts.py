"""One run names every file of a diff that doesn't fit."""

from support.project import cli_json, patch, write_files


def change(name, old, new):
    return f"--- a/pkg/{name}\n+++ b/pkg/{name}\n@@ -1 +1 @@\n-{old}\n+{new}\n"


def test_each_file_is_named_once(project):
    project.write({"pkg/a.py": "A = 7\n", "pkg/b.py": "B = 1\n", "pkg/c.py": "C = 7\n"})
    parts = [change(f"{name}.py", f"{name.upper()} = 1", f"{name.upper()} = 2") for name in "abcd"]
    write_files(project.folder, {"fix.patch": "".join(parts) + change("c.py", "C = 2", "C = 3")})
    project.spec(patch("- diff: {path: fix.patch}\n- set_value: {name: NEEDS_THE_DIFF, to: 1}"))
    (entry,) = cli_json("check", "--path", "tree", cwd=project.folder, code=1)["patches"]
    assert entry["files"] == [f"{project.tree}/pkg/a.py"]
    assert [other["file"] for other in entry["other_conflicts"]] == [f"{project.tree}/pkg/{name}.py" for name in "cd"]
    assert "A = 7" in entry["message"] and "C = 7" in entry["message"]
    assert "  also      tree/pkg/c.py:1: " in project.cli("check", code=1).stdout
