"""Backports real fixes to the release branches that their maintainers took them to, and compares the two results.

Usage: replay_backport.py [--picks N] [--skip N] REPOSITORY:PACKAGE_FOLDER...

A cherry-pick made with `-x` names its origin. One counts here if `git apply` refuses the origin's change to the
package, and the maintainers added and removed the same lines as it does. Each origin counts once. Only changes to
Python files are taken, and tests are left out.
"""

import argparse
import ast
import itertools
import json
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from measure import TOOL
from replay import git


def edited_lines(repository, commit, package):
    """The lines that a commit adds and removes, for each file of the package."""
    paths = [package, f":(exclude,glob){package}/**/tests/**"]
    diff = git(repository, "diff", "--unified=0", "--no-renames", f"{commit}^", commit, "--", *paths)
    files = {}
    for entry in re.split(rb"(?m)^diff --git a/", diff)[1:]:
        hunks = entry.partition(b"\n@@")[2].splitlines()
        files[entry.split()[0].decode()] = sorted(line for line in hunks if line.startswith((b"+", b"-")))
    return files


def content(repository, commit, path):
    try:
        return git(repository, "show", f"{commit}:{path}")
    except subprocess.CalledProcessError:
        return None


def read(file):
    return file.read_bytes() if file.exists() else None


def git_applies(repository, commit, paths, diff):
    with tempfile.TemporaryDirectory() as folder:
        for path in paths:
            if (data := content(repository, commit, path)) is not None:
                Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, path).write_bytes(data)
        return not subprocess.run(["git", "apply", "--check"], input=diff, cwd=folder, capture_output=True).returncode


def hard_picks(repository, package):
    """In the order of their hashes, which is as good as a random one."""
    options = ["--branches", "--tags", "--no-merges", "-z", "--format=%H %B", "--grep=cherry picked from commit"]
    seen = set()
    for entry in sorted(git(repository, "log", *options).decode(errors="replace").split("\0")):
        pick, origins = entry[:40], re.findall(r"cherry picked from commit ([0-9a-f]{40})", entry)
        if not origins or origins[0] in seen:
            continue
        try:
            files = edited_lines(repository, origins[0], package)
            if not files or files != edited_lines(repository, pick, package):
                continue
            if not all(path.endswith(".py") for path in files):
                continue
            diff = git(repository, "diff", "--no-renames", f"{origins[0]}^", origins[0], "--", *files)
            if git_applies(repository, f"{pick}^", files, diff):
                continue
            for path in files:
                syntax(content(repository, pick, path))
        except (subprocess.CalledProcessError, SyntaxError):  # the clone lacks the origin, or it is for Python 2
            continue
        seen.add(origins[0])
        yield origins[0], pick, list(files)


def syntax(data):
    return None if data is None else ast.dump(ast.parse(data))


def replay(repository, package, origin, pick, paths):
    """Applies the spec that `backport` has written to the release branch, and compares the syntax trees."""
    with tempfile.TemporaryDirectory() as folder:
        command = [TOOL, "backport", f"{repository}@{origin}", f"--to={repository}@{pick}^", "--id=fix"]
        done = subprocess.run([*command, "--format=json"], cwd=folder, capture_output=True, text=True)
        if done.returncode > 1:
            return "error", done.stderr.strip()[:200]
        if done.returncode:
            findings = [each for patch in json.loads(done.stdout)["patches"] for each in patch["findings"]]
            conflicts = [f"{each['file']}: {each['message']}" for each in findings if each["kind"] == "conflict"]
            return "conflict", "; ".join(conflicts)[:400]
        tree = Path(folder, "tree")
        tree.mkdir()
        subprocess.run(["tar", "-x", "-C", tree], input=git(repository, "archive", f"{pick}^"), check=True)
        roots = [f"--path={root}" for root in dict.fromkeys([tree, (tree / package).parent])]
        applied = subprocess.run([TOOL, "apply", *roots, "--format=json"], cwd=folder, capture_output=True, text=True)
        if applied.returncode:
            return "different", "the spec doesn't apply, or there is none"
        written = [Path(folder, file) for file in json.loads(applied.stdout)["patches"][0]["files"]]
        in_package = [str(file.relative_to(tree)) for file in written if file.is_relative_to(tree / package)]
        result = {path: read(tree / path) for path in [*paths, *in_package]}
    different = [path for path, data in result.items() if syntax(data) != syntax(content(repository, pick, path))]
    return "different" if different else "same", ", ".join(different)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+")
    parser.add_argument("--picks", type=int, default=50)
    parser.add_argument("--skip", type=int, default=0)
    options = parser.parse_args()
    for project in options.projects:
        repository, _, package = project.rpartition(":")
        repository, verdicts = Path(repository).resolve(), Counter()
        picks = itertools.islice(hard_picks(repository, package), options.skip, options.skip + options.picks)
        for origin, pick, paths in picks:
            verdict, words = replay(repository, package, origin, pick, paths)
            verdicts[verdict] += 1
            if verdict != "same":
                print(f"  {origin[:9]} as {pick[:9]} {verdict}: {words}", flush=True)
        print(f"{package}: {dict(verdicts)}", flush=True)


if __name__ == "__main__":
    main()
