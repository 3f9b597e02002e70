"""The history of each file, as a plan changes it."""

from collections.abc import Collection
from typing import NamedTuple

from imagepatch.core.drift import Drift
from imagepatch.core.record import Author, History, Stage, Version
from imagepatch.core.trees.blob import Content
from imagepatch.core.trees.file import LINK, File, FileChange
from imagepatch.core.trees.overlay import Overlay
from imagepatch.core.trees.tree import Tree
from imagepatch.targets.record.store import Store


class Edit(NamedTuple):
    before: File
    after: File


class Ledger:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.histories = dict(store.record.files)
        self.originals: dict[str, Content] = {}  # by hash: earlier versions that the store may not have yet

    def copy(self) -> "Ledger":
        other = Ledger(self._store)
        other.histories, other.originals = dict(self.histories), dict(self.originals)
        return other

    def is_as_recorded(self, tree: Tree, path: str) -> bool:
        """Whether the file is what we last wrote."""
        return path in self.histories and self.histories[path].latest.is_at(tree, path)

    def add_stage(self, change: FileChange, stage: Stage, *, root: str) -> None:
        """Note what a patch did to a file. If something else has replaced the file, its history starts again."""
        before = self._remember(change.before)
        self._remember(change.after)
        history = self.histories.get(change.path, History(before))
        if not history.latest.matches(change.before):
            history = self._restarted(history, change.before)
        self.histories[change.path] = _without(history, [stage.author.patch])._replace(
            stages=(*history.stages, stage), root=root
        )

    def _restarted(self, history: History, file: File) -> History:
        inherited = tuple(self.untouched(history, file))
        return History(Version.of(file), root=history.root, displaced=history.patches, inherited=inherited)

    def untouched(self, history: History, file: File) -> list[Author]:
        """The patches whose edits are in the file as we left them, whatever else has changed in it."""
        from imagepatch.targets.record.edit_fate import is_untouched

        if history.latest.matches(file):
            return [*history.inherited, *history.authors]
        latest = self.content(history.latest, file)
        found = []
        for index, stage in enumerate(history.stages):
            edit = self.change_by(history, index, file)
            if not latest or not edit or any(each.is_large for each in (*edit, latest, file)):
                continue
            # Later patches may have built on its lines. Then their edits must be untouched too.
            if any(is_untouched(edit.before.data, after.data, file.data) for after in (edit.after, latest)):
                found.append(stage.author)
        return found

    def add_claim(self, path: str, owner: int, claimant: Stage, alone: File) -> None:
        """Note that a patch needs what the stage with the index `owner` did, of which it would make `alone`."""
        history = self.histories[path]
        claim = claimant._replace(result=history.stages[owner].result, alone=self._remember(alone))
        stages = (*history.stages[: owner + 1], claim, *history.stages[owner + 1 :])
        self.histories[path] = _without(history, [claim.author.patch])._replace(stages=stages)

    def share(self, tree: Tree, path: str, author: Author, spec: str, via: str) -> None:
        """Note that a patch needs a file that others need too. It stays, as it is now, until all are reverted."""
        if not self.is_as_recorded(tree, path):
            return
        history = self.histories[path]
        self._remember(history.latest.read(tree, path))
        stages = [stage._replace(result=history.latest, alone=None) for stage in history.stages]
        if author.patch not in history.patches:
            stages.append(Stage(author, history.latest, spec, via))
        self.histories[path] = history._replace(stages=tuple(stages))

    def amend(self, change: FileChange) -> None:
        """Count a change as part of the file's last stage, if that has left it as the change finds it."""
        history = self.histories.get(change.path)
        if history and history.stages and history.latest.matches(change.before):
            *earlier, last = history.stages
            amended = last._replace(result=self._remember(change.after))
            self.histories[change.path] = history._replace(stages=(*earlier, amended))

    def share_like(self, tree: Tree, path: str, other: str) -> None:
        """Note that every patch that needs the shared file `other` needs this one too."""
        if other in self.histories:
            for stage in self.histories[other].stages:
                self.share(tree, path, stage.author, stage.spec, stage.via)

    def note_builds_on(self, path: str, author: Author, other: str) -> None:
        history = self.histories[path]
        stages = [
            stage._replace(builds_on=(*stage.builds_on, other)) if stage.author == author else stage
            for stage in history.stages
        ]
        self.histories[path] = history._replace(stages=tuple(stages))

    def rename(self, path: str, old: Stage, new: Author, spec: str, via: str) -> None:
        history = self.histories[path]
        stages = [stage._replace(author=new, spec=spec, via=via) if stage == old else stage for stage in history.stages]
        self.histories[path] = history._replace(stages=tuple(stages))

    def forget(self, tree: Tree, path: str, patches: Collection[str]) -> None:
        """Drop patches that were written to an earlier file at this path."""
        history = self.histories[path]
        if not self.is_as_recorded(tree, path):
            history = self._restarted(history, history.latest.read(tree, path))
        self.histories[path] = _without(history, patches)

    def take_out(self, overlay: Overlay, path: str, stages: Collection[Stage]) -> None:
        """Rebuild a file without these stages, and keep what others have changed in it since. Raises Drift."""
        history = self.histories[path]
        current = history.latest.read(overlay, path)
        latest = self._needed(history.latest, current)
        rebuilt, kept = self._replayed(path, history, stages, current)
        self._remember(rebuilt)
        if not history.latest.matches(current):
            rebuilt = _carry_over(path, "a later edit", Edit(latest, current), rebuilt)
        if rebuilt.mode == history.latest.mode and None not in (current.content, rebuilt.content):
            rebuilt = rebuilt._replace(mode=current.mode)  # someone may have run chmod
        overlay.put(path, rebuilt, replaces_link=history.latest.mode == LINK)
        self.histories[path] = history._replace(stages=tuple(kept))

    def _replayed(
        self, path: str, history: History, doomed: Collection[Stage], current: File
    ) -> tuple[File, list[Stage]]:
        """A claim whose owner goes takes that one's place, with its own edit."""
        first = _owner_of(history, [stage in doomed for stage in history.stages].index(True))
        kept = list(history.stages[:first])
        rebuilt = beneath = self._needed(history.versions[first], current)
        has_owner = False
        for index in range(first, len(history.stages)):
            stage = history.stages[index]
            has_owner = has_owner and bool(stage.alone)
            if stage in doomed:
                continue
            before = self._needed(history.versions[_owner_of(history, index)], current)
            edit = Edit(before, self._needed(stage.alone or stage.result, current))
            is_made = has_owner and history.stages[_owner_of(history, index)] not in doomed
            result = rebuilt if is_made else _carry_over(path, stage.author.patch, edit, rebuilt)
            if has_owner and result == rebuilt:
                alone = self._remember(_carry_over(path, stage.author.patch, edit, beneath))
                kept.append(stage._replace(result=Version.of(rebuilt), alone=alone))
                continue
            self._remember(rebuilt)
            beneath, rebuilt, has_owner = rebuilt, result, True
            kept.append(stage._replace(result=Version.of(rebuilt), alone=None))
        return rebuilt, kept

    def change_by(self, history: History, index: int, current: File) -> Edit | None:
        """What one stage did to the file, or for a claim, would have done. None if the copies are lost."""
        stage = history.stages[index]
        before = self.content(history.versions[_owner_of(history, index)], current)
        after = self.content(stage.alone or stage.result, current)
        return Edit(before, after) if before and after else None

    def _remember(self, file: File) -> Version:
        version = Version.of(file)
        if version.sha256 and file.content is not None:
            self.originals[version.sha256] = file.content
        return version

    def content(self, version: Version, current: File) -> File | None:
        """A recorded state of a file, unless its copy is lost. `current` is the file as it is now."""
        if version.matches(current):
            return File(current.content, version.mode)
        if version.sha256 in self.originals:
            return File(self.originals[version.sha256], version.mode)
        return self._store.file(version)

    def _needed(self, version: Version, current: File) -> File:
        if file := self.content(version, current):
            return file
        fix = "reinstall the package, or restore the file from its source"
        raise Drift("the original in the state folder", "that it is missing, unreadable or damaged", fix=fix)


def _owner_of(history: History, index: int) -> int:
    """The index of the stage that a claim is on. Any other stage is its own."""
    while index and history.stages[index].alone:
        index -= 1
    return index


def _without(history: History, patches: Collection[str]) -> History:
    """Without these among the patches of an earlier file."""
    return history._replace(
        displaced=tuple(patch for patch in history.displaced if patch not in patches),
        inherited=tuple(author for author in history.inherited if author.patch not in patches),
    )


def _carry_over(path: str, patch: str, edit: Edit, file: File) -> File:
    """Make a patch's change again, in a file that lacks an earlier patch."""
    from imagepatch.code.merge.three_way import merge_file

    before, after = edit
    if before == after:  # a shared file
        return after
    mode = file.mode if before.mode == after.mode else after.mode
    if file.content == before.content:
        return File(after.content, mode)
    if not any(each.content is None or each.is_large for each in (before, after, file)):
        merged = merge_file(path, before.data or b"", after.data or b"", file.data or b"")
        if merged is not None:
            return File(merged, mode)
    fix = f"revert {patch} too, or name its spec in the same run"
    raise Drift("no other patch on the same code", f"{patch}, which was applied on top", fix=fix)
