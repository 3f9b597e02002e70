"""A spec's files as they are going to be. Each edit is read back before it counts."""

import contextlib
import dataclasses
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from imagepatch.core.errors import UsageError
from imagepatch.core.fields import names_of
from imagepatch.core.record import PACK
from imagepatch.core.results import Change
from imagepatch.core.text import decode, encode_like
from imagepatch.core.trees.file import File
from imagepatch.core.trees.tree import is_inside
from imagepatch.delivery.folder.atomic_files import Batch, clear_temporaries
from imagepatch.delivery.folder.locks import locked_folders
from imagepatch.plan.outcome import Advice
from imagepatch.spec.choice import without
from imagepatch.spec.editing import NotEditable, Span, SpecText
from imagepatch.spec.load import load
from imagepatch.spec.model import Patch, Spec
from imagepatch.spec.patch import ONE_OF
from imagepatch.spec.steps.mends import KeyEdit, renamed

Editor = Callable[[SpecText, Span], str]  # from a spec's text and a patch's span in it, to the new text


@dataclasses.dataclass(frozen=True)
class Draft:
    """It is a value: an edit gives a new one, or raises NotEditable."""

    original: Spec
    spec: Spec
    on_disk: Mapping[str, bytes]  # what the original was read from; all paths here are real ones
    files: Mapping[str, bytes] = dataclasses.field(default_factory=dict)
    discarded: frozenset[str] = frozenset()  # files that may go, once nothing names them

    @classmethod
    def of(cls, spec: Spec) -> "Draft":
        on_disk = {
            os.path.realpath(path): Path(path).read_bytes()
            for path in spec.files
            if os.path.isfile(path) and path not in spec.large_files
        }
        spec = without(load(spec.sources, spec.params, drafts=on_disk), spec.skipped_ids) if on_disk else spec
        return cls(spec, spec, on_disk)

    def patch(self, patch_id: str) -> Patch:
        return next(patch for patch in self.spec.patches if patch.id == patch_id)

    def with_files(self, files: Mapping[str, bytes]) -> "Draft":
        files = {**self.files, **{os.path.realpath(path): data for path, data in files.items()}}
        try:
            spec = load(self.spec.sources, self.spec.params, drafts={**self.on_disk, **files})
        except UsageError as error:
            raise NotEditable(f"the spec would no longer load: {error.message}") from None
        return dataclasses.replace(self, spec=without(spec, self.spec.skipped_ids), files=files)

    def discarding(self, patch: Patch, paths: Iterable[str]) -> "Draft":
        """The spec may delete only what lies in its own folder, is no link, and is named by no other spec there."""
        folder = os.path.dirname(os.path.realpath(patch.origin.file))
        paths = [path for path in paths if not os.path.islink(path)]
        others = [
            each.read_bytes()
            for each in Path(folder).glob("*.y*ml")
            if paths and each.is_file() and str(each) not in self.on_disk
        ]
        real = [
            os.path.realpath(path)
            for path in paths
            if not any(os.fsencode(os.path.basename(path)) in each for each in others)
        ]
        return dataclasses.replace(self, discarded=self.discarded | {path for path in real if is_inside(path, folder)})

    def with_fix(self, advice: Advice) -> "Draft":
        """`advice.patch` may hold only some of its patch's steps."""
        patch = self.patch(advice.patch.id)
        draft = self._edited(patch, [_key_editor(patch, number, edit) for number, edit in advice.edits])
        numbers = {placed.number for placed in advice.patch.file_steps}
        steps = tuple(placed for placed in draft.patch(patch.id).file_steps if placed.number in numbers)
        if dataclasses.replace(advice.patch, file_steps=steps).fingerprint != advice.patch.fingerprint:
            raise NotEditable("the step is written in a way that this edit can't follow")
        return draft

    def with_steps(self, patch: Patch, replacements: Mapping[int, Sequence[object]]) -> "Draft":
        """By the number of each entry of `steps`. With nothing in its place, an entry is removed."""
        if not replacements:
            return self
        last_first = sorted(replacements, reverse=True)
        return self._edited(patch, [_step_editor(patch, entry, replacements[entry]) for entry in last_first])

    def without(self, patch: Patch) -> "Draft":
        return self._edited(patch, [lambda text, span: text.remove(_part(text.top, "patches"), [span])])

    def entries_with_params(self, patch: Patch) -> set[int]:
        """A param outside the steps, as in the patch's `module`, counts for them all."""
        try:
            span = self._span_of(patch, self._text_of(patch))
            steps = _part(span, "steps")
        except NotEditable:
            return set()
        if any(child.uses_params for child in span.children if child is not steps):
            return {placed.entry for placed in patch.steps}
        return {placed.entry for placed in patch.steps if steps.children[placed.address[0]].uses_params}

    def _edited(self, patch: Patch, editors: Sequence[Editor]) -> "Draft":
        """The spec need not load between one edit and the next."""
        text = self._text_of(patch)
        for editor in editors:
            text = SpecText(editor(text, self._span_of(patch, text)))
        draft = self.with_files({patch.origin.file: encode_like(self.read(patch.origin.file), text.whole)})
        if _others(draft.spec, patch) != _others(self.spec, patch):
            raise NotEditable("another patch shares these lines, through a YAML anchor")
        return draft

    def _text_of(self, patch: Patch) -> SpecText:
        if patch.spec.startswith(PACK):
            raise NotEditable("it belongs to a built-in pack; upgrade imagepatch, or use a copy of the pack")
        return SpecText(decode(self.read(patch.origin.file)))

    def _span_of(self, patch: Patch, text: SpecText) -> Span:
        own = [other.id for other in self.spec.all_patches if other.origin.file == patch.origin.file]
        return _part(text.top, "patches").children[own.index(patch.id)]

    def read(self, path: str) -> bytes:
        return {**self.on_disk, **self.files}[os.path.realpath(path)]

    def changes(self) -> list[Change]:
        """New files first and deleted ones last, so that a spec never names a file that is not there."""
        needed = {os.path.realpath(path) for path in self.spec.files}
        changes = []
        for path in dict.fromkeys([*self.files, *sorted(self.discarded)]):
            before = self.on_disk.get(path)
            if path not in needed and path not in self.discarded:
                continue
            after = self.files.get(path, before) if path in needed else None
            mode = os.stat(path).st_mode & 0o777 if os.path.isfile(path) else 0o644
            if after != before:
                changes.append(Change(path, before, after, mode, mode))
        return sorted(changes, key=lambda change: change.before is not None)

    def write(self) -> None:
        """Under `locked_specs`. Raises UsageError if someone else has changed one of the files meanwhile."""
        batch, changes = Batch(), self.changes()
        for folder in {os.path.dirname(path) for path in (*self.on_disk, *self.files)}:
            with contextlib.suppress(OSError):
                clear_temporaries(folder)
        try:
            for change in changes:
                batch.stage(change.path, File(change.after, change.mode_after), model=change.path)
            for change in changes:
                if change.before != (Path(change.path).read_bytes() if os.path.isfile(change.path) else None):
                    message = f"{change.path} has changed during this run, so nothing was written"
                    raise UsageError(message, "run the command again")
            batch.publish()
        finally:
            batch.discard()


def locked_specs(paths: Iterable[str]) -> contextlib.AbstractContextManager[None]:
    """Other runs that would write these files wait their turn."""
    return locked_folders({os.path.dirname(os.path.realpath(path)) for path in paths}, already_held="")


def _others(spec: Spec, patch: Patch) -> list[tuple[str, str]]:
    return [(other.id, other.fingerprint) for other in spec.all_patches if other.id != patch.id]


def _list_and_item(patch: Span, address: Sequence[int]) -> tuple[Span, Span]:
    """The list of steps that holds a step, and the step."""
    steps = _part(patch, "steps")
    for fork, alternative in zip(address[:-1:2], address[1::2], strict=True):
        steps = _part(steps.children[fork], ONE_OF).children[alternative]
        if not steps.is_list:
            raise NotEditable("the alternative is a YAML alias")
    return steps, steps.children[address[-1]]


def _part(table: Span, key: str) -> Span:
    value = table.get(key)
    if not value or not (value.children or value.text is not None):
        raise NotEditable(f"its `{key}` comes through a YAML alias")
    return value


def _step_editor(patch: Patch, entry: int, new: Sequence[object]) -> Editor:
    address = next(placed.address for placed in patch.steps if placed.entry == entry)

    def edit(text: SpecText, span: Span) -> str:
        steps, item = _list_and_item(span, address)
        return text.replace_item(steps, item, new) if new else text.remove(steps, [item])

    return edit


def _key_editor(patch: Patch, number: int, edit: KeyEdit) -> Editor:
    placed = next(placed for placed in patch.steps if placed.number == number)
    is_location = edit.key in ("module", "file") and edit.key not in names_of(type(placed.step))
    return lambda text, span: _key_edit(text, span, placed.address, edit, is_location=is_location)


def _key_edit(text: SpecText, patch: Span, address: Sequence[int], edit: KeyEdit, *, is_location: bool) -> str:
    _, item = _list_and_item(patch, address)
    if not item.is_table:
        raise NotEditable("the step is a YAML alias")
    kind, step = item.children
    if edit.how == "become":
        return text.replace(kind, edit.text)
    if edit.how == "set":
        return text.set(step, edit.key, edit.text)
    if edit.how == "remove":
        entry = step.entry(edit.key)
        return text.remove(step, entry) if entry else text.whole
    is_inherited = is_location and not step.entry(edit.key)
    parent = patch if is_inherited else step
    if edit.how == "add" and not is_location and not parent.entry(edit.key):
        return text.set(step, edit.key, edit.text)
    value = _part(parent, edit.key)
    if edit.how == "add":
        return text.add(value, edit.text)
    return text.replace(value, renamed(text.written(value), edit.old, edit.text))
