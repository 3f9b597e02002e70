"""Rows that say how the cost grows with ten times the input. They count CPU time."""

import json
import shutil

from measure import TOOL, compare, once, print_row

MOST_GROWTH = 12


class Job:
    """A package `pkg` and a spec for it, in a folder of their own."""

    def __init__(self, folder, files, patches, beside=None):
        self.folder, self._files = folder, files
        (folder / "tree/pkg").mkdir(parents=True)
        for name, text in {"spec.yaml": json.dumps({"version": 1, "patches": patches}), **(beside or {})}.items():
            (folder / name).write_text(text)
        self.reset()

    def reset(self):
        shutil.rmtree(self.folder / "state", ignore_errors=True)
        for name, text in {"__init__.py": "", **self._files}.items():
            (self.folder / "tree/pkg" / name).write_text(text)

    def reset_to_applied(self):
        self.reset()
        once(self.apply())

    def apply(self):
        return [[TOOL, "apply", self.folder / "spec.yaml", *self._target()]]

    def revert(self):
        return [[TOOL, "revert", *self._target()]]

    def _target(self):
        return ["--path", self.folder / "tree", "--state", self.folder / "state"]


def one_patch(number, module, step):
    return {"id": f"p{number}", "why": "A benchmark.", "module": module, "steps": [step]}


def long_diff(folder, hunks):
    """Each hunk changes the middle of a function of 50 lines. A line has since come in above, so all have moved."""
    lines, diff = [], ["--- a/pkg/mod.py\n", "+++ b/pkg/mod.py\n"]
    for number in range(hunks):
        body = [f"    x = x + {len(lines) + line}\n" for line in range(48)]
        start = len(lines) + 23
        diff.append(f"@@ -{start},7 +{start},7 @@ def f{number}(x):\n")
        diff += [*(f" {line}" for line in body[21:24]), f"-{body[24]}", f"+    x = x - {number}\n"]
        diff += [f" {line}" for line in body[25:28]]
        lines += [f"def f{number}(x):\n", *body, "    return x\n"]
    patch = {"id": "long", "why": "A benchmark.", "steps": [{"diff": {"path": "long.patch"}}]}
    return Job(folder, {"mod.py": "import os\n" + "".join(lines)}, [patch], beside={"long.patch": "".join(diff)})


def many_files(folder, count):
    files = {f"m{number}.py": f"LIMIT = 1\n\n\ndef f():\n    return LIMIT + {number}\n" for number in range(count)}
    step = {"set_value": {"name": "LIMIT", "to": 2}}
    return Job(folder, files, [one_patch(number, f"pkg.m{number}", step) for number in range(count)])


def many_uses(folder, count):
    functions = "".join(f"\n\ndef f{number}(x):\n    return Engine(x, {number})\n" for number in range(count))
    step = {"lazy_import": {"module": "heavy"}}
    return Job(folder, {"mod.py": f"from heavy import Engine\n{functions}"}, [one_patch(0, "pkg.mod", step)])


def one_file(folder, count):
    """The file has 200 functions, and 2,000 lines, whatever the count."""
    filler = "    x = x + 1\n" * 6
    source = "".join(f"def f{number}(x, wait):\n{filler}    return wait(x, timeout=30)\n\n\n" for number in range(200))
    steps = [
        {"set_argument": {"in": f"f{number}", "call": "wait", "name": "timeout", "to": 60}} for number in range(count)
    ]
    return Job(folder, {"mod.py": source}, [one_patch(number, "pkg.mod", step) for number, step in enumerate(steps)])


def growth_row(title, jobs, command=Job.apply, reset=Job.reset):
    small, large = (compare(command(job), reset=lambda job=job: reset(job), rounds=3)[0].by_cpu() for job in jobs)
    print_row(title, large, beside="a tenth of that", theirs=small, limit=MOST_GROWTH)


def growth(scratch):
    def both(make, count):
        return [make(scratch / f"{make.__name__}-{size}", size) for size in (count // 10, count)]

    growth_row("A diff of 1,000 hunks on 50,000 lines", both(long_diff, 1000))
    growth_row("`lazy_import` with 2,000 uses", both(many_uses, 2000))
    jobs = both(many_files, 2000)
    growth_row("2,000 patches on 2,000 small files, first run", jobs)
    growth_row("Their second run", jobs, reset=lambda job: None)
    growth_row("Their `revert`", jobs, command=Job.revert, reset=Job.reset_to_applied)
    growth_row("200 patches on one file of 2,000 lines", both(one_file, 200))


def whole_package(tree):
    """`tree` has sglang. The run changes nothing there."""
    step = {"set_argument": {"call": "torch.empty", "name": "pin_memory", "to": "False", "count": "all"}}
    spec = tree.parent / "whole.yaml"
    spec.write_text(json.dumps({"version": 1, "patches": [one_patch(0, "sglang.**", step)]}))
    plan = [[TOOL, "apply", spec, "--dry-run", "--path", tree, "--state", tree.parent / "no-state"]]
    ours, theirs = compare(plan, [["grep", "-rlF", "torch.empty(", tree]], rounds=3, codes=(0, 1))
    files = len(list(tree.glob("sglang/**/*.py")))
    print_row(f"`set_argument` on `sglang.**`, {files:,} files", ours, beside="`grep`", theirs=theirs, memory_limit=150)
