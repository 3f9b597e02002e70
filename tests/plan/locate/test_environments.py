"""An image with several Python environments, laid out as NeMo-RL's is: one for the driver, and one for each worker."""

import pytest
from support.project import cli, cli_json, contents, patch, write_files

SITE = "lib/python3.12/site-packages"
CODE = "import heavy\ndef start():\n    heavy.wait(timeout=30)\n"
DEADLINE = "- set_argument: {call: heavy.wait, name: timeout, from: 30, to: 600}"
DRIVER, POLICY, GENERATION = "/opt/driver", "/opt/ray_venvs/policy", "/opt/ray_venvs/generation"
WORKERS = "pythons: [/opt/ray_venvs/*]\n"


class Image:
    def __init__(self, project):
        self.project = project
        self.root = project.folder / "root"
        self.add_venv(DRIVER, "pkg")
        self.add_venv(POLICY, "pkg")
        self.add_venv(GENERATION, "engine")
        write_files(self.root, {"opt/ray_venvs/policy.lock": ""})

    def add_venv(self, folder, package):
        """As uv makes it with links into its cache. The interpreter is out of reach."""
        cached = f"root/.cache/uv/{package}/mod.py"
        write_files(self.root, {cached: CODE})
        config = "home = /root/.local/share/uv/python/bin\nversion_info = 3.12.9\n"
        files = {"pyvenv.cfg": config, f"{SITE}/{package}/__init__.py": "", f"{SITE}/heavy.py": ""}
        write_files(self.root / folder[1:], files)
        self.module(folder, package).symlink_to(f"/{cached}")

    def module(self, folder, package="pkg"):
        return self.root / folder[1:] / SITE / package / "mod.py"

    def is_patched(self, folder, package="pkg"):
        module = self.module(folder, package)
        return not module.is_symlink() and "timeout=600" in module.read_text()

    def report(self, command, *flags, code=0):
        return cli_json(command, self.project.spec_path, "--root", self.root, *flags, code=code)

    def first(self, command, *flags, code=0):
        return self.report(command, *flags, code=code)["patches"][0]


@pytest.fixture
def image(project):
    project.spec(patch(DEADLINE))
    return Image(project)


def test_another_environment_with_the_module_gets_a_warning_until_it_is_patched(image):
    (warning,) = image.first("apply", "--python", DRIVER)["warnings"]
    assert POLICY in warning and GENERATION not in warning
    image.report("verify", "--python", DRIVER, "--strict", code=1)
    image.report("apply", "--python", POLICY)
    image.report("verify", "--python", DRIVER, "--strict")


@pytest.mark.parametrize("folder", ["/srv/app/.venv", "/home/ray/anaconda3/envs/train", "/root/.virtualenvs/job"])
def test_environments_are_found_far_from_the_patched_one(image, folder):
    image.add_venv(folder, "pkg")
    (warning,) = image.first("check", "--python", DRIVER, "--python", POLICY)["warnings"]
    assert folder in warning


def test_a_copy_that_would_drift_gets_the_warning_too(image):
    image.module(POLICY).unlink()
    image.module(POLICY).write_text(CODE.replace("30", "45"))
    assert POLICY in image.first("check", "--python", DRIVER)["warnings"][0]


def test_a_checkout_that_all_environments_share_gets_no_warning(image):
    write_files(image.root, {"src/app/__init__.py": "", "src/app/mod.py": CODE})
    for venv in (DRIVER, POLICY):
        write_files(image.root / venv[1:], {f"{SITE}/app.pth": "/src\n"})
    image.project.spec(patch(DEADLINE, target="module: app.mod"))
    image.report("apply", "--python", DRIVER, "--strict")
    assert image.first("verify", "--python", DRIVER, "--python", POLICY, "--strict")["state"] == "present"


def test_a_glob_patches_each_copy_and_leaves_the_cache_alone(image):
    before = contents(image.root / "root")
    flags = ["--python", DRIVER, "--python", "/opt/ray_venvs/*"]
    assert len(image.first("apply", *flags, "--strict")["files"]) == 2
    assert image.is_patched(DRIVER) and image.is_patched(POLICY) and contents(image.root / "root") == before
    image.report("verify", *flags, "--strict")
    cli("revert", "--root", image.root, "--python", "/opt/ray_venvs/p*")
    assert image.is_patched(DRIVER) and not image.is_patched(POLICY)


def test_a_glob_that_matches_nothing_is_an_error(image):
    error = image.report("apply", "--python", "/opt/venvs/*", code=2)["error"]
    assert "no Python or virtual environment matches" in error["message"]


def test_the_specs_environments_count_whatever_the_flags_say(image):
    image.report("apply", "--python", DRIVER)
    image.project.spec(patch(DEADLINE), rest=WORKERS)
    assert image.first("verify", "--python", DRIVER, code=1)["state"] == "pending"
    image.report("apply")
    image.report("verify", "--python", DRIVER, "--strict")


def test_a_mistyped_environment_in_the_spec_names_its_line(image):
    image.project.spec(patch(DEADLINE), rest="pythons: [/opt/ray-venvs/*]\n")
    assert "imagepatch.yaml:8" in image.report("apply", code=2)["error"]["message"]


def test_an_environment_can_be_ruled_out(image):
    image.project.spec(patch(DEADLINE), rest=f"pythons: [{DRIVER}, /opt/ray_venvs/*, '!{POLICY}']\n")
    image.report("apply", "--strict")
    assert image.is_patched(DRIVER) and not image.is_patched(POLICY)


def test_each_patch_applies_where_its_package_is_and_must_apply_somewhere(image):
    patches = [patch(DEADLINE, name, f"module: {name}.mod") for name in ("pkg", "engine", "absent")]
    image.project.spec(*patches, rest=WORKERS)
    named = ["--python", DRIVER, "--python", POLICY, "--python", GENERATION]
    assert [each["state"] for each in image.report("check", *named, code=1)["patches"]] == [
        "pending",
        "pending",
        "drifted",
    ]
    image.project.spec(*patches[:2], rest=WORKERS)
    assert image.first("apply", code=1)["code"] == "other-environment"  # nothing says that the driver's doesn't run
    image.report("apply", *named)
    assert image.is_patched(POLICY) and image.is_patched(GENERATION, "engine")


def test_drift_in_one_environment_fails_the_patch_in_all(image):
    image.module(POLICY).unlink()
    image.project.spec(patch(DEADLINE), rest=WORKERS)
    assert image.first("apply", "--python", DRIVER, code=1)["state"] == "drifted"
    assert not image.is_patched(DRIVER)


def test_the_hint_names_the_environment_that_has_the_package(image):
    image.project.spec(patch(DEADLINE, target="module: engine.mod"))
    assert GENERATION in image.first("check", "--python", DRIVER, code=1)["hint"]


def test_a_goal_must_hold_in_each_environment_that_has_its_module(image):
    goal = "expect:\n  - not_imported: {module: heavy, by: pkg.mod}\n"
    image.project.spec(patch("- lazy_import: {module: heavy}"), rest=WORKERS + goal)
    image.report("check", "--python", DRIVER, "--strict")
    write_files(image.module(POLICY).parent, {"__init__.py": "import heavy\n"})
    assert not image.report("check", "--python", DRIVER, code=1)["expect"][0]["ok"]
