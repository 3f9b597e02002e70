"""Where a captured patch goes: a new spec, or one that is there already."""

import dataclasses
import itertools
import os
import re
from dataclasses import dataclass
from pathlib import Path

from imagepatch.authoring.capturing.patch import Assembled
from imagepatch.authoring.draft import Draft
from imagepatch.core.errors import UsageError
from imagepatch.core.fields import Invalid, keys_of
from imagepatch.core.text import decode, encode_like
from imagepatch.spec.dump import as_yaml
from imagepatch.spec.editing import NotEditable, SpecText
from imagepatch.spec.load import load
from imagepatch.spec.model import Patch, Spec

_NO_REASON = "Captured from an edit; say here why it is needed."


@dataclass(frozen=True)
class Destination:
    path: str
    id: str | None
    why: str | None
    spec: Spec | None = None  # as it is before
    accept: tuple[str, ...] = ()

    @classmethod
    def new(cls, path: str, patch_id: str | None, why: str | None) -> "Destination":
        _check("id", patch_id)
        _check("why", why)
        if os.path.lexists(path):
            raise UsageError(f"{path} exists already", "add to it with --into, or name another spec with --output")
        return cls(path, patch_id, why)

    @classmethod
    def existing(cls, path: str, patch_id: str | None, why: str | None) -> "Destination":
        _check("id", patch_id)
        _check("why", why)
        if not os.path.isfile(path):
            raise UsageError(f"--into {path} is not a file", "name a spec, or write a new one with --output")
        destination = cls(path, patch_id, why, load([path], {}))
        replaced = destination._replaced
        if replaced and not os.path.samefile(replaced.origin.file, path):
            raise UsageError(f"the id `{patch_id}` is taken, at {replaced.origin}", "give that file, or another --id")
        if replaced and replaced.image_steps:
            message = f"{replaced.origin}: `{patch_id}` has steps on the image, which a capture would drop"
            raise UsageError(message, "move them to a patch of their own, or give another --id")
        return destination

    @property
    def _replaced(self) -> Patch | None:
        patches = self.spec.patches if self.spec else ()
        return next((patch for patch in patches if patch.id == self.id), None)

    def with_id(self, suggestion: str) -> "Destination":
        """Only an id that the user gives can replace a patch."""
        if self.id:
            return self
        taken = {patch.id for patch in self.spec.patches} if self.spec else set()
        ids = (f"{suggestion}-{count}" if count > 1 else suggestion for count in itertools.count(1))
        return dataclasses.replace(self, id=next(each for each in ids if each not in taken))

    @property
    def target(self) -> dict[str, str] | None:
        """A patch that is replaced keeps its own, which its conditions may need. So each step names its file."""
        return {} if self._replaced else None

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
            draft = Draft(blank, blank).with_files({**files, self.path: self._content(assembled)})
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
        if not self.spec:
            return assembled.commented(as_yaml({"version": 1, "patches": [patch]})).encode()
        before = Path(self.path).read_bytes()
        text = SpecText(decode(before))
        if not self._replaced:
            return encode_like(before, assembled.commented(text.with_item(text.top, "patches", patch)))
        own = [other.id for other in self.spec.patches if other.origin.file == self._replaced.origin.file]
        index = own.index(self._replaced.id)
        if self.why:
            text = SpecText(text.set(text.item_of("patches", index), "why", self.why))
        if self.accept:
            codes = list(dict.fromkeys([*self._replaced.accept, *self.accept]))
            text = SpecText(text.with_items(text.item_of("patches", index), "accept", codes))
        edited = text.with_items(text.item_of("patches", index), "steps", assembled.steps)
        return encode_like(before, assembled.commented(edited))

    def write(self, draft: Draft) -> None:
        os.makedirs(os.path.dirname(self.path) or ".", exist_ok=True)
        draft.write()


def _check(key: str, text: str | None) -> None:
    try:
        if text is not None:
            dict(keys_of(Patch))[key].metadata["kind"].convert(text)
    except Invalid as error:
        raise UsageError(f"--{key}: {error}") from None


def _others(spec: Spec, patch_id: str | None) -> list[tuple[str, str]]:
    return [(other.id, other.fingerprint) for other in spec.patches if other.id != patch_id]
