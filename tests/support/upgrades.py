"""Two versions of the package `pkg`, and a spec that is rebased from one to the other."""

import shutil

import pytest

import imagepatch
from imagepatch.authoring.update import run
from imagepatch.targets.reference import Reference
from support.diffs import git_diff, use_diff
from support.project import Project, block, cli, contents, write_files

MODULE = "pkg/mod.py"

OLD = "from net import wait_ready\n\n\ndef start(port):\n    print('starting')\n    wait_ready(port, timeout=30)\n"
RENAMED = OLD.replace("wait_ready", "wait_tcp_ready")
TIMEOUT = "- set_argument: {call: wait_ready, in: start, name: timeout, from: 30, to: 600}"


def files_of(version):
    """A version is its files by name, or only the source of `pkg.mod`."""
    files = version if isinstance(version, dict) else {MODULE: version}
    return {name: block(content) for name, content in files.items()}


class Upgrade(Project):
    """The old version is in `tree`, and the new one in `new`."""

    def __init__(self, folder):
        super().__init__(folder)
        self.new, self.diff_path = folder / "new", folder / "fix.patch"
        self.conflict_folder = folder / "imagepatch.update"

    def versions(self, old, new):
        self.write(files_of(old))
        write_files(self.new, {"pkg/__init__.py": "", **files_of(new)})

    def diff(self, ours, **options):
        """Make the spec one diff, from the old version to `ours`."""
        diff, _ = git_diff(self, files_of(ours), **options)
        shutil.rmtree(self.folder / "copy")
        use_diff(self, diff)

    def wheel(self, tree, version):
        archive = shutil.make_archive(self.folder / "wheel", "zip", tree)
        return shutil.move(archive, self.folder / f"pkg-{version}-py3-none-any.whl")

    def update(self, **params):
        old, new = (Reference("folder", "/", paths=(str(tree),)) for tree in (self.tree, self.new))
        return run.start(self.load(**params), old, new, dry_run=False)

    def resume(self):
        return run.resume([str(self.spec_path)], dry_run=False)

    def command(self, *arguments, **options):
        return cli("update", "--from", "tree", "--to", "new", *arguments, cwd=self.folder, **options)

    def patched(self, tree=None):
        """The files of the new version, or of another tree, once the spec has been applied to a copy."""
        copy = shutil.copytree(tree or self.new, self.folder / "trial/tree")
        result = imagepatch.apply(self.load(), imagepatch.Target(paths=[copy], state=copy.parent / "state"))
        files = {name: data.decode() for name, data in contents(copy).items() if name != "pkg/__init__.py"}
        shutil.rmtree(copy.parent)
        assert result.ok, result.patches
        return files

    def drifts(self):
        result = imagepatch.plan(self.load(), imagepatch.Target(paths=[self.new], state=self.state))
        return [patch.id for patch in result.patches if patch.state == "drifted"]

    def rebased(self, old, ours, new):
        """The new version with the edit in it. Nothing conflicts, and a second update has nothing to do."""
        self.versions(old, new)
        self.diff(ours)
        update = self.update()
        assert update.ok, update.conflicts
        assert not self.update().changes
        return self.patched()

    def conflict(self, old, ours, new):
        """The one conflict of an edit that must stay as it is."""
        self.versions(old, new)
        self.diff(ours)
        update = self.update()
        assert not update.ok, self.patched()
        assert not update.changes
        (conflict,) = update.conflicts
        return conflict


def findings(update, kind):
    return [finding for patch in update.patches for finding in patch.findings if finding.kind == kind]


@pytest.fixture
def upgrade(tmp_path):
    return Upgrade(tmp_path)
