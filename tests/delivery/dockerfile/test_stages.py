"""The block in a Dockerfile of the user's: which stage it goes into, and what it keeps of the lines above it."""

import json
import shutil

import pytest
from support.containers import DEMO, WORKS, config_of, output_of
from support.project import cli, patch

STEPS = """
    - env: {set: {MODE: ours, OTHER: ours}}
    - loader_path: {prepend: [/a], remove: [/old]}
    - net_devices: {exclude: [lo]}
"""
BEGIN, END = "# imagepatch: begin", "# imagepatch: end\n"
STAGES = """\
ARG BASE=debian
FROM ${BASE} AS base
RUN <<'EOF' cat > /notes
FROM scratch AS quoted
USER nobody
EOF

FROM --platform=linux/amd64 base as Release
RUN one \\

    two

# Only the wheels.
FROM scratch AS export
COPY --from=release /wheels /
"""


class Dockerfile:
    def __init__(self, project):
        project.spec(patch(STEPS, target=""))
        self.path = project.folder / "Dockerfile"
        self.command = ["dockerfile", project.spec_path, "--update", self.path]

    def update(self, text, *flags, code=0, start=("--entrypoint", "[]", "--cmd", "[]")):
        """Returns what is said. `start` stands for the base's entrypoint and command."""
        if text:
            self.path.write_text(text)
        done = cli(*self.command, *start, *flags, code=code)
        return done.stdout + done.stderr

    @property
    def parts(self):
        before, _, rest = self.path.read_text().partition(BEGIN)
        block, _, after = rest.partition(END)
        return before, block, after

    @property
    def block(self):
        return self.parts[1].splitlines()


@pytest.fixture
def dockerfile(project):
    return Dockerfile(project)


def test_a_stage_from_scratch_is_refused(dockerfile):
    said = dockerfile.update(STAGES, code=2)
    assert "Dockerfile:14" in said and "those that could be are base, release" in said
    assert dockerfile.path.read_text() == STAGES


def test_a_stage_that_flattens_another_is_an_image(dockerfile):
    text = "FROM debian AS full\nFROM scratch\nCOPY --from=full / /\n"
    dockerfile.update(text)
    assert dockerfile.parts[0] == text


@pytest.mark.parametrize("name", ["release", "RELEASE", "1"])
def test_the_block_goes_to_the_end_of_the_named_stage_and_stays_there(dockerfile, name):
    dockerfile.update(STAGES, "--stage", name)
    before, block, after = dockerfile.parts
    assert before.endswith("    two\n") and before + after == STAGES and "USER" not in block
    dockerfile.update(None, "--check")


def test_the_block_moves_to_another_stage(dockerfile):
    dockerfile.update(STAGES, "--stage", "release")
    dockerfile.update(None, "--stage", "base", "--check", code=1)
    dockerfile.update(None, "--stage", "base")
    before, _, after = dockerfile.parts
    assert before.endswith("\nEOF\n") and before + after == STAGES
    assert "release" in dockerfile.update(None, "--stage", "relese", code=2)
    assert "no stage quoted" in dockerfile.update(None, "--stage", "quoted", code=2)


@pytest.mark.parametrize(
    ("lines", "entrypoint", "command"),
    [
        ('ENTRYPOINT ["/start.sh"]\nCMD ["train", "a b"]', ["/start.sh"], ["train", "a b"]),
        ('CMD ["train"]\nENTRYPOINT ["/start.sh"]', ["/start.sh"], ["train"]),
        ("ENTRYPOINT []\nCMD train $X", [], ["/bin/sh", "-c", "train $X"]),
        ('SHELL ["bash", "-lc"]\nENTRYPOINT start', ["bash", "-lc", "start"], None),
        ('CMD ["train"]\nFROM first\nENTRYPOINT ["/start.sh"]', ["/start.sh"], None),
        ('ENTRYPOINT ["/other"]\nFROM debian\nENTRYPOINT ["/start.sh"]', ["/start.sh"], None),
    ],
)
def test_the_users_entrypoint_and_command_are_kept(dockerfile, lines, entrypoint, command):
    assert "ENTRYPOINT" not in dockerfile.update(f"FROM debian AS first\n{lines}\n", start=())
    ours = dict(line.split(" ", 1) for line in dockerfile.block if line.startswith(("ENTRYPOINT", "CMD")))
    assert json.loads(ours["ENTRYPOINT"])[1:] == ["exec", "--", *entrypoint]
    assert json.loads(ours.get("CMD", "null")) == command


@pytest.mark.parametrize(
    ("lines", "user"), [("USER ray", "ray"), ("ENV WHO=ray\nUSER $WHO", "ray"), ("ARG ID\nUSER ${ID}", "${ID}")]
)
def test_the_block_runs_as_root_and_goes_back_to_the_user(dockerfile, lines, user):
    dockerfile.update(f"FROM debian\n{lines}\n")
    assert [line for line in dockerfile.block if line.startswith("USER")] == ["USER 0", f"USER {user}"]


def test_a_user_that_only_an_earlier_stage_knows_is_refused(dockerfile):
    assert "Dockerfile:3" in dockerfile.update("FROM debian AS first\nARG ID\nUSER $ID\nFROM first\n", code=2)


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("ENV LD_LIBRARY_PATH=/b:$LD_LIBRARY_PATH", 0),
        ("ENV LD_LIBRARY_PATH=/b", 1),
        ("ENV BASH_ENV /mine", 1),
        ('ENTRYPOINT ["x"]', 1),
    ],
)
def test_a_line_below_that_undoes_the_block_is_drift(dockerfile, line, code):
    dockerfile.update("FROM debian\n")
    said = dockerfile.update(f"{dockerfile.path.read_text()}{line}\n", code=code)
    assert said.count("move that line above the block") == code


def test_an_entrypoint_without_a_command_is_refused(dockerfile):
    start = ["--entrypoint", '["/start.sh"]']
    assert "clear the base's CMD" in dockerfile.update("FROM debian\n", start=start, code=2)
    assert "CMD" not in dockerfile.update(None, start=[*start, "--cmd", "[]"])


@pytest.mark.parametrize("knows_base", [True, False])
def test_the_built_image_keeps_all_that_the_user_wrote(project, dockerfile, base, images, bundle, tmp_path, knows_base):
    shutil.copytree(bundle, tmp_path / ".imagepatch-bundle")
    shutil.copytree(DEMO, tmp_path / "demo")
    image = images.build(f"FROM {base}\nENV LD_LIBRARY_PATH=/base", tmp_path)
    lines = f"""
        FROM {image} AS training
        COPY demo/checkout /app
        ENV MODE="my own" PYTHONPATH=/app \\
            LD_LIBRARY_PATH=/mine:$LD_LIBRARY_PATH
        USER 1234:100
        ENTRYPOINT ["env", "GREETING=hello"]
        CMD ["python3", "-m", "trainer"]
        FROM scratch
        COPY --from=training /app /
    """
    flags = [tmp_path / "demo/imagepatch.yaml", "--stage", "training", "--no-mounts"]
    if knows_base:
        flags += ["--from", image]
    assert "sets MODE, which wins over the spec's ours" in dockerfile.update(lines, *flags, start=(), code=1)
    project.spec(patch(STEPS, target="", extra="accept: [overridden]"))
    dockerfile.update(lines, *flags, start=())
    tag = images.build(dockerfile.path.read_text(), tmp_path, flags=["--target", "training"])
    config = config_of(tag)["Config"]
    assert config["User"] == "1234:100" and config["Entrypoint"][1:] == ["exec", "--", "env", "GREETING=hello"]
    assert {"MODE=my own", "OTHER=ours", "LD_LIBRARY_PATH=/a:/mine:/base"} <= set(config["Env"])
    assert output_of(tag)[0] == WORKS
