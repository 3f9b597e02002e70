"""Takes real commits as patches, and updates each to the commit itself. Every one should be dropped.

Usage: replay_update.py [--commits N] [--skip N] [--capture] REPOSITORY:PACKAGE_FOLDER...

For every third commit, ruff first formats the new version anew. With --capture, the patch is steps and not a diff.
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath

from measure import TOOL
from replay import SPEC, commits_of, git

FORMAT = [Path(TOOL).with_name("ruff"), "format", "--isolated", "--no-cache", "--quiet", "--line-length=70"]


def replay(repository, package, commit, *, is_formatted, is_captured):
    root = PurePosixPath(package).parent
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for version, ref in (("old", f"{commit}^"), ("new", commit)):
            (folder / version).mkdir()
            archive = git(repository, "archive", ref, package)
            subprocess.run(["tar", "-x", "-C", folder / version], input=archive, check=True)
        if is_formatted:
            subprocess.run([*FORMAT, "--config", "format.quote-style='single'", folder / "new"], capture_output=True)
        (folder / "commit.patch").write_bytes(git(repository, "diff", f"{commit}^", commit, "--", f"{package}/*.py"))

        def run(*arguments):
            return subprocess.run([TOOL, *arguments], cwd=folder, capture_output=True, text=True)

        strip = 1 + len(root.parts)
        if is_captured:
            run("capture", "--diff=commit.patch", f"--strip={strip}", f"--path=old/{root}", "-o", "imagepatch.yaml")
        else:
            (folder / "imagepatch.yaml").write_text(SPEC % strip)
        done = run("update", f"--from=old/{root}", f"--to=new/{root}", "--format=json")
        if done.returncode > 1:
            return "error", done.stderr.strip()[:200]
        (patch,) = json.loads(done.stdout)["patches"]
        left = [f"{each['file']}: {each['message']}" for each in patch["findings"] if each["kind"] != "dropped"]
        return patch["state"], "; ".join(left)[:400]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+")
    parser.add_argument("--commits", type=int, default=50)
    parser.add_argument("--skip", type=int, default=0)
    parser.add_argument("--capture", action="store_true")
    options = parser.parse_args()
    for project in options.projects:
        repository, _, package = project.rpartition(":")
        commits = commits_of(repository, package, options.commits, options.skip)
        with ThreadPoolExecutor(2) as pool:
            jobs = [
                pool.submit(
                    replay, repository, package, commit, is_formatted=index % 3 == 0, is_captured=options.capture
                )
                for index, commit in enumerate(commits)
            ]
        for commit, (state, words) in zip(commits, (job.result() for job in jobs), strict=True):
            if state != "dropped":
                print(f"  {commit[:9]} {state}: {words}")
        print(f"{package}: {dict(Counter(job.result()[0] for job in jobs))}", flush=True)


if __name__ == "__main__":
    main()
