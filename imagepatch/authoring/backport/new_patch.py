"""Writes the change as a patch on its parent commit, at the end of a spec."""

import itertools
import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from imagepatch.authoring.backport.change import Change, ChangedFile
from imagepatch.authoring.backport.layout import Layout
from imagepatch.authoring.capture.forms import mode_of
from imagepatch.authoring.draft import Draft
from imagepatch.code.diffs.write import git_diff, git_rename, quoted
from imagepatch.core.errors import UsageError
from imagepatch.core.text import decode, encode_like
from imagepatch.core.trees.file import File, read_file
from imagepatch.spec.dump import as_yaml
from imagepatch.spec.editing import NotEditable, SpecText


class NewPatch:
    """`heading` has the patch's keys but `steps`. `spec` is the path of its spec."""

    def __init__(self, spec: str, heading: Mapping[str, str]) -> None:
        self._spec, self._heading = spec, heading
        self.steps: list[object] = []
        self._attachments: dict[str, bytes] = {}  # by their paths

    def add_files(self, files: Sequence[ChangedFile], change: Change, layout: Layout) -> None:
        diffs: dict[str, bytes] = defaultdict(bytes)  # a diff's paths start at one import root
        for file in files:
            old, new = change.sides_of(file)
            path = layout.installed(file.path)
            if change.is_binary(file):
                self._add_binary(path, old, new, read_file(layout.target, layout.in_target(path)))
            elif file.is_renamed:
                diffs[layout.root_of(path)] += _rename(layout.installed(file.old_path), path, old, new)
            else:
                diffs[layout.root_of(path)] += git_diff(path, old, new)
        self.steps += [{"diff": {"path": self._attach(".patch", diff)}} for diff in diffs.values()]

    def _add_binary(self, path: str, old: File, new: File, now: File) -> None:
        if now.data == new.data:
            return
        if now.data != old.data:
            hint = f"if the rest works without this file, add --exclude {path}"
            raise UsageError(f"the change can't be carried: it is for another version of the binary file {path}", hint)
        if new.data is None:
            self.steps.append({"remove_file": {"file": path}})
            return
        source = self._attach(f"-{os.path.basename(path)}", new.data)
        self.steps.append(
            {"add_file": {"file": path, "source": source, "overwrite": old.data is not None, **mode_of(new)}}
        )

    def _attach(self, ending: str, data: bytes) -> str:
        """Under a name that nothing beside the spec has."""
        for count in itertools.count(1):
            number = f"-{count}" if count > 1 else ""
            name = re.sub(r"[^\w.-]+", "-", f"{self._heading['id']}{number}{ending}")
            path = os.path.join(os.path.dirname(self._spec), name)
            if not os.path.lexists(path) and path not in self._attachments:
                break
        self._attachments[path] = data
        return name

    def added_to(self, draft: Draft) -> Draft:
        patch = {**self._heading, "steps": self.steps}
        try:
            if draft.on_disk:
                before = draft.read(self._spec)
                text = SpecText(decode(before))
                content = encode_like(before, text.with_item(text.top, "patches", patch))
            else:
                content = as_yaml({"version": 1, "patches": [patch]}).encode()
            return draft.with_files({**self._attachments, self._spec: content})
        except NotEditable as reason:
            raise UsageError(
                f"{self._spec} can't take the patch, since {reason}", "name a new spec with --into"
            ) from None


def _rename(old_path: str, new_path: str, old: File, new: File) -> bytes:
    """See git-diff(1), "Generating patch text with -p"."""
    names, _similarity, *rename = git_rename(old_path, new_path).splitlines(keepends=True)
    edit = git_diff(new_path, old, new).partition(b"\n")[2]
    old_line, new_line = (b"--- %b\n" % quoted(f"a/{path}") for path in (old_path, new_path))
    return b"".join([names, *rename, edit.replace(new_line, old_line, 1)])
