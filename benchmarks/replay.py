"""Replays real commits as diffs on their parents, and counts those that imagepatch refuses.

Usage: replay.py [--commits N] [--skip N] REPOSITORY:PACKAGE_FOLDER...

Their authors merged these commits, so a refusal is most likely a false alarm. Read each: some are real faults.
"""

import argparse
import subprocess
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path, PurePosixPath

import imagepatch

SPEC = "version: 1\npatches:\n- {id: commit, why: A replay., steps: [diff: {path: commit.patch, strip: %d}]}\n"


def git(repository, *arguments):
    return subprocess.run(["git", "-C", repository, *arguments], capture_output=True, check=True).stdout


def commits_of(repository, package, count, skip):
    """The newest that edit the package's Python files."""
    options = ["--no-merges", "--min-parents=1", "--format=%H", f"--max-count={count}", f"--skip={skip}"]
    return git(repository, "log", *options, "--", f"{package}/*.py").decode().split()


def replay(job):
    repository, package, commit = job
    root = PurePosixPath(package).parent
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run(["tar", "-x", "-C", folder], input=git(repository, "archive", f"{commit}^", package), check=True)
        (folder / "commit.patch").write_bytes(git(repository, "diff", f"{commit}^", commit, "--", f"{package}/*.py"))
        (folder / "imagepatch.yaml").write_text(SPEC % (1 + len(root.parts)))
        try:
            spec = imagepatch.load(folder)
        except imagepatch.UsageError as error:
            return "invalid", error.message, "", None
        (result,) = imagepatch.plan(spec, imagepatch.Target(paths=[folder / root])).patches
        return result.code, result.message.replace(name, ""), ", ".join(result.files).replace(name, ""), result.line


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+")
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--skip", type=int, default=0)
    options = parser.parse_args()
    for project in options.projects:
        repository, _, package = project.rpartition(":")
        commits = commits_of(repository, package, options.commits, options.skip)
        codes = Counter()
        with ProcessPoolExecutor() as pool:
            results = pool.map(replay, [(repository, package, commit) for commit in commits])
            for commit, (code, message, files, line) in zip(commits, results, strict=True):
                if code:
                    codes[code] += 1
                    print(f"  {commit[:9]} {code} {files}:{line}: {message[:400]}", flush=True)
        print(f"{package}: {codes.total()} of {len(commits)} refused {dict(codes)}", flush=True)


if __name__ == "__main__":
    main()
