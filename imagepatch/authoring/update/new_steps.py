"""Writes merged code as steps: structural ones if they give exactly that, or else a diff."""

import contextlib
import itertools
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from imagepatch.authoring.derive.statement_edits import positional_arguments
from imagepatch.authoring.derive.structural import Deriver
from imagepatch.authoring.update.rebase_state import RebaseState
from imagepatch.code.diffs.write import git_diff
from imagepatch.code.syntax.source_cache import read_source
from imagepatch.core.drift import Drift
from imagepatch.core.trees.file import FileChange
from imagepatch.spec.editing import NotEditable
from imagepatch.spec.location import Location

_NEW_CODE_KEYS = ("with", "code", "to")


def steps_for(state: RebaseState, changes: Sequence[FileChange], params: Sequence[tuple[str, str]]) -> list[Any]:
    """`params` are the names and values in the steps that these replace, once for each use. Raises NotEditable."""
    if not changes:
        return []
    steps: list[Any] = []
    diffs: dict[int, bytes] = {}
    for change in changes:
        _, path = state.applier.split(change.path)
        structural = _structural(state, change, path)
        if not structural:
            diffs[len(steps)] = git_diff(path, change.before, change.after)
        steps += structural or [{}]
    for name, value in dict(params).items():
        _put_back(steps, name, value, params.count((name, value)))
    return [_diff(state, diffs[index]) if index in diffs else step for index, step in enumerate(steps)]


def _structural(state: RebaseState, change: FileChange, path: str) -> list[Any]:
    before, after = change.before.data, change.after.data
    if before is None or after is None or not path.endswith(".py"):
        return []
    module = path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    with contextlib.suppress(Drift, RecursionError):
        new = read_source(after)
        steps, _, reasons = Deriver(new, path, module, positional_arguments(new)).derive(read_source(before))
        if not reasons:
            place = _place(state.patch.location, path, module)
            return [{kind: {**place, **keys}} for step in steps for kind, keys in step.items()]
    return []


def _put_back(steps: Sequence[Mapping[str, dict[str, Any]]], name: str, value: str, uses: int) -> None:
    """Makes templates of the new code, if it has the param's value just as often as the param was used."""
    word = re.compile(rf"(?<![\w.]){re.escape(value)}(?![\w.])")
    places = [(keys, key) for step in steps for keys in step.values() for key in _NEW_CODE_KEYS if key in keys]
    templates = [
        each["template"] if isinstance(each := keys[key], dict) else each.replace("${", "$${") for keys, key in places
    ]
    if not value or sum(len(word.findall(template)) for template in templates) != uses:
        raise NotEditable(f"nothing shows where the param {name} belongs in the new code; mend the step by hand")
    for (keys, key), template in zip(places, templates, strict=True):
        if word.search(template):
            keys[key] = {"param": name} if template == value else {"template": word.sub(f"${{{name}}}", template)}


def _place(inherited: Location, path: str, module: str) -> dict[str, str]:
    """The key that leads a step to the file, unless the patch names that file and no other."""
    if inherited.module == (module,) or inherited.file == (path,):
        return {}
    return {"file": path}


def _diff(state: RebaseState, data: bytes) -> object:
    folder, stem = os.path.dirname(state.patch.origin.file), state.patch.id.replace("/", "-")
    names = (f"{stem}-{count}.patch" if count > 1 else f"{stem}.patch" for count in itertools.count(1))
    paths = (os.path.join(folder, name) for name in names)
    path = next(path for path in paths if not os.path.lexists(path) and path not in state.files)
    state.files[path] = data
    return {"diff": {"path": os.path.basename(path)}}
