"""Prints the table of docs/speed.md. Run it with `make bench`, on an idle machine."""

import difflib
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from growth import growth, whole_package
from measure import BIN, TOOL, compare, once, print_heading, print_row
from patched_wheel import large_wheel, ray_wheel
from real_packages import analyses, captured_update, installed_vllm
from upgrade import Upgrade
from workload import NEW_VALUE, Workload, first_site

from imagepatch.core.cache import cache_folder
from imagepatch.targets.download import download_wheel

HERE = Path(__file__).resolve().parent
LONG_FILE_LINES = 5000
LONG_FILE_LEAST_BYTES = 120_000  # spares us parsing the others
LIBRARY_COUNT = 800
CUDA_TORCH = ("torch==2.8.0", "torchvision==0.23.0", "torchaudio==2.8.0")


def unpack_sglang(version, scratch):
    with zipfile.ZipFile(download_wheel("sglang", version, ["3.11"])) as wheel:
        wheel.extractall(scratch / version)
    return scratch / version


def patchable_files(tree, count):
    """Modules with a site to patch, spread evenly over the package."""
    modules = [path for path in sorted(tree.glob("sglang/**/*.py")) if "-" not in str(path.relative_to(tree))]
    files = [path for path in modules if first_site(path)]
    return files[:: len(files) // count][:count]


def many_patches(tree):
    files = patchable_files(tree, 200)
    twenty, two_hundred = Workload(tree, files[::10], "twenty"), Workload(tree, files, "many")
    lines = sum(data.count(b"\n") for data in twenty.originals.values())
    first_run, theirs = compare(twenty.apply(), twenty.scripts(tree), reset=twenty.reset)
    title = f"20 patches on 20 files ({lines:,} lines), first run"
    print_row(title, first_run, beside="20 replace scripts", theirs=theirs, limit=2)

    # The scripts get a tree of their own, so that each side runs again on its own result.
    twenty.reset()
    idle_scripts = twenty.scripts(shutil.copytree(tree, tree.parent / "patched"))
    once(idle_scripts)
    ours, theirs = compare(twenty.apply(), idle_scripts)
    print_row("The same, with nothing to do", ours, beside="the same", theirs=theirs, limit=0.3)
    ours, theirs = compare(twenty.apply(), idle_scripts, reset=twenty.drop_record)
    print_row("The same, without the record", ours, beside="the same", theirs=theirs)

    (ours,) = compare(two_hundred.apply(), reset=two_hundred.reset, rounds=3)
    print_row("200 patches on 200 files", ours, beside="20 on 20", theirs=first_run, limit=12)


def running_job(tree):
    work = Workload(tree, patchable_files(tree, 20), "job")
    arguments = work.apply()[0][2:]
    run = [TOOL, "run", *arguments, "--"]
    hook = subprocess.run([*run, "printenv", "PYTHONPATH"], capture_output=True, text=True, check=True).stdout.strip()
    starts = [[["env", f"PYTHONPATH={path}", sys.executable, "-c", "pass"]] for path in (hook, tree)]
    ours, theirs = compare(*starts, rounds=101)
    print_row("A Python's start under `run`", ours, beside="without the hook", theirs=theirs, most_extra_ms=5)
    once(work.apply())  # `verify` is fastest where it has nothing to report
    ours, theirs = compare([[*run, "true"]], [[TOOL, "verify", *arguments]])
    print_row("`run` of 20 patches, with a warm cache", ours, beside="`verify`", theirs=theirs, limit=1)
    work.reset()


def long_file(tree):
    large = [path for path in tree.glob("sglang/**/*.py") if path.stat().st_size > LONG_FILE_LEAST_BYTES]
    return min(filter(first_site, large), key=lambda path: abs(path.read_text().count("\n") - LONG_FILE_LINES))


def one_edit(tree):
    path = long_file(tree)
    name, site = path.relative_to(tree), first_site(path)
    work = Workload(tree, [path], "one")
    before = path.read_text()
    after = before.replace(site.old_text, site.new_text)
    diff = difflib.unified_diff(before.splitlines(True), after.splitlines(True), f"a/{name}", f"b/{name}")
    (tree.parent / "one.patch").write_text("".join(diff))

    codemod = [sys.executable, HERE / "codemod.py", path, site.callee, site.keyword, NEW_VALUE]
    pattern = ["--lang=python", f"--pattern=f({site.old_text})", "--selector=keyword_argument"]
    ast_grep = [BIN / "ast-grep", "run", *pattern, f"--rewrite={site.new_text}", "--update-all", path]
    rivals = [work.apply(), [codemod], [ast_grep], [["git", "apply", "../one.patch"]]]
    for commands in rivals:  # all of them must really make the edit
        work.reset()
        once(commands, cwd=tree)
        assert path.read_text() == after, commands

    ours, by_codemod, by_ast_grep, by_git = compare(*rivals, reset=work.reset, cwd=tree)
    lines = before.count("\n")
    title = f"One edit in a file of {lines:,} lines"
    print_row(title, ours, beside="a whole-file libcst codemod", theirs=by_codemod, limit=0.25)
    print_row(title, ours, beside="ast-grep", theirs=by_ast_grep)
    print_row(title, ours, beside="`git apply`", theirs=by_git)


def upgrade(old, new):
    work = Upgrade(old, new, hunk_count=100)
    ours, on_old = compare(work.update(), work.check(), reset=work.reset, codes=(0, 1), rounds=3)
    print_row(
        "`update` of 100 hunks in 100 files", ours, beside="`check` on the old version", theirs=on_old, most_seconds=10
    )


def is_elf_file(path):
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def libraries():
    files = [path for path in sorted(Path("/usr/lib").rglob("*.so*")) if is_elf_file(path)][:LIBRARY_COUNT]
    on_all, on_a_tenth = [[TOOL, "libs", *files]], [[TOOL, "libs", *files[::10]]]
    ldd = [["ldd", "-r", file] for file in files]
    ours, a_tenth, by_ldd = compare(on_all, on_a_tenth, ldd, codes=(0, 1), rounds=3)
    title = f"`libs` on {len(files)} libraries"
    print_row(title, ours, beside="`ldd -r` on each", theirs=by_ldd, limit=0.2)
    print_row(title, ours, beside="a tenth of them", theirs=a_tenth, limit=12)


def doctor():
    """The environment is 7 GB, so it is kept in the cache."""
    venv = Path(cache_folder("benchmarks", "torch"))
    if not (venv / "complete").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", venv], check=True)
        subprocess.run([venv / "bin/pip", "install", "--quiet", *CUDA_TORCH], check=True)
        (venv / "complete").touch()
    ours, theirs = compare(
        [[TOOL, "doctor", f"--env=PATH={venv}/bin"]], [[venv / "bin/python", "-c", "import torch"]], rounds=3
    )
    title = "`doctor` on an environment with CUDA torch"
    print_row(title, ours, beside="`import torch`", theirs=theirs, most_seconds=5, memory_limit=300)


def node_start(scratch):
    """All packs, in a private copy of this machine's root. Needs root, and this machine's libibverbs."""
    (scratch / "node").mkdir()
    packs = "efa verbs cuda-compat ucx-devices ucx-direct-nic"
    steps = [
        f"mount -t tmpfs tmpfs {scratch}/node && cd {scratch}/node && mkdir upper work root",
        "mount -t overlay overlay -o lowerdir=/,upperdir=upper,workdir=work root",
        f"{TOOL} apply {packs} --root root --python /usr/bin/python3 >/dev/null",
        "mount -t proc proc root/proc && mount --rbind /sys root/sys && mount --rbind /dev root/dev",
        f"mount -t tmpfs tmpfs root/dev/shm && mount --bind {HERE} root/mnt",
        "exec chroot root /usr/bin/python3 -B /mnt/node_start.py",
    ]
    subprocess.run(["unshare", "--mount", "--pid", "--fork", "sh", "-c", " && ".join(steps)], check=False)


def main():
    print_heading()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        many_patches(unpack_sglang("0.5.9", scratch))
        running_job(unpack_sglang("0.5.9", scratch))
        one_edit(unpack_sglang("0.5.18", scratch))  # the older release has no file that is long enough
        upgrade(unpack_sglang("0.5.6", scratch), unpack_sglang("0.5.7", scratch))
        ray_wheel(scratch)
        large_wheel(scratch)
        growth(scratch)
        whole_package(unpack_sglang("0.5.9", scratch))
        analyses(scratch)
        captured_update(scratch)
        installed_vllm(scratch)
        libraries()
        doctor()
        node_start(scratch)


if __name__ == "__main__":
    main()
