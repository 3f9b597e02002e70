"""Makes a spec from edited files, and proves it before anything is written."""

import difflib
import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from imagepatch.authoring.edits import Edited
from imagepatch.authoring.structural import structural_steps
from imagepatch.core.drift import Drift
from imagepatch.core.errors import UsageError
from imagepatch.diffs.parse import split_lines
from imagepatch.fs.file import read_file
from imagepatch.fs.listed import ListedTree
from imagepatch.planning.run import plan_run
from imagepatch.planning.verdict import Policy
from imagepatch.planning.view import View
from imagepatch.record.store import Store
from imagepatch.source.match import same
from imagepatch.source.text import read_source
from imagepatch.spec.load import load


class Captured(NamedTuple):
    files: dict[str, bytes]  # the spec and its attachments, by name
    notes: list[str]


class _Dumper(yaml.SafeDumper):
    """Every scalar is text to our reader, so only YAML's own syntax calls for quotes."""

    def represent_text(self, text: str) -> yaml.ScalarNode:
        tag = self.resolve(yaml.ScalarNode, text, (True, False)) if re.fullmatch(r"[\w.]+", text) else None  # type: ignore[no-untyped-call]
        return self.represent_scalar(tag or "tag:yaml.org,2002:str", text, style="|" if "\n" in text else None)


_Dumper.add_representer(str, _Dumper.represent_text)


def capture(edits: Sequence[Edited], name: str, why: str) -> Captured:
    """`name` is the spec's file name. There is a patch for each file."""
    patches: list[dict[str, Any]] = []
    attachments: dict[str, bytes] = {}
    notes = []
    for edit in edits:
        if _is_same(edit, edit.old.data) and (edit.old.mode ^ edit.new.mode) & 0o100 == 0:
            notes.append(f"{edit.path}: left out, since only comments or layout changed")
            continue
        id = re.sub(r"[^A-Za-z0-9]+", "-", edit.path.removesuffix(".py"))[-90:].strip("-") or "file"
        id += f"-{len(patches)}" * any(patch["id"] == id for patch in patches)
        problem = ""
        for body, files in _forms(edit, f"{os.path.splitext(name)[0]}-{id}"):
            patch = {"id": id, "why": why, **body}
            if not (problem := _problem([edit], _files([patch], files, name), name)):
                patches.append(patch)
                attachments.update(files)
                notes.append(f"{edit.path}: {', '.join(next(iter(step)) for step in body['steps'])}")
                break
        else:
            raise UsageError(
                f"the edit to {edit.path} can't be captured: {problem}", "mend it or undo it, then capture again"
            )
    if not patches:
        raise UsageError(
            "there is nothing to capture: no code has changed",
            "in an installed package, what imagepatch itself wrote doesn't count",
        )
    files = _files(patches, attachments, name)
    if problem := _problem(edits, files, name):
        raise UsageError(f"these edits can't be captured together: {problem}", "capture fewer files at a time")
    return Captured(files, notes)


def _forms(edit: Edited, stem: str) -> Iterator[tuple[dict[str, Any], dict[str, bytes]]]:
    """Ways to write one file's edit, best first, each with its attachments."""
    old, new = edit.old.data, edit.new.data
    module = edit.path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    if old is not None and new is not None and edit.path.endswith(".py"):
        try:
            steps = structural_steps(read_source(old), read_source(new), edit.path, module)
        except (Drift, RecursionError):
            steps = None
        if steps:
            plain = all(part.isidentifier() for part in module.split("."))
            yield {"module" if plain else "file": module if plain else edit.path, "steps": steps}, {}
    mode = {"mode": f"{edit.new.mode:04o}"} if edit.new.mode & 0o100 else {}
    if old is None and new is not None and b"\0" not in new:
        yield {"file": edit.path, "steps": [{"add_file": {"content": new.decode(errors="replace"), **mode}}]}, {}
    if b"\0" not in (old or b"") + (new or b""):
        yield {"steps": [{"diff": {"path": f"{stem}.patch"}}]}, {f"{stem}.patch": _unified(edit)}
    if new is not None:
        yield (
            {"file": edit.path, "steps": [{"add_file": {"source": stem, "overwrite": old is not None, **mode}}]},
            {stem: new},
        )


def _unified(edit: Edited) -> bytes:
    name = os.fsencode(edit.path)
    modes = [b"100755" if file.mode & 0o100 else b"100644" for file in (edit.old, edit.new)]
    head = b"diff --git a/%b b/%b\n" % (name, name)
    if edit.old.data is None or edit.new.data is None:
        head += b"new file mode %b\n" % modes[1] if edit.old.data is None else b"deleted file mode %b\n" % modes[0]
    elif modes[0] != modes[1]:
        head += b"old mode %b\nnew mode %b\n" % (modes[0], modes[1])
    names = [
        b"/dev/null" if file.data is None else side + name for file, side in ((edit.old, b"a/"), (edit.new, b"b/"))
    ]
    lines = difflib.diff_bytes(
        difflib.unified_diff, split_lines(edit.old.data or b""), split_lines(edit.new.data or b""), names[0], names[1]
    )
    return head + b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines
    )


def _files(patches: list[dict[str, Any]], attachments: dict[str, bytes], name: str) -> dict[str, bytes]:
    text = yaml.dump(
        {"version": 1, "patches": patches}, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000
    )
    return {**attachments, name: text.encode()}


def _is_same(edit: Edited, data: bytes | None) -> bool:
    if data == edit.new.data or data is None or edit.new.data is None or not edit.path.endswith(".py"):
        return data == edit.new.data
    try:
        return same(read_source(data).tree.body, read_source(edit.new.data).tree.body)
    except (Drift, RecursionError):
        return False


def _problem(edits: Sequence[Edited], files: dict[str, bytes], name: str) -> str:
    """The proof: read the spec back as a user's, apply it to the originals, and compare with the edited code."""
    with tempfile.TemporaryDirectory() as folder:
        for file, data in files.items():
            Path(folder, file).write_bytes(data)
        try:
            spec = load([os.path.join(folder, name)], {})
        except UsageError as error:
            return error.message.removeprefix(f"{folder}/")
    tree = ListedTree.of({edit.path: edit.old for edit in edits})
    plan = plan_run(spec, View(tree, paths=["/"]), Store(tree, None, tree), Policy(strict=True))
    if not plan.result.ok:
        return next(patch.message or patch.warnings[0] for patch in plan.result.patches if patch.severity == "error")
    for edit in edits:
        result = read_file(plan.workspace, f"/{edit.path}")
        if not _is_same(edit, result.data) or (result.data is not None and (result.mode ^ edit.new.mode) & 0o100):
            return "applying it gives other code"
    return ""
