"""The Dockerfile fragment."""

import pytest
from support.environment import STEPS
from support.project import cli, patch, write_files


@pytest.fixture(autouse=True)
def spec(project):
    project.spec(patch(STEPS, target=""))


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


def test_an_entrypoint_that_was_not_read_is_never_dropped(project):
    assert "--from" in cli("dockerfile", "efa", code=2).stderr
    lines = cli("dockerfile", "efa", "--entrypoint", '["/start"]', "--cmd", '["train"]').stdout
    assert '"--", "/start"]' in lines and 'CMD ["train"]' in lines


@pytest.mark.parametrize(
    ("line", "undoes"),
    [
        ("COPY checkout /app", True),
        ("COPY checkout/pkg/mod.py /app/pkg/", True),
        ("RUN pip install --upgrade pkg", True),
        ("ENV MODE=slow", True),
        ("COPY notes.txt /app/", False),
        ("RUN pip install other", False),
    ],
)
def test_a_line_below_the_block_that_undoes_a_patch_is_drift(project, line, undoes):
    project.spec(patch("- set_value: {name: A, to: 2}\n- env: {set: {MODE: fast}}"))
    files = {"Dockerfile": "FROM base\n", "checkout/pkg/mod.py": "A = 1\n", "notes.txt": ""}
    write_files(project.folder, files)
    update = ["dockerfile", "--update", "Dockerfile"]
    cli(*update, cwd=project.folder)
    with open(project.folder / "Dockerfile", "a") as dockerfile:
        dockerfile.write(f"{line}\n")
    done = cli(*update, "--check", cwd=project.folder, code=int(undoes))
    assert ("accept: [overridden]" in done.stdout + done.stderr) == undoes


def test_an_overlays_credentials_are_kept_out_by_the_contexts_ignore_file(project):
    files = {"co/.env": "", "co/a[1]/.netrc": "", "co/.env.example": "", "co/.git/config": "url = https://me:pw@host"}
    write_files(project.folder, {**files, "Dockerfile": "FROM base\n", ".dockerignore": "data"})
    lines, update = ["dockerfile", "--overlay", "co:/app"], ["--update", "Dockerfile"]
    assert "/co/.env" in cli(*lines, cwd=project.folder, code=2).stderr
    cli(*lines, *update, cwd=project.folder)
    ignored = (project.folder / ".dockerignore").read_text()
    assert ignored == "data\n/co/.env\n/co/.git/config\n/co/a\\[1]/.netrc\n"
    write_files(project.folder, {".dockerignore": ignored.replace("/co/.env", "!co/.env")})
    cli(*lines, *update, "--check", cwd=project.folder)
    write_files(project.folder, {"co/id_rsa": ""})
    cli(*lines, *update, "--check", cwd=project.folder, code=1)
