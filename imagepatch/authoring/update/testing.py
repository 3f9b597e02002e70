"""`update --test`: the updated spec's tests, on the new version."""

import dataclasses
import os
import tempfile
from pathlib import Path

from imagepatch.authoring.update.result import Update
from imagepatch.core.progress import Progress
from imagepatch.delivery.job.spec_copy import load_copy, spec_files
from imagepatch.delivery.testing.targets import can_be_run, run_tests_on
from imagepatch.delivery.testing.verdicts import Options
from imagepatch.spec.model import Spec


def with_tests(update: Update, python: str, progress: Progress, *, is_written: bool) -> Update:
    """`python` runs a version that is only code. Without it, that is the python3 on PATH."""
    if not can_be_run(update.reference):
        note = f"the tests were not run, since Docker can't start {update.new}"
        return dataclasses.replace(update, notes=(*update.notes, note))
    options = Options(may_be_unrunnable=True, python=python and os.path.abspath(python), progress=progress)
    with tempfile.TemporaryDirectory(prefix="imagepatch-") as scratch:
        spec = update.spec if is_written else _as_if_written(update, scratch)
        tests = run_tests_on(spec, update.reference, options).patches
    return dataclasses.replace(update, tests=tuple(patch for patch in tests if patch.state != "drifted"))


def _as_if_written(update: Update, scratch: str) -> Spec:
    """A test's container or child reads the spec from files."""
    drafts = {
        os.path.realpath(change.path): change.after for change in update.changes if isinstance(change.after, bytes)
    }
    for name, data in spec_files(update.spec, drafts=drafts).items():
        Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
        Path(scratch, name).write_bytes(data)
    return load_copy(scratch)
