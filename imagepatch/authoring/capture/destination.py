"""Where a captured patch goes: a new spec, or one that is there already."""

import dataclasses
import itertools
import os
import re
from dataclasses import dataclass

from imagepatch.authoring.capture.edits import Edited
from imagepatch.authoring.capture.patch import Assembled
from imagepatch.authoring.draft import Draft
from imagepatch.core.errors import UsageError
from imagepatch.core.fields import Invalid, keys_of
from imagepatch.core.text import decode, encode_like
from imagepatch.spec.dump import as_yaml
from imagepatch.spec.editing import NotEditable, SpecText
from imagepatch.spec.load import load
from imagepatch.spec.model import Patch, Spec
from imagepatch.targets.view import View

_TEST_PLACE = "test: {python: assert False}  # make it fail without the patch, and pass with it"
_NO_REASON = "Captured from an edit; say here why it is needed."


@dataclass(frozen=True)
class Destination:
    path: str
    id: str | None
    why: str | None
    start: Draft | None = None  # the spec as it is before
    accept: tuple[str, ...] = ()
    outdated: frozenset[int] = frozenset()  # the indexes of the steps that go, in the patch that has the id

    @classmethod
    def new(cls, path: str, patch_id: str | None, why: str | None) -> "Destination":
        check_flag("id", patch_id)
        check_flag("why", why)
        if os.path.lexists(path):
            raise UsageError(f"{path} exists already", "add to it with --into, or name another spec with --output")
        return cls(path, patch_id, why)

    @classmethod
    def existing(cls, path: str, patch_id: str | None, why: str | None) -> "Destination":
        check_flag("id", patch_id)
        check_flag("why", why)
        if not os.path.isfile(path):
            raise UsageError(f"--into {path} is not a file", "name a spec, or write a new one with --output")
        destination = cls(path, patch_id, why, Draft.of(load([path], {})))
        replaced = destination.replaced
        if replaced and not os.path.samefile(replaced.origin.file, path):
            raise UsageError(f"the id `{patch_id}` is taken, at {replaced.origin}", "give that file, or another --id")
        return destination

    @property
    def spec(self) -> Spec | None:
        return self.start.spec if self.start else None

    @property
    def replaced(self) -> Patch | None:
        patches = self.spec.patches if self.spec else ()
        return next((patch for patch in patches if patch.id == self.id), None)

    def has_file(self, edit: Edited, checkout: View) -> bool:
        """Whether an edited file is one of the spec's own."""
        return self.start is not None and os.path.realpath(checkout.name + edit.whole_path) in self.start.on_disk

    def new_index(self, index: int) -> int:
        """That of a step, once the outdated ones have gone."""
        return index - sum(other < index for other in self.outdated)

    def captured_part(self, draft: Draft) -> Patch:
        """The patch with only its new steps, which are counted from 0."""
        patch = draft.patch(self.id or "")
        first = self.new_index(max(each.address[0] for each in self.replaced.steps) + 1) if self.replaced else 0
        steps = [each for each in patch.file_steps if each.address[0] >= first]
        renumbered = tuple(dataclasses.replace(each, address=(each.address[0] - first,)) for each in steps)
        return dataclasses.replace(patch, file_steps=renumbered, image_steps=())

    def with_id(self, suggestion: str) -> "Destination":
        """Only an id that the user gives can replace a patch."""
        if self.id:
            return self
        used_ids = {patch.id for patch in self.spec.patches} if self.spec else set()
        ids = (f"{suggestion}-{count}" if count > 1 else suggestion for count in itertools.count(1))
        return dataclasses.replace(self, id=next(each for each in ids if each not in used_ids))

    @property
    def target(self) -> dict[str, str] | None:
        """A patch that is replaced keeps its own, which its conditions may need. So each step names its file."""
        return {} if self.replaced else None

    def free_name(self, suffix: str) -> str:
        """For a file beside the spec. Empty if that name is taken."""
        folder, name = os.path.split(self.path)
        name = re.sub(r"[^\w.-]+", "-", f"{os.path.splitext(name)[0]}-{self.id}{suffix}")
        return "" if os.path.lexists(os.path.join(folder, name)) else name

    def draft(self, assembled: Assembled) -> Draft:
        folder = os.path.dirname(self.path)
        files = {os.path.join(folder, name): data for name, data in assembled.attachments.items()}
        blank = Spec(patches=(), goals=(), sources=(self.path,), params={}, files=())
        try:
            draft = (self.start or Draft(blank, blank, {})).with_files({**files, self.path: self._content(assembled)})
            if self.spec and _others(draft.spec, self.id) != _others(self.spec, self.id):
                raise NotEditable("another patch shares these lines, through a YAML anchor")
        except NotEditable as reason:
            hint = "capture into a new spec with --output, and copy the patch from there"
            raise UsageError(f"{self.path} can't take the patch, since {reason}", hint) from None
        return draft

    def _content(self, assembled: Assembled) -> bytes:
        patch: dict[str, object] = {"id": self.id, "why": self.why or _NO_REASON, **assembled.target}
        if self.accept:
            patch["accept"] = list(self.accept)
        patch["steps"] = assembled.steps
        if not self.start:
            return self._with_place_for_test(assembled.commented(as_yaml({"version": 1, "patches": [patch]}))).encode()
        before = self.start.read(self.path)
        text = SpecText(decode(before))
        if not self.replaced:
            return encode_like(
                before, self._with_place_for_test(assembled.commented(text.with_item(text.top, "patches", patch)))
            )
        own = [other.id for other in self.start.spec.patches if other.origin.file == self.replaced.origin.file]
        index = own.index(self.replaced.id)
        if self.why:
            text = SpecText(text.set(text.item_of("patches", index), "why", self.why))
        if self.accept:
            codes = list(dict.fromkeys([*self.replaced.accept, *self.accept]))
            text = SpecText(text.with_items(text.item_of("patches", index), "accept", codes))
        for step in assembled.steps:
            text = SpecText(text.with_item(text.item_of("patches", index), "steps", step))
        for outdated in sorted(self.outdated, reverse=True):
            steps = text.item_of("patches", index).get("steps")
            assert steps
            text = SpecText(text.remove(steps, [steps.children[outdated]]))
        return encode_like(before, assembled.commented(text.whole))

    def _with_place_for_test(self, text: str) -> str:
        """Below the new patch's id. A patch in brackets has no line of its own for that."""
        own_line = re.compile(rf"^( *)- id: ['\"]?{re.escape(self.id or '')}['\"]?(\r?\n)", re.MULTILINE)
        return own_line.sub(rf"\g<0>\1  # {_TEST_PLACE}\2", text, count=1)

    def write(self, draft: Draft) -> None:
        os.makedirs(os.path.dirname(self.path) or ".", exist_ok=True)
        draft.write()


def check_flag(key: str, text: str | None) -> None:
    try:
        if text is not None:
            dict(keys_of(Patch))[key].metadata["kind"].convert(text)
    except Invalid as error:
        raise UsageError(f"--{key}: {error}") from None


def _others(spec: Spec, patch_id: str | None) -> list[tuple[str, str]]:
    return [(other.id, other.fingerprint) for other in spec.patches if other.id != patch_id]
