"""The files and images that the manual's commands name, made from the demo's package."""

import base64
import hashlib
import shutil
import sys
import zipfile

from support.manual import PAGES, code_blocks
from support.native import library
from support.project import REPOSITORY, commit_all, contents, git, run, write_files
from support.squashed import apptainer, squash

DEMO = REPOSITORY / "examples/demo"


def readme_spec():
    (spec,) = [code for language, code in code_blocks(PAGES[0].read_text()) if language == "yaml"]
    return spec


def furnish(folder, text):
    """Fills the folder with the demo, the README's spec, and whatever else the text names."""
    shutil.copytree(DEMO, folder, dirs_exist_ok=True)
    (folder / "imagepatch.yaml").write_text(readme_spec())
    run(sys.executable, "toy_image.py", "make", "checkout", "oci:images:v1", cwd=folder)
    for name, make in _MAKERS.items():
        if name in text:
            make(folder)


def _unpacked(folder):
    """The image's files, with its variables where enroot keeps them."""
    root = folder / "unpacked"
    shutil.copytree(DEMO / "checkout", root / "app", dirs_exist_ok=True)
    variables = "PATH=/usr/bin\nPYTHONPATH=/app\n"
    write_files(root, {"usr/bin/python3": "", "usr/lib/python3.11/os.py": "", "etc/environment": variables})
    (root / "usr/bin/python3").chmod(0o755)
    return root


def _squashfs_file(folder):
    squash(_unpacked(folder), folder / "trainer.sqsh")


def _sif_file(folder):
    apptainer(folder, "build", "trainer.sif", "oci:images")


def _split_verbs(folder):
    libraries = folder / "rootfs/usr/lib64"
    bare = ["-nostdlib"]
    old = library(libraries / "libibverbs.so.1", versions=["IBVERBS_PRIVATE_34"], flags=bare)
    library(libraries / "libmlx5.so.1", needs=[old], uses=["IBVERBS_PRIVATE_34"], flags=bare)
    library(libraries / "libibverbs.so.1", versions=["IBVERBS_PRIVATE_59"], flags=bare)


def _wheel(path, files):
    name, version = path.name.split("-")[:2]
    metadata = f"{name}-{version}.dist-info"
    files = {**files, f"{metadata}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n".encode()}
    files[f"{metadata}/WHEEL"] = b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    record = ""
    for file, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
        record += f"{file},sha256={digest},{len(data)}\n"
    with zipfile.ZipFile(path, "w") as wheel:
        for file, data in {**files, f"{metadata}/RECORD": record}.items():
            wheel.writestr(file, data)


def _wheels(folder):
    old = contents(DEMO / "checkout")
    _wheel(folder / "trainer-1.0-py3-none-any.whl", old)
    _wheel(folder / "trainer-2.0-py3-none-any.whl", {**old, **contents(DEMO / "diverged")})


def _uv_project(folder):
    (folder / "pyproject.toml").write_text('[project]\nname = "job"\nversion = "1"\nrequires-python = ">=3.10"\n')


def _edit(import_root):
    server = import_root / "trainer/server.py"
    server.write_text(server.read_text().replace("timeout=30", "timeout=900"))


def _edits_to_capture(folder):
    """The same edit in a git checkout, in a diff, and in an installed package."""
    checkout = shutil.copytree(DEMO / "checkout", folder / "fork")
    commit_all(checkout)
    git(checkout, "branch", "-M", "main")
    _edit(checkout)
    (folder / "fix.patch").write_text(git(checkout, "diff"))
    _wheels(folder)
    run(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
    site = next(folder.glob("venv/lib/*/site-packages"))
    shutil.unpack_archive(folder / "trainer-1.0-py3-none-any.whl", site, "zip")
    _edit(site)


def _upstream_with_a_fix(folder):
    """A repository whose last commit changes code that has diverged from the checkout."""
    upstream = folder / "upstream"
    shutil.copytree(DEMO / "checkout", upstream / "python")
    server = upstream / "python/trainer/server.py"
    server.write_text(server.read_text().replace("8000", "9000"))
    commit_all(upstream)
    git(upstream, "branch", "-M", "main")
    write_files(upstream, {"tests/test_server.py": ""})
    server.write_text(server.read_text().replace("timeout=30", "timeout=60"))
    git(upstream, "add", "-A")
    git(upstream, "commit", "-q", "-m", "Wait longer for the server")


_MAKERS = {
    "upstream@main": _upstream_with_a_fix,
    "--root unpacked": _unpacked,
    "--root rootfs": _split_verbs,
    "trainer.sqsh": _squashfs_file,
    "trainer.sif": _sif_file,
    "--wheel trainer": _wheels,
    "--from trainer-1.0": _wheels,
    "uv add": _uv_project,
    "capture fork": _edits_to_capture,
}
