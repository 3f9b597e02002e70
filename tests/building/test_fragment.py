"""The Dockerfile fragment."""

import pytest
from support.environment import STEPS
from support.project import cli, patch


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
