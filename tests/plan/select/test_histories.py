"""Two specs apply, edit, rename and revert their patches in random orders, with overlays in between.

After each move the patched code is run, and must do just what the moves so far have asked for.
"""

import tempfile
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st
from support.project import Project, patch, write_files

import imagepatch

SOURCE = """\
LIMIT = 0


def note(log, x=0, y=0):
    log.append((x, y))


def run(log):
    log.append("first")
    note(log, x=0, y=0)
    for item in "ab":
        log.append(item)
    return log
"""
# A step, and what it must add to the behaviour. `%d` is a number that no other version of any patch has.
STEPS = [
    "insert: {in: run, at: start, code: 'log.append(%d)'}",
    'insert: {in: run, at: end, code: "if log:\\n    log.append(%d)"}',
    "insert: {after: 'log.append(\"first\")', code: 'log.extend([%d])'}",
    "set_value: {name: LIMIT, to: %d}",
    "set_argument: {call: note, name: x, to: %d}",
    "set_argument: {call: note, name: y, to: %d}",
]
MOVES = st.lists(
    st.tuples(st.sampled_from(["write", "write", "write", "rename", "revert", "overlay"]), st.sampled_from(range(6))),
    max_size=10,
)


class World:
    """Each of the steps has a patch, and they alternate between two specs that use the same ids."""

    def __init__(self, folder):
        self.project = Project(folder)
        self.project.source(SOURCE)
        self.patches = {}  # by step: its id and its number
        self.numbers = iter(range(100, 1000))

    def spec_of(self, step):
        path = self.project.folder / f"spec{step % 2}.yaml"
        own = [(other, *entry) for other, entry in self.patches.items() if other % 2 == step % 2]
        entries = [patch(f"- {STEPS[other] % number}", id) for other, id, number in own]
        write_files(self.project.folder, {path.name: "version: 1\npatches:\n" + "".join(entries)})
        return imagepatch.load(path)

    def attempt(self, step, entry):
        """A refusal is allowed, but then nothing may have changed."""
        before = dict(self.patches)
        self.patches[step] = entry
        if not imagepatch.apply(self.spec_of(step), self.project.target).ok:
            self.patches = before
            self.spec_of(step)

    def write(self, step):
        id, _ = self.patches.get(step, (f"p{step // 2}", 0))
        self.attempt(step, (id, next(self.numbers)))

    def rename(self, step):
        if step in self.patches:
            self.attempt(step, (f"renamed{next(self.numbers)}", self.patches[step][1]))

    def revert(self, step):
        if step in self.patches:
            id, _ = self.patches[step]
            if self.project.revert(id).ok:
                self.patches = {other: entry for other, entry in self.patches.items() if entry[0] != id}
                self.spec_of(0), self.spec_of(1)

    def overlay(self, _step):
        self.project.source(SOURCE)
        for step in (0, 1):
            assert imagepatch.apply(self.spec_of(step), self.project.target, after_overlay=True).ok

    def check(self):
        number = {step: entry[1] for step, entry in self.patches.items()}
        wanted = [number.get(0), "first", number.get(2), (number.get(4, 0), number.get(5, 0)), "a", "b", number.get(1)]
        module = {}
        exec(self.project.module.read_text(), module)
        assert module["run"]([]) == [item for item in wanted if item is not None]
        assert module["LIMIT"] == number.get(3, 0)
        for step in (0, 1):
            assert imagepatch.verify(self.spec_of(step), self.project.target, strict=True).ok


@given(MOVES)
def test_the_code_does_what_the_moves_have_asked_for(moves):
    with tempfile.TemporaryDirectory() as folder:
        world = World(Path(folder))
        for move, step in moves:
            getattr(world, move)(step)
            world.check()
        assert world.project.revert().ok
        assert world.project.module.read_text() == SOURCE
