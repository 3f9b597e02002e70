"""Making diffs with git, and specs that apply them."""

import shutil

from support.project import commit_all, contents, git, patch, write_files


def use_diff(project, diff, fields=""):
    write_files(project.folder, {"fix.patch": diff})
    project.spec(patch(f"- diff: {{path: fix.patch{fields}}}", target=""))


def git_diff(project, *commits, command=("diff", "-M")):
    """Commit each set of changes to a copy of the tree. Returns the diff, and the contents of the copy."""
    copy, output = project.folder / "copy", project.folder / "made.patch"
    shutil.copytree(project.tree, copy)
    base = commit_all(copy)
    for changes in commits:
        _change(copy, changes)
        commit_all(copy)
    git(copy, *command, f"--output={output}", f"{base}..HEAD")
    shutil.rmtree(copy / ".git")
    return output.read_bytes(), contents(copy)


def _change(folder, changes):
    """None deletes a file, a number is its new mode, and anything else is its new content."""
    for name, change in changes.items():
        if change is None:
            (folder / name).unlink()
        elif isinstance(change, int):
            (folder / name).chmod(change)
        else:
            write_files(folder, {name: change})
