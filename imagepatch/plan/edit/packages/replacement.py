"""Puts the files of one version of a distribution in the place of another's, in memory."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from imagepatch.code.environments.distributions import Distribution
from imagepatch.core.drift import Drift
from imagepatch.core.record import History, Stage, Version
from imagepatch.core.trees.file import MISSING, File, FileChange, stream_entry, stream_file
from imagepatch.core.trees.overlay import Overlay
from imagepatch.core.trees.tree import folders_above, is_inside
from imagepatch.plan.edit.packages.installed import other_owners, own_files
from imagepatch.plan.edit.packages.scheme import Scheme
from imagepatch.plan.outcome import Outcome
from imagepatch.plan.wheel_record import update_wheel_records
from imagepatch.targets.record.ledger import Ledger


@dataclass(frozen=True, kw_only=True)
class Replacement:
    """`is_own` says whether an edit is the business of this run's spec."""

    overlay: Overlay
    ledger: Ledger
    outcome: Outcome
    name: str
    scheme: Scheme
    is_own: Callable[[Stage], bool]

    def plan(self, old: Sequence[Distribution], files: Mapping[str, File]) -> None:
        """With no files, the old version is only removed."""
        overlay = self.overlay
        new = {self.scheme.place(overlay, path): file for path, file in files.items()}
        old_paths = {path for distribution in old for path in own_files(distribution, self.scheme)}
        owners = other_owners(overlay, self.scheme.site, {*old_paths, *new}, [each.path for each in old])
        wanted = {**dict.fromkeys(old_paths - owners.keys(), MISSING), **new}
        overlay.prepare([path for path in wanted if overlay.is_file(path)])
        self._take_out_edits(sorted(wanted), [f"{distribution.path}/RECORD" for distribution in old])
        changes = [change for path, file in sorted(wanted.items()) if (change := self._change(path, file))]
        for change in changes:
            stage = self.outcome.patch.stage(Version.of(change.after))._replace(package=self.name)
            self.ledger.add_stage(change, stage, root=self.scheme.site)
            self.outcome.replaced.add(change.path)
        overlay.put_all(changes)
        overlay.prune(self._folders_of([change.path for change in changes if change.after.content is None]))
        taken = {path: owners[path] for path, _, _ in changes if path in owners and path not in old_paths}
        self.outcome.deferred.append(lambda: self._object_to_taken(taken))  # a later step may remove the owner

    def _change(self, path: str, file: File) -> FileChange | None:
        """A link is replaced, and never written through."""
        overlay = self.overlay
        if file.content is not None:
            self._refuse_obstacle(path)
            now = stream_file(overlay, path) if overlay.is_file(path) else MISSING
            if now.content == file.content and now.is_executable == file.is_executable:
                return None
        before = stream_entry(overlay, path)
        return None if before == file else FileChange(path, before, file)

    def _refuse_obstacle(self, path: str) -> None:
        tree = self.overlay
        fix = "the two can't swap in one run; remove what is there first, in a run of its own"
        if tree.exists(path) and not tree.is_file(path):
            raise Drift("room for a file of the wheel", "a folder", path=path, fix=fix, code="cannot-edit")
        folder = next(filter(tree.exists, folders_above(path)))
        if not tree.is_dir(folder):
            raise Drift("room for a folder of the wheel", "a file", path=folder, fix=fix, code="cannot-edit")

    def _take_out_edits(self, paths: Sequence[str], records: Sequence[str]) -> None:
        """Edits go with the version that they were made to. Those of the run are then planned on the new one."""
        overlay, ledger = self.overlay, self.ledger
        roots = {}
        for path in paths:
            edits = ledger.histories[path].since_install.stages if path in ledger.histories else ()
            if not edits or not ledger.is_as_recorded(overlay, path):
                continue
            for stage in edits:
                if not self.is_own(stage):
                    found = f"that it undoes {stage.author.patch}, which is in the old version"
                    fix = f"run `imagepatch revert {stage.author.patch}` first, or plan that patch in the same run"
                    expected = "a patch that leaves the others in effect"
                    self.outcome.object_to(Drift(expected, found, path=path, fix=fix, code="cancels-patch"))
            ledger.take_out(overlay, path, edits)
            roots[path] = ledger.histories[path].root
        # `revert` must bring back the RECORD that goes with the files as they are now.
        scratch = overlay.copy()
        update_wheel_records(scratch, roots)
        for change in scratch.changes(since=overlay.mark()):
            if change.path in records:
                overlay.put(change.path, change.after)
                ledger.amend(change)
                ledger.histories.setdefault(change.path, History(Version.of(change.after), root=self.scheme.site))

    def _folders_of(self, paths: Sequence[str]) -> set[str]:
        """Without those that the installation itself has, such as `bin`."""
        site, prefix = self.scheme.site, self.scheme.prefix
        folders = {folder for path in paths for folder in folders_above(path)}
        deepest_kept = prefix.rstrip("/").count("/") + 1
        return {folder for folder in folders if not is_inside(site, folder) and folder.count("/") > deepest_kept}

    def _object_to_taken(self, owners: Mapping[str, str]) -> None:
        for path, owner in owners.items():
            if self.overlay.is_file(f"{owner}/RECORD"):
                found = f"that it would overwrite a file of {owner.rpartition('/')[2].removesuffix('.dist-info')}"
                fix = "add an `uninstall` step for that package"
                self.outcome.object_to(Drift("files of its own", found, path=path, fix=fix, code="shared-file"))
