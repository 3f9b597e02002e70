"""A small package and a spec in a temporary folder, and the checks that every edit must pass."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import dedent, indent

import pytest

import imagepatch
from support.markers import require_marker

REPOSITORY = Path(__file__).parents[2]
MARKER_OF_PROGRAM = {"docker": "docker", "chroot": "root", "ip": "root", "mount": "root", "unshare": "root"}


def run(*command, code=0, **options):
    """Run a command, and check its exit code unless `code` is None."""
    words = [str(word) for word in command]
    program = os.path.basename(words[0])
    if program in MARKER_OF_PROGRAM:
        require_marker(MARKER_OF_PROGRAM[program], f"`{program}`")
    done = subprocess.run(words, capture_output=True, text=True, **options)
    if code is not None:
        assert_exit_code(done, code)
    return done


def assert_exit_code(done, code):
    assert done.returncode == code, f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"


def cli(*arguments, code=0, **options):
    done = run(sys.executable, "-m", "imagepatch", *arguments, code=code, **options)
    assert "Traceback (most recent" not in done.stderr
    return done


def cli_json(*arguments, **options):
    return json.loads(cli(*arguments, "--format", "json", **options).stdout)


def git(folder, *arguments, **options):
    author = ["-c", "user.name=Tests", "-c", "user.email=tests@example.org"]
    return run("git", "-C", folder, *author, *arguments, **options).stdout


def commit_all(folder):
    git(folder, "init", "-q")
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", "A state")
    return git(folder, "rev-parse", "HEAD").strip()


def write_files(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def contents(folder):
    """The bytes of each file but bytecode, by its relative path."""
    paths = (path for path in Path(folder).rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def stamps(folder):
    """Changes if anything in the folder is written, even with the same bytes."""
    return {path: (path.lstat().st_ino, path.lstat().st_mtime_ns) for path in [folder, *Path(folder).rglob("*")]}


def states(result):
    return [patch.state for patch in result.patches]


def block(text):
    """Test code may be an indented triple-quoted block."""
    return dedent(text[1:]) if isinstance(text, str) and text.startswith("\n ") else text


def patch(steps, id="case", target="module: pkg.mod", extra=""):
    """One entry of a spec's `patches`, as YAML."""
    head = "".join(f"    {line}\n" for line in ["why: A test.", target, *extra.splitlines()])
    return f"  - id: {id}\n{head}    steps:\n{indent(block(steps).rstrip(), ' ' * 6)}\n"


class Project:
    """The package `pkg` in `tree`, with a spec and a record beside it."""

    def __init__(self, folder):
        self.folder = folder
        self.tree = folder / "tree"
        self.state = folder / "state"
        self.spec_path = folder / "imagepatch.yaml"
        self.module = self.tree / "pkg/mod.py"
        self.target = imagepatch.Target(paths=[self.tree], state=self.state)
        self.write({"pkg/__init__.py": ""})

    def write(self, files):
        write_files(self.tree, {name: block(content) for name, content in files.items()})

    def source(self, content):
        self.write({"pkg/mod.py": content})

    def spec(self, *patches, rest=""):
        self.spec_path.write_text("version: 1\npatches:\n" + "".join(patches) + block(rest))

    def load(self, **params):
        return imagepatch.load(self.spec_path, params=params)

    def apply(self, params=None, **policy):
        return imagepatch.apply(self.load(**(params or {})), self.target, **policy)

    def verify(self):
        return imagepatch.verify(self.load(), self.target)

    def revert(self, *ids, **options):
        return imagepatch.revert(*ids, target=self.target, **options)

    def cli(self, *arguments, **options):
        return cli(*arguments, "--path", "tree", "--state", "state", cwd=self.folder, **options)

    def settles(self, needs_record=False):
        """Apply; then nothing is left to do, with or without the record; and revert restores every byte.

        With `needs_record`, the code alone must not count as proof.
        """
        before = contents(self.tree)
        result = self.apply()
        assert set(states(result)) == {"applied"}, result.patches
        after, written = contents(self.tree), stamps(self.folder)
        assert set(states(self.apply())) == {"present"}
        assert stamps(self.folder) == written
        forgetful = imagepatch.Target(paths=[self.tree], state=self.folder / "no-record")
        again = imagepatch.verify(self.load(), forgetful)
        assert {each.code or each.state for each in again.patches} == {"unproven" if needs_record else "present"}, again
        assert self.revert().ok
        assert contents(self.tree) == before
        write_files(self.tree, after)
        shutil.rmtree(self.state, ignore_errors=True)
        return after

    def edit(self, source, steps, needs_record=False):
        """The module after one patch that must apply."""
        self.source(source)
        self.spec(patch(steps))
        result = self.settles(needs_record)["pkg/mod.py"]
        return result if isinstance(source, bytes) else result.decode()

    def outcome(self, source, steps, **options):
        """The result of one patch that must write nothing."""
        self.source(source)
        self.spec(patch(steps, **options))
        before = stamps(self.folder)
        (result,) = self.apply().patches
        assert stamps(self.folder) == before, self.module.read_text()
        return result

    def drift(self, source, steps):
        """What is said about one patch that must drift."""
        result = self.outcome(source, steps)
        assert result.state == "drifted"
        return f"line {result.line}: {result.message}; {result.hint}"

    def objection(self, source, steps, **options):
        """The result of one patch that drifts and writes nothing, but goes in once it accepts what the report says."""
        result = self.outcome(source, steps, **options)
        assert (result.state, result.accept) == ("drifted", f"accept: [{result.code}]"), result
        extra = f"{options.pop('extra', '')}\n{result.accept}".strip()
        self.spec(patch(steps, extra=extra, **options))
        accepted = self.apply()
        assert accepted.ok and self.verify().ok, accepted.patches
        return result

    def python(self, code, **variables):
        """What the code prints, with the tree on its import path."""
        environment = {**os.environ, "PYTHONPATH": str(self.tree), **variables}
        return run(sys.executable, "-c", block(code), env=environment, cwd=self.folder).stdout.strip()


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
