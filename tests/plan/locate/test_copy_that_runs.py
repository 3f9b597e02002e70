"""Which copy of a module an image's command imports."""

import pytest
from support.oci import PYTHON, SITE, Member, package
from support.project import cli_json, patch

SET = "- set_value: {name: A, to: 2}"
USER_SITE = "home/ray/.local/lib/python3.11/site-packages"
ACCOUNTS = {"etc/passwd": "root:x:0:0::/root:/bin/sh\nray:x:1000:100::/home/ray:/bin/sh\n"}
SCRIPTS = {
    "app/train.py": "import pkg.mod",
    "start.sh": Member('#!/bin/sh\ncd /app\nexec "$@"\n', 0o755),
    "with-path.sh": Member("#!/bin/bash\nexport PYTHONPATH=/app:$PYTHONPATH\npython3 -m pkg\n", 0o755),
    "usr/bin/torchrun": Member("#!/usr/bin/python3\n", 0o755),
}
INSTALLED = f"{SITE}/pkg/mod.py"


def copy_in(folder):
    return {f"{folder}/pkg/__init__.py": "", f"{folder}/pkg/mod.py": "A = 1\n"}


def first(project, layout, *flags, code=0):
    return cli_json("check", project.spec_path, "--image", layout.address(), *flags, code=code)["patches"][0]


@pytest.mark.parametrize(
    ("settings", "runs"),
    [
        ({"Cmd": ["python3", "-m", "pkg"], "WorkingDir": "/app"}, "/app/pkg/mod.py"),
        ({"Cmd": ["python3", "/app/train.py"]}, "/app/pkg/mod.py"),
        ({"Cmd": ["/bin/sh", "-c", "cd /app && python3 -m pkg"]}, "/app/pkg/mod.py"),
        ({"Entrypoint": ["/start.sh"], "Cmd": ["python3", "-m", "pkg"]}, "/app/pkg/mod.py"),
        ({"Entrypoint": ["/with-path.sh"]}, "/app/pkg/mod.py"),
        ({"Cmd": ["torchrun", "--nproc-per-node", "8", "/app/train.py"]}, "/app/pkg/mod.py"),
        ({"Cmd": ["python3", "-m", "pkg"], "User": "ray"}, f"/{USER_SITE}/pkg/mod.py"),
        ({"Cmd": ["python3", "-m", "pkg"], "User": "1000:100"}, f"/{USER_SITE}/pkg/mod.py"),
        ({"Cmd": ["python3", "-s", "-m", "pkg"], "User": "ray"}, INSTALLED),
        ({"Cmd": ["python3", "-P", "-m", "pkg"], "WorkingDir": "/app"}, INSTALLED),
        ({"Cmd": ["python3", "-m", "pkg"]}, INSTALLED),
    ],
)
def test_the_copy_that_the_command_imports_is_patched(project, layout, settings, runs):
    files = {**ACCOUNTS, **SCRIPTS, **copy_in("app"), **copy_in(USER_SITE)}
    layout.image(PYTHON, package(), files, Env=["PATH=/usr/bin"], **settings)
    project.spec(patch(SET))
    assert runs in first(project, layout)["files"]


@pytest.mark.parametrize(
    ("steps", "target"), [(SET, f"file: {INSTALLED}"), ("- add_file: {content: B = 1}", f"file: {SITE}/pkg/new.py")]
)
def test_a_file_that_an_earlier_folder_hides_is_drift(project, layout, steps, target):
    layout.image(PYTHON, package(), copy_in("app"), Env=["PATH=/usr/bin", "PYTHONPATH=/app"])
    project.spec(patch(steps, target=target))
    result = first(project, layout, code=1)
    assert result["code"] == "hidden-copy" and "/app/pkg" in result["message"]


def test_a_module_that_an_overlay_has_renamed_is_drift(project):
    code = "A = 1\ndef serve(): return A\ndef stop(): pass\n"
    project.write({"pkg/__init__.py": "from pkg.mod import serve\n", "pkg/mod.py": code})
    project.spec(patch(SET))
    project.apply()
    project.write({"pkg/__init__.py": "from pkg.server import serve\n", "pkg/server.py": code})
    (result,) = project.apply(after_overlay=True).patches
    assert (result.state, result.code) == ("drifted", "moved") and "pkg.server" in result.message


def test_verify_compares_the_values_of_variables(project, layout):
    project.spec(patch("- env: {set: {MODE: fast}}", target=""))
    for value, code in (("fast", 0), ("slow", 1)):
        layout.image(PYTHON, Env=["PATH=/usr/bin", f"MODE={value}"])
        assert cli_json("verify", project.spec_path, "--image", layout.address(), code=code)["ok"] == (code == 0)
