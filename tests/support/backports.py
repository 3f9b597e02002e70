"""A repository that keeps the package `pkg` under `python/`, and an older release of it that is installed."""

import json
import shutil

import pytest
from click.testing import CliRunner

import imagepatch
from imagepatch.cli.main import main
from support.project import contents, git, write_files

SOURCE, MODULE = "python/pkg/mod.py", "pkg/mod.py"
RELEASED = "def wait(host):\n    timeout = 30\n    return host, timeout\n"
PARENT = "def wait(host, port=1):\n    timeout = 30\n    return host, port, timeout\n"
FIXED = PARENT.replace("30", "900")
BACKPORTED = RELEASED.replace("30", "900")


class Backport:
    """It works in the current folder. The release is in `site`."""

    def __init__(self, folder):
        self.folder, self.repository, self.site = folder, folder / "repo", folder / "site"
        self.spec = folder / "imagepatch.yaml"
        self.repository.mkdir()
        git(self.repository, "init", "-q", "--initial-branch=main")
        self.root = self.commit({"python/pkg/__init__.py": "", SOURCE: PARENT}, "Start")
        self.install({"pkg/__init__.py": "", MODULE: RELEASED})

    def git(self, *arguments):
        return git(self.repository, *arguments).strip()

    def commit(self, files, message="Wait longer"):
        """None deletes a file."""
        write_files(self.repository, {name: content for name, content in files.items() if content is not None})
        for name in files:
            if files[name] is None:
                (self.repository / name).unlink()
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "--allow-empty-message", "-m", message)
        return self.git("rev-parse", "HEAD")

    def install(self, files):
        write_files(self.site, files)

    def share(self, files):
        """Files of the package that the repository and the release both have."""
        self.install(files)
        self.commit({f"python/{name}": content for name, content in files.items()}, "Add files")

    def command(self, *arguments, code=0):
        done = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert done.exit_code == code, done.output
        return done

    def run(self, ref="main", *options, place="repo", to="site", id="fix", code=0):
        """What it prints."""
        return self.command("backport", f"{place}@{ref}", "--to", to, "--id", id, *options, code=code).output

    def json(self, ref="main", *options, **keywords):
        return json.loads(self.run(ref, *options, "--format=json", **keywords))

    def refusal(self, *arguments, code=2, **keywords):
        before = self.written()
        said = self.run(*arguments, code=code, **keywords)
        assert self.written() == before
        return said

    def written(self):
        return {name: data for name, data in contents(self.folder).items() if not name.startswith(("repo/", "cache/"))}

    def patch(self):
        return imagepatch.load(self.spec).patches[-1]

    def patched(self):
        """The files that the spec changes in a copy of the release, which stays in `trial`."""
        shutil.rmtree(self.folder / "trial", ignore_errors=True)
        copy = shutil.copytree(self.site, self.folder / "trial/site")
        target = imagepatch.Target(paths=[copy], state=copy.parent / "state")
        result = imagepatch.apply(imagepatch.load(self.spec), target)
        assert result.ok, result.patches
        before, after = contents(self.site), contents(copy)
        changed = {name: after.get(name) for name in {*before, *after} if before.get(name) != after.get(name)}
        return {name: None if data is None else data.decode() for name, data in changed.items()}


@pytest.fixture
def backport(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Backport(tmp_path)
