"""What Ray and Modal get from a spec."""

import os

import pytest
from support.environment import NASTY, STEPS
from support.oci import PYTHON
from support.project import cli, contents, patch

import imagepatch


@pytest.fixture(autouse=True)
def spec(project):
    project.spec(patch(STEPS, target=""))


def test_ray_keeps_each_nodes_path_and_the_users_values(project):
    given = {"pip": ["x"], "env_vars": {"MODE": "mine", "LD_LIBRARY_PATH": "/mine:${LD_LIBRARY_PATH}"}}
    merged = imagepatch.ray_runtime_env(project.load(), given)
    assert merged == {
        "pip": ["x"],
        "env_vars": {"MODE": "mine", "NASTY": NASTY, "LD_LIBRARY_PATH": "/a:/b:/mine:$LD_LIBRARY_PATH:/z"},
    }
    assert imagepatch.ray_runtime_env(project.load(), merged) == merged
    assert given["env_vars"]["LD_LIBRARY_PATH"] == "/mine:${LD_LIBRARY_PATH}"


def test_a_file_for_the_image_has_the_specs_values_and_none_of_ours(project, layout):
    arguments = ["env", project.spec_path, "--format", "env-file"]
    ours = {**os.environ, "LD_LIBRARY_PATH": "/workstation", "MODE": "mine"}
    alone = cli(*arguments, env=ours)
    assert alone.stdout == f"LD_LIBRARY_PATH=/a:/b:/z\nMODE=no\nNASTY={NASTY}\n" and "--from" in alone.stderr
    image = layout.image(PYTHON, Env=["LD_LIBRARY_PATH=/own", "MODE=old"])
    assert cli(*arguments, "--from", image, env=ours).stdout == alone.stdout.replace(":/z", ":/own:/z")
    project.spec(patch("- loader_path: {remove: [/old]}", target=""))
    assert cli(*arguments, env=ours).stdout == ""


class Recorder:
    """Passes each call to the real client, which builds nothing until an app runs."""

    def __init__(self, image, calls=()):
        self.image = image
        self.calls = calls

    def __getattr__(self, name):
        def call(*arguments, **options):
            return Recorder(getattr(self.image, name)(*arguments, **options), [*self.calls, (name, arguments)])

        return call


def modal_calls(spec, **options):
    import modal

    image = imagepatch.modal_image(Recorder(modal.Image.debian_slim()), spec, **options)
    assert isinstance(image.image, modal.Image)
    return image.calls


def test_modal_gets_the_steps_in_order(project, bundle):
    calls = modal_calls(imagepatch.load(project.spec_path, "verbs"), overlays={str(project.tree): "/app"})
    assert [name for name, _ in calls] == ["add_local_dir"] * 2 + [
        "dockerfile_commands",
        "run_commands",
        "add_local_dir",
        "run_commands",
        "run_commands",
        "entrypoint",
    ]
    assert calls[5][1][0].endswith("apply /tmp/imagepatch/spec/imagepatch.yaml verbs --in-build --after-overlay")
    assert sorted(os.listdir(calls[1][1][0])) == ["imagepatch.yaml"]


def test_modal_applies_again_to_the_named_pythons_with_a_narrow_bundle(project, bundle):
    narrow = {"python_versions": ["3.11"], "arch": ["x86_64"]}
    calls = modal_calls(imagepatch.load("verbs"), pythons=["/opt/venvs/*"], after_overlay=True, **narrow)
    assert [name for name, _ in calls] == ["add_local_dir", "run_commands", "run_commands"]
    assert calls[1][1][0].endswith("apply verbs '--python=/opt/venvs/*' --in-build --after-overlay")
    assert size_of(calls[0][1][0]) < size_of(bundle) / 2


def size_of(folder):
    return sum(map(len, contents(folder).values()))
