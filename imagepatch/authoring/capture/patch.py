"""Puts the forms of all edited files together as one patch."""

import itertools
import os
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from imagepatch.authoring.capture.forms import Form, mode_of
from imagepatch.authoring.derive.as_patterns import Written
from imagepatch.code.diffs.write import git_diff


class Entry(NamedTuple):
    """One of `steps`. `step` is how its form has it, if it is one of that form's own."""

    written: Written
    forms: list[Form]
    step: Written | None = None


class Assembled:
    """`name_for` gives a free name to a file beside the spec. `target` is the one that the patch has already."""

    def __init__(self, forms: Sequence[Form], name_for: Callable[[str], str], target: dict[str, str] | None) -> None:
        self._name_for = name_for
        self.entries: list[Entry] = []
        self.attachments: dict[str, bytes] = {}
        self._comments: dict[str, list[str]] = {}  # by the name of a diff
        with_steps = [form for form in forms if form.steps or form.is_copied]
        if target is None:
            target = with_steps[0].target if len(with_steps) == 1 else {}
        self.target = target
        for form in with_steps:
            self.entries += [Entry(self._aimed(step, form), [form], step) for step in form.steps]
            if form.is_copied:
                self._add_copy(form)
        # A diff comes last, since only it can be undone to the letter. Its paths start from one import root.
        with_rest = sorted((form for form in forms if form.rest), key=lambda form: form.edit.root)
        for _, in_root in itertools.groupby(with_rest, lambda form: form.edit.root):
            self._add_diff(list(in_root))

    @property
    def steps(self) -> list[Written]:
        return [entry.written for entry in self.entries]

    def _aimed(self, step: Written, form: Form) -> Written:
        if form.target == self.target:
            return step
        [(name, values)] = step.items()
        target = {"file": form.edit.path} if "module" in values else form.target  # `lazy_import` has its own
        return {name: {**target, **values}}

    def _attach(self, suffix: str, data: bytes) -> str:
        names = (self._name_for(f"-{count}{suffix}" if count > 1 else suffix) for count in itertools.count(1))
        name = next(name for name in names if name and name not in self.attachments)
        self.attachments[name] = data
        return name

    def _add_copy(self, form: Form) -> None:
        _, path, old, new = form.edit
        name = self._attach(f"-{os.path.basename(path)}", new.data or b"")
        values: dict[str, Any] = {"source": name, "overwrite": old.data is not None, **mode_of(new)}
        self.entries.append(Entry(self._aimed({"add_file": values}, form), [form]))

    def _add_diff(self, forms: list[Form]) -> None:
        name = self._attach(".patch", b"".join(git_diff(form.edit.path, *form.rest) for form in forms if form.rest))
        self._comments[name] = [f"{form.edit.path}: {reason}" for form in forms for reason in form.reasons]
        self.entries.append(Entry({"diff": {"path": name}}, forms))

    def commented(self, spec: str) -> str:
        """With the reasons for each diff above it, if it stands in a block."""
        for name, reasons in self._comments.items():
            step = re.search(rf"^( *)- diff:(\r?\n) *path: {re.escape(name)}\r?$", spec, re.MULTILINE)
            if step:
                printable = ["".join(filter(str.isprintable, reason)) for reason in reasons]
                comments = "".join(f"{step[1]}# {reason}{step[2]}" for reason in printable)
                spec = spec[: step.start()] + comments + spec[step.start() :]
        return spec
