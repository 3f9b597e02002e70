"""Makes one patch from edited files, and proves it before anything is written."""

import contextlib
import dataclasses
import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from imagepatch.authoring.capture.destination import Destination
from imagepatch.authoring.capture.edits import Edited, Edits
from imagepatch.authoring.capture.equivalence import is_same
from imagepatch.authoring.capture.existing_spec import refuse_new_drift, without_other_patches
from imagepatch.authoring.capture.forms import Form, target_of
from imagepatch.authoring.capture.kept_steps import kept_steps_of
from imagepatch.authoring.capture.patch import Assembled
from imagepatch.authoring.capture.proof import Fault, faults_of
from imagepatch.authoring.derive.statement_edits import Positional, positional_arguments
from imagepatch.authoring.draft import Draft
from imagepatch.code.syntax.source_cache import read_source
from imagepatch.core.codes import ACCEPTABLE
from imagepatch.core.drift import Drift
from imagepatch.core.errors import UsageError

_LONGEST_ID = 90  # it leaves room for a number


class _Proven(NamedTuple):
    draft: Draft
    warnings: list[str]


def write_captured(edits: Edits, destination: Destination) -> list[str]:
    """Write the patch and the files that it names. Returns notes for the user."""
    original, left_out = edits.original, edits.left_out
    edits = edits._replace(files=[edit for edit in edits.files if not destination.has_file(edit, original)])
    if destination.spec:
        edits = without_other_patches(destination.spec, edits, destination.id)
    if not _changed(edits):
        hint = "what imagepatch wrote to an installed package doesn't count, nor what the spec of --into does"
        raise UsageError("; ".join(["there is nothing to capture: no code has changed", *left_out]), hint)
    destination = destination.with_id(_id_for(_changed(edits)))
    elsewhere: frozenset[int] = frozenset()
    if destination.replaced:
        edits, outdated, elsewhere = kept_steps_of(destination.replaced, edits)
        destination = dataclasses.replace(destination, outdated=outdated)
    files = _changed(edits)
    positional = _positional(files)
    forms = [Form(edit, target_of(edit, original), positional) for edit in files]
    draft, warnings = _proven(forms, edits._replace(files=files), destination)
    if destination.spec:
        others = {destination.new_index(index) for index in elsewhere}
        refuse_new_drift(destination.spec, draft.spec, original, destination.id or "", others)
    destination.write(draft)
    notes = [note for form in forms for note in _notes(form)]
    notes += [f"{edit.path}: left out, since only its layout changed" for edit in edits.files if edit not in files]
    warnings += _outside_package_folder(files)
    return [
        *notes,
        *left_out,
        *_replaced_steps(destination, elsewhere),
        *(f"warning: {warning}" for warning in warnings),
    ]


def _changed(edits: Edits) -> list[Edited]:
    return [edit for edit in edits.files if not is_same(edit.path, edit.old, edit.new)]


def _replaced_steps(destination: Destination, elsewhere: frozenset[int]) -> list[str]:
    if not destination.replaced:
        return []
    notes = {}
    for placed in destination.replaced.file_steps:
        if placed.address[0] in destination.outdated:
            notes[placed.origin] = f"{placed.origin}: this step goes, since the files no longer show its edit"
        elif placed.address[0] in elsewhere:
            notes[placed.origin] = f"{placed.origin}: this step stays, since it is for other files"
    return list(notes.values())


def _outside_package_folder(files: Sequence[Edited]) -> list[str]:
    """In a checkout that keeps its packages under python/ or src/, the files outside that folder."""
    inner = max((edit.root for edit in files), key=len, default="")
    return [
        f"{edit.path} lies outside {inner.lstrip('/')}/, where the packages are. An installed package doesn't have it: "
        "take its step out, or make its `file` absolute. For a checkout, give --path twice, with both folders"
        for edit in files
        if edit.root != inner
    ]


def _id_for(files: Sequence[Edited]) -> str:
    """From the folder that the files share, or else from the first."""
    path = os.path.commonpath([edit.path for edit in files]) or files[0].path
    words = re.sub(r"[^A-Za-z0-9]+", "-", path.removesuffix(".py"))
    return words[-_LONGEST_ID:].strip("-") or "file"


def _positional(files: Sequence[Edited]) -> Positional:
    most: dict[str, float] = {}
    for edit in files:
        if edit.path.endswith(".py") and edit.new.data:
            with contextlib.suppress(Drift):  # the proof says so
                for name, count in positional_arguments(read_source(edit.new.data)).items():
                    most[name] = max(most.get(name, 0), count)
    return most


def _proven(forms: list[Form], edits: Edits, destination: Destination) -> _Proven:
    """Each round, the forms that have failed give way to plainer ones."""
    while True:
        assembled = Assembled(forms, destination.free_name, destination.target)
        draft = destination.draft(assembled)
        faults = faults_of(destination.captured_part(draft), edits.original, edits.files)
        blamed: dict[Form, Fault] = {}
        for fault in faults:
            blamed.setdefault(_form_at_fault(fault, assembled, forms), fault)
        stuck = []
        for form, fault in blamed.items():
            step = None if fault.entry is None else assembled.entries[fault.entry].step
            is_about_a_diff = fault.is_warning and not step
            if is_about_a_diff or not form.simplify(step, fault.problem):
                stuck.append((form, fault))
        if len(stuck) < len(blamed):
            continue
        for form, fault in stuck:
            if not fault.is_warning:
                message = f"the edit to {form.edit.path} can't be captured: {fault.problem}"
                otherwise = f"; if it is right, add --accept {fault.code}" if fault.code in ACCEPTABLE else ""
                raise UsageError(message, f"mend it or undo it, then capture again{otherwise}")
        return _Proven(draft, [fault.problem for _, fault in stuck])


def _form_at_fault(fault: Fault, assembled: Assembled, forms: list[Form]) -> Form:
    suspects = forms if fault.entry is None else assembled.entries[fault.entry].forms
    return next((form for form in suspects if form.edit.whole_path == fault.path), suspects[0])


def _notes(form: Form) -> list[str]:
    names = [name for step in form.steps for name in step]
    if form.is_copied:
        names.append("add_file")
    if form.rest:
        names.append("diff")
    notes = [f"{form.edit.path}: {', '.join(names)}", *(f"  a diff, since {reason}" for reason in form.reasons)]
    if "/" not in form.edit.path and "file" in form.target:
        notes.append("  its path starts at an import root; if the image has it elsewhere, make `file` absolute")
    return notes
