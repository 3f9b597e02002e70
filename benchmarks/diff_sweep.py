"""How often a git diff that was made on one release lands in the wrong function of another.

Usage: diff_sweep.py OLD.whl NEW.whl [--seed N] [--count N] [--python-driver] [--ordinary]

Each diff adds a marker comment to one line of a function. By default that line and the three on either side stand more
than once in their file. With --ordinary a diff changes three lines of a file, repeated or not. The result is right if
every marker is in a function with the same qualified name as in the old release.
"""

import argparse
import ast
import functools
import random
import subprocess
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

import imagepatch

CONTEXT = 3
SPEC = "version: 1\npatches:\n  - {id: sweep, why: A sweep., steps: [diff: {path: fix.patch}]}\n"


def modules(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in sorted(archive.namelist()) if name.endswith(".py")}


@functools.cache
def owners(source):
    """The qualified name of the innermost function around each line, by its number from 0."""
    names = {}

    def visit(node, prefix):
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef):
                names.update(dict.fromkeys(range(child.lineno - 1, child.end_lineno), prefix + child.name))
            if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                visit(child, f"{prefix}{child.name}.")
            elif not isinstance(child, ast.expr):
                visit(child, prefix)

    visit(ast.parse(source), "")
    return names


def editable_lines(source):
    lines = source.split(b"\n")
    return [number for number in owners(source) if lines[number].strip() and not lines[number].endswith(b"\\")]


def repeated_lines(source):
    lines = source.split(b"\n")
    windows = {number: tuple(lines[number - CONTEXT : number + CONTEXT + 1]) for number in range(CONTEXT, len(lines))}
    counts = Counter(windows.values())
    return [number for number in editable_lines(source) if number in windows and counts[windows[number]] > 1]


def choose_edits(old, new, options):
    """Pairs of a file and the lines to change. A file that is the same in both releases would prove nothing."""
    chance = random.Random(options.seed)
    names = [name for name in old if name in new and old[name] != new[name]]
    if options.ordinary:
        names = [name for name in names if len(editable_lines(old[name])) >= 50]
        chosen = chance.choices(names, k=options.count)
        return [(name, chance.sample(editable_lines(old[name]), 3)) for name in chosen]
    return chance.sample([(name, [number]) for name in names for number in repeated_lines(old[name])], options.count)


def marker(number):
    return b"  # sweep %d." % number


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def git_diff(folder, name, source, numbers, python_driver):
    lines = source.split(b"\n")
    for number in numbers:
        lines[number] += marker(number)
    write(folder / "a" / name, source)
    write(folder / "b" / name, b"\n".join(lines))
    write(folder / "attributes", b"*.py diff=python\n" if python_driver else b"")
    git = ["git", "-c", f"core.attributesFile={folder / 'attributes'}"]
    command = [*git, "diff", "--no-index", "--no-prefix", f"a/{name}", f"b/{name}"]
    return subprocess.run(command, cwd=folder, capture_output=True).stdout


def outcome(name, numbers, old, new, python_driver):
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        write(folder / "fix.patch", git_diff(folder, name, old, numbers, python_driver))
        write(folder / "spec.yaml", SPEC.encode())
        write(folder / "tree" / name, new)
        target = imagepatch.Target(paths=[folder / "tree"], state=folder / "state")
        (result,) = imagepatch.apply(imagepatch.load(folder / "spec.yaml"), target).patches
        patched = (folder / "tree" / name).read_bytes()
    if result.state == "drifted":
        return "drifted"
    for number in numbers:
        if marker(number) not in patched:
            return "wrong"
        landed = patched[: patched.index(marker(number))].count(b"\n")
        if owners(new).get(landed) != owners(old)[number]:
            print(f"{name}:{number + 1}: meant {owners(old)[number]}, changed {owners(new).get(landed)}")
            return "wrong"
    return "right"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("old")
    parser.add_argument("new")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--python-driver", action="store_true", help="make the diffs with `*.py diff=python`")
    parser.add_argument("--ordinary", action="store_true")
    options = parser.parse_args()
    old, new = modules(options.old), modules(options.new)
    outcomes = Counter(
        outcome(name, numbers, old[name], new[name], options.python_driver)
        for name, numbers in choose_edits(old, new, options)
    )
    print(", ".join(f"{outcomes[word]} {word}" for word in ("right", "wrong", "drifted")))


if __name__ == "__main__":
    main()
