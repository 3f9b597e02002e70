"""Making diffs with git, and specs that apply them."""

import shutil

from support.project import commit_all, contents, git, patch, write_files


def use(project, diff, fields=""):
    write_files(project.folder, {"fix.patch": diff})
    project.spec(patch(f"- diff: {{path: fix.patch{fields}}}", target=""))


def git_diff(project, *commits, command=("diff", "-M")):
    """Commit each set of changes (None deletes, a number is a mode) to a copy of the tree, and diff that."""
    copy = project.folder / "copy"
    shutil.copytree(project.tree, copy)
    base = commit_all(copy)
    for files in commits:
        for name, content in files.items():
            if isinstance(content, int):
                (copy / name).chmod(content)
            else:
                (copy / name).unlink() if content is None else write_files(copy, {name: content})
        commit_all(copy)
    git(
        copy,
        command[0],
        f"--output={project.folder}/made.patch",
        *command[1:],
        base,
        *["HEAD"] * (command[0] == "diff"),
    )
    shutil.rmtree(copy / ".git")
    return (project.folder / "made.patch").read_bytes(), contents(copy)
