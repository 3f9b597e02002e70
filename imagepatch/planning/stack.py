"""Recognises a step that is in place beneath later steps, which have changed what it wrote."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from imagepatch.core.drift import Drift
from imagepatch.fs.file import File, read_file
from imagepatch.fs.tree import Tree
from imagepatch.steps.base import Context, FileStep

Order = tuple[int, int]  # of the patch in the run, and of the step in the patch


class Action(NamedTuple):
    """One step on one file."""

    order: Order
    step: FileStep
    context: Context


class Stack:
    """Undoes steps in memory, from the last back, so that each is judged on the code that it left."""

    def __init__(self, tree: Tree, actions: Iterable[Action]) -> None:
        self._tree = tree
        self._on: dict[str, dict[Order, Action]] = defaultdict(dict)
        self._undone: dict[tuple[str, Order], File] = {}
        for action in actions:
            self._on[action.context.path][action.order] = action

    def is_shared(self, path: str) -> bool:
        return len(self._on[path]) > 1

    def has_beneath(self, action: Action) -> bool:
        path = action.context.path
        if max(self._on[path], default=action.order) <= action.order:
            return False
        file = self._as_left_by(path, action.order)
        return file != read_file(self._tree, path) and self._is_in_place(action, file)

    def _as_left_by(self, path: str, order: Order) -> File:
        file = read_file(self._tree, path)
        for later in sorted((other for other in self._on[path] if other > order), reverse=True):
            if (path, later) not in self._undone:
                self._undone[path, later] = self._undo(self._on[path][later], file)
            file = self._undone[path, later]
        return file

    def _context(self, action: Action) -> Context:
        return action.context._replace(warn=lambda _: None, read=lambda path: self._as_left_by(path, action.order))

    def _is_in_place(self, action: Action, file: File) -> bool:
        step = action.step
        if not (step.creates_files if file.data is None else step.may_hold(file.data)):
            return False
        try:
            return step.is_in_place(file, self._context(action))
        except (Drift, RecursionError):
            return False

    def _undo(self, action: Action, file: File) -> File:
        try:
            return action.step.undo(file, self._context(action)) if self._is_in_place(action, file) else file
        except (Drift, RecursionError):
            return file
