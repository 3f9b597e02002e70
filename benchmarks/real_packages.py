"""Rows for the work that costs most on real packages. All but one count CPU time."""

import json
import re
import shutil
import subprocess
import sys
import zipfile

from growth import one_patch
from measure import TOOL, compare, once, print_row

from imagepatch.targets.download import download_wheel

LAZY_IMPORTS = [
    ("transformers", "4.57.1", "transformers.utils.hub", "requests"),
    ("ray", "2.50.0", "ray.tune.utils.util", "psutil"),
    ("sglang", "0.5.9", "sglang.srt.managers.scheduler", "psutil"),
]
GOALS = [
    ("transformers", "4.57.1", {"module": "wandb", "by": "transformers.**"}),
    ("torch", "2.7.1", {"module": "sympy", "by": "torch"}),
]
ASSIGNMENT = re.compile(r"^        self\.\w+ = (\w+)\n", re.MULTILINE)


def python_files_of(name, version, scratch):
    tree = scratch / f"{name}-{version}"
    with zipfile.ZipFile(download_wheel(name, version, ["3.11"])) as wheel:
        wheel.extractall(tree, [member for member in wheel.namelist() if member.endswith((".py", ".pyi"))])
    return tree


def check_row(title, tree, spec, **target):
    path = tree.parent / "real.yaml"
    path.write_text(json.dumps({"version": 1, **spec}))
    grep = [["grep", "-rlF", "import", tree]]
    ours, theirs = compare([[TOOL, "check", path, "--path", tree]], grep, rounds=3, codes=(0, 1))
    print_row(title, ours.by_cpu(), beside="`grep`", theirs=theirs.by_cpu(), **target)


def one_step(module, step):
    return {"patches": [one_patch(0, module, step)]}


def analyses(scratch):
    target = {"most_seconds": 10, "memory_limit": 300}
    for name, version, module, imported in LAZY_IMPORTS:
        spec = one_step(module, {"lazy_import": {"module": imported}})
        check_row(f"`lazy_import` in `{module}`", python_files_of(name, version, scratch), spec, **target)
    for name, version, goal in GOALS:
        title = f"A goal that {name} doesn't import {goal['module']}"
        check_row(title, python_files_of(name, version, scratch), {"expect": [{"not_imported": goal}]}, **target)
    step = {"set_argument": {"call": "torch.load", "name": "mmap", "to": "True", "count": "all"}}
    tree = python_files_of("sglang", "0.5.9", scratch)
    check_row("`set_argument` on `torch.load` in `sglang.**`", tree, one_step("sglang.**", step), memory_limit=150)


def installed_vllm(scratch):
    venv, spec = scratch / "vllm", scratch / "vllm.yaml"
    python = venv / "bin/python"
    once([[sys.executable, "-m", "venv", "--without-pip", venv]])
    wheel = download_wheel("vllm", "0.11.0", ["3.11"])
    once([[sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-compile", wheel]])
    steps = {
        "vllm.**": {"set_argument": {"call": "torch.load", "name": "mmap", "to": "True", "count": "all"}},
        "vllm.entrypoints.ssl": {"lazy_import": {"module": "watchfiles"}},
        "vllm.v1.engine.core": {"set_value": {"name": "HANDSHAKE_TIMEOUT_MINS", "to": 30}},
    }
    patches = [one_patch(number, module, step) for number, (module, step) in enumerate(steps.items())]
    spec.write_text(json.dumps({"version": 1, "patches": patches}))
    ours, theirs = compare([[TOOL, "apply", spec, "--python", python]], [[python, "-c", "pass"]])
    print_row(
        "`apply` with nothing to do, on an installed vLLM", ours, beside="Python", theirs=theirs, most_seconds=0.4
    )


def with_three_more_lines(text):
    sites = list(ASSIGNMENT.finditer(text))
    for number, site in enumerate([sites[-1], sites[len(sites) // 2], sites[0]]):
        text = f"{text[: site.end()]}        self._added{number} = {site[1]}\n{text[site.end() :]}"
    return text


def captured_patch(old, file_count):
    checkout, spec = old.parent / f"edited-{file_count}", old.parent / f"captured-{file_count}.yaml"
    shutil.copytree(old, checkout)
    for words in (["init"], ["add", "."], ["-c", "user.name=a", "-c", "user.email=a@example.org", "commit", "-m", "a"]):
        subprocess.run(["git", *words], cwd=checkout, check=True, capture_output=True)
    files = sorted(checkout.glob("sglang/srt/**/*.py"))
    fitting = [path for path in files if len(ASSIGNMENT.findall(path.read_text())) >= 3][:120]
    for path in (fitting[2:] + fitting[:2])[:: 120 // file_count]:  # this tenth of the files has a tenth of the bytes
        path.write_text(with_three_more_lines(path.read_text()))
    once([[TOOL, "capture", checkout, "--output", spec]])
    return spec


def captured_update(scratch):
    old, new = (python_files_of("sglang", version, scratch) for version in ("0.5.4", "0.5.5"))
    updates = [[TOOL, "update", captured_patch(old, count), "--from", old, "--to", new] for count in (12, 120)]
    small, large = (once([[*update, "--dry-run"]], codes=(0, 1)).by_cpu() for update in updates)
    print_row("`update` of a captured patch of 360 steps", large, beside="a tenth of that", theirs=small, limit=12)
