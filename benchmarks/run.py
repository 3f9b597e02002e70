"""Prints the table of docs/speed.md. Run it with `make bench`, on an idle machine."""

import ast
import collections
import difflib
import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from measure import compare, once, row

from imagepatch.targets.download import download_wheel

BIN = Path(sys.executable).parent
TOOL = BIN / "imagepatch"
REPLACE = (
    "import sys\npath, old, new = sys.argv[1:]\ntext = open(path).read()\nassert old in text or new in text\nif "
    "new not in text:\n    open(path, 'w').write(text.replace(old, new))\n"
)


def sites(path):
    """Calls with a numeric keyword, whose callee and text are each unique in the file."""
    text = path.read_text()
    calls = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call)]
    uses = collections.Counter(ast.unparse(call.func) for call in calls)
    for call in calls:
        callee = ast.unparse(call.func)
        for keyword in call.keywords if uses[callee] == 1 and callee.replace(".", "").isidentifier() else ():
            if keyword.arg and isinstance(keyword.value, ast.Constant) and text.count(ast.unparse(keyword)) == 1:
                yield callee, keyword.arg, ast.unparse(keyword.value), call


class Work:
    """Patches on the files of a real wheel, as a spec and as scripts."""

    def __init__(self, tree, files, name, mixed=True):
        self.tree, self.state = tree, tree.parent / f"{name}-state"
        self.originals = {path: path.read_bytes() for path in files}
        patches, self.scripts = [], []
        for number, path in enumerate(files):
            callee, keyword, value, _ = next(sites(path))
            step = {"set_argument": {"call": callee, "name": keyword, "from": value, "to": 98765}}
            if mixed and number % 2:  # half are insertions, as in real image builds; these need libcst
                step = {"insert": {"before": f"{callee}($$$_)", "code": "if __debug__:\n    print(98765)"}}
            module = ".".join(path.relative_to(tree).with_suffix("").parts).removesuffix(".__init__")
            patches.append({"id": f"p{number}", "why": "A benchmark.", "module": module, "steps": [step]})
            self.scripts.append(
                [sys.executable, tree.parent / "replace.py", path, f"{keyword}={value}", f"{keyword}=98765"]
            )
        spec = tree.parent / f"{name}.yaml"
        spec.write_text(json.dumps({"version": 1, "patches": patches}, indent=1))
        self.apply = [[TOOL, "apply", spec, "--path", tree, "--state", self.state]]

    def reset(self):
        shutil.rmtree(self.state, ignore_errors=True)
        for path, data in self.originals.items():
            path.write_bytes(data)


def patches(tree):
    files = [
        path
        for path in sorted(tree.glob("sglang/**/*.py"))
        if "-" not in str(path.relative_to(tree)) and any(sites(path))
    ]
    many = files[:: len(files) // 200][:200]
    work, large = Work(tree, many[::10], "twenty"), Work(tree, many, "many")
    lines = sum(data.count(b"\n") for data in work.originals.values())
    ours, theirs = compare(work.apply, work.scripts, reset=work.reset)
    row(f"20 patches on 20 files ({lines:,} lines), first run", ours, "20 replace scripts", theirs, 2.5)
    once(work.scripts)
    once([["cp", "-a", tree, copy := tree.parent / "patched"]])  # the scripts' result, for them to run on again
    work.reset()
    idle = [
        [copy / part.relative_to(tree) if part in work.originals else part for part in script]
        for script in work.scripts
    ]
    ours_idle, theirs_idle = compare(work.apply, idle)
    row("The same, with nothing to do", ours_idle, "the same", theirs_idle, 0.5)
    forgetful, theirs_idle = compare(work.apply, idle, reset=lambda: shutil.rmtree(work.state, ignore_errors=True))
    row("The same, without the record", forgetful, "the same", theirs_idle)
    row("200 patches on 200 files", *compare(large.apply, reset=large.reset, rounds=3), "20 on 20", ours, 12)


def one_edit(tree):
    files = [path for path in tree.glob("sglang/**/*.py") if path.stat().st_size > 120_000 and any(sites(path))]
    path = min(files, key=lambda path: abs(path.read_text().count("\n") - 5000))
    work, (callee, keyword, value, _), text = Work(tree, [path], "one"), next(sites(path)), path.read_text()
    old, new, name = f"{keyword}={value}", f"{keyword}=98765", path.relative_to(tree)
    diff = difflib.unified_diff(
        text.splitlines(True), text.replace(old, new).splitlines(True), f"a/{name}", f"b/{name}"
    )
    (tree.parent / "one.patch").write_text("".join(diff))
    peers = {
        "a whole-file libcst codemod": [
            sys.executable,
            Path(__file__).with_name("codemod.py").resolve(),
            path,
            callee,
            keyword,
            98765,
        ],
        "ast-grep": [
            BIN / "ast-grep",
            "run",
            "-l",
            "python",
            "-p",
            f"f({old})",
            "--selector",
            "keyword_argument",
            "-r",
            new,
            "-U",
            path,
        ],
        "`git apply`": ["git", "apply", "../one.patch"],
    }
    for command in (*peers.values(), *work.apply):  # all of them must really make the edit
        work.reset()
        once([command], cwd=tree)
        assert path.read_text() == text.replace(old, new), command
    ours, *theirs = compare(work.apply, *([command] for command in peers.values()), reset=work.reset, cwd=tree)
    for peer, measured, limit in zip(peers, theirs, (0.25, None, None), strict=True):
        row(f"One edit in a file of {text.count(chr(10)):,} lines", ours, peer, measured, limit)


def is_elf(path):
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def libraries():
    found = (path for path in sorted(Path("/usr/lib").rglob("*.so*")) if path.is_file() and not path.is_symlink())
    files = [path for path in found if is_elf(path)][:800]
    ours, few, theirs = compare(
        [[TOOL, "libs", *files]],
        [[TOOL, "libs", *files[::10]]],
        [["ldd", file] for file in files],
        codes=(0, 1),
        rounds=3,
    )
    row(f"`libs` on {len(files)} libraries", ours, "`ldd` on each", theirs, 0.1)
    row(f"`libs` on {len(files)} libraries", ours, "a tenth of them", few, 12)


def node(folder):
    """All packs, installed to a private /opt. Needs root, and this machine's libibverbs."""
    for name in ("opt", "state"):
        (folder / name).mkdir()
    inside = (
        f"mount --bind {folder}/opt /opt && {TOOL} apply efa verbs cuda-compat ucx-devices ucx-direct-nic "
        f"--python /usr/bin/python3 --state {folder}/state >/dev/null"
    )
    subprocess.run(
        ["unshare", "--mount", "sh", "-c", f"{inside} && exec {sys.executable} {__file__} node"], check=False
    )


if sys.argv[1:] == ["node"]:
    ours, theirs = compare(
        [["/opt/imagepatch/bin/imagepatch-node", "exec", "--", "true"]], [["/usr/bin/python3", "-c", "pass"]], rounds=31
    )
    row("`imagepatch-node exec -- true`, all packs", ours, "`python3 -c pass`", theirs, 8)
else:
    print("| Work | imagepatch | Beside | Its time | Ratio | Target |\n|---|---|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        for version in ("0.5.9", "0.5.18"):  # only the second has a file of 5,000 lines to edit
            zipfile.ZipFile(download_wheel("sglang", version, ["3.11"])).extractall(Path(scratch, version))
        Path(scratch, "replace.py").write_text(REPLACE)
        patches(Path(scratch, "0.5.9"))
        one_edit(Path(scratch, "0.5.18"))
        libraries()
        node(Path(scratch))
