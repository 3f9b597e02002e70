"""One spec gives the Dockerfile, the launchers and `verify` the same environment."""

import os

import pytest
from support.project import cli, cli_json, patch, run

import imagepatch

NASTY = "a'b\" $(touch ran) `x` \\"
STEPS = f"""
    - loader_path: {{prepend: [/a/, /b], append: [/z], remove: [/old/*]}}
    - env: {{set: {{MODE: no, NASTY: {NASTY.replace("'", "''").join("''")}}}}}
"""


@pytest.fixture(autouse=True)
def spec(project):
    project.spec(patch(STEPS, target=""))


@pytest.mark.parametrize(
    ("inherited", "wanted"),
    [(None, "/a:/b:/z"), ("", "/a:/b:/z"), (":/z:/x y::/b;/old/1:/x y:/*", "/a:/b:/x y:/*:/z")],
)
@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_the_shell_form_and_the_mapping_agree(project, shell, inherited, wanted):
    variables = {"MODE": "mine"} | ({} if inherited is None else {"LD_LIBRARY_PATH": inherited})
    script = cli("env", project.spec_path).stdout * 2 + "printenv LD_LIBRARY_PATH MODE NASTY"
    lines = run(f"/bin/{shell}", "-euc", script, env=variables, cwd=project.folder).stdout.splitlines()
    assert lines == [wanted, "mine", NASTY] == [*imagepatch.environment(project.load(), variables).values()]


def test_apply_says_that_it_cannot_set_the_environment_and_verify_looks(project):
    arguments = [project.spec_path, "--state", project.state]
    wrong = {**os.environ, "LD_LIBRARY_PATH": "/b:/a:"}
    (report,) = cli_json("apply", *arguments, env=wrong)["patches"]
    assert (report["state"], report["severity"]) == ("pending", "warning") and "should be /a:/b:/z" in report["message"]
    cli("verify", *arguments, env=wrong, code=1)
    right = {**os.environ, **cli_json("env", project.spec_path, env=wrong)}
    assert cli_json("verify", *arguments, env=right)["patches"][0]["state"] == "present"
    assert project.apply().patches[0].state == "skipped"


def test_ray_keeps_each_nodes_path_and_the_users_values(project):
    given = {"pip": ["x"], "env_vars": {"MODE": "mine", "LD_LIBRARY_PATH": "/mine:${LD_LIBRARY_PATH}"}}
    merged = imagepatch.ray_runtime_env(project.load(), given)
    assert merged == {
        "pip": ["x"],
        "env_vars": {"MODE": "mine", "NASTY": NASTY, "LD_LIBRARY_PATH": "/a:/b:/mine:$LD_LIBRARY_PATH:/z"},
    }
    assert imagepatch.ray_runtime_env(project.load(), merged) == merged
    assert given["env_vars"]["LD_LIBRARY_PATH"] == "/mine:${LD_LIBRARY_PATH}"


def test_update_keeps_one_block_current(project):
    dockerfile = project.folder / "Dockerfile"
    dockerfile.write_bytes(b"FROM base\r\n")
    update = ["dockerfile", project.spec_path, "--update", dockerfile]
    cli(*update, "--check", code=1)
    assert "can't remove folders" in cli(*update).stderr
    dockerfile.write_bytes(dockerfile.read_bytes() + b"RUN mine\r\n")
    cli(*update, "--check")
    project.spec(patch("- env: {set: {MODE: other}}", target=""))
    cli(*update, "--check", code=1)
    cli(*update)
    text = dockerfile.read_bytes().decode()
    assert text.startswith("FROM base\r\n# imagepatch: begin") and text.endswith("# imagepatch: end\r\nRUN mine\r\n")
    assert text.count("ENV ") == 1
    assert "not a Dockerfile" in cli("dockerfile", "efa", "--update", project.spec_path, code=2).stderr


@pytest.mark.parametrize(
    "step",
    [
        'env: {set: {A: "x\\nRUN id"}}',
        'env: {set: {"A\\nRUN id": x}}',
        'loader_path: {prepend: ["/a:"]}',
        "env: {set: {LD_LIBRARY_PATH: /a}}",
    ],
)
def test_spec_text_never_becomes_an_instruction(project, step):
    project.spec(patch(f"- {step}", target=""))
    assert "imagepatch.yaml:7" in cli("dockerfile", project.spec_path, code=2).stderr


def test_modal_gets_the_steps_in_order(project, bundle):
    import modal

    calls = []

    class Recorder:
        """Passes each call to the real client, which builds nothing until an app runs."""

        def __init__(self, image):
            self.image = image

        def __getattr__(self, name):
            def call(*arguments, **options):
                calls.append((name, arguments))
                return Recorder(getattr(self.image, name)(*arguments, **options))

            return call

    spec = imagepatch.load(project.spec_path, "verbs")
    image = imagepatch.modal_image(Recorder(modal.Image.debian_slim()), spec, overlays={str(project.tree): "/app"})
    assert isinstance(image.image, modal.Image)
    assert [name for name, _ in calls] == ["add_local_dir"] * 2 + [
        "dockerfile_commands",
        "run_commands",
        "add_local_dir",
        "run_commands",
        "run_commands",
        "entrypoint",
    ]
    assert calls[5][1][0].endswith("apply /tmp/imagepatch/spec/imagepatch.yaml verbs --after-overlay")
    assert sorted(os.listdir(calls[1][1][0])) == ["imagepatch.yaml"]
