"""Real launchers take what is printed."""

import json
import shlex

import pytest
from support.containers import DEMO, SITE, WORKS
from support.project import cli, patch, run, write_files
from support.squashed import apptainer

VALUES = {"PLAIN": "rc,sm", "NASTY": "a\"b\\ $HOME $(id) `id` '", "LIST": "a=1,b=2"}
SHOW = "import json, os; print(json.dumps(dict(os.environ)))"


@pytest.fixture(scope="module")
def trainer(base, images):
    """Its bytecode would be used whatever the source says."""
    compiling = f"python3 -m compileall -q --invalidation-mode unchecked-hash {SITE}"
    return images.build(f"FROM {base}\nCOPY checkout {SITE}\nRUN {compiling}\nENV PLAIN=old", DEMO)


def printed(image, format_, tmp_path):
    variables = patch(f"- env: {{set: {json.dumps(VALUES)}}}", "env", "")
    write_files(tmp_path, {"env.yaml": f"version: 1\npatches:\n{variables}"})
    specs = [DEMO / "imagepatch.yaml", tmp_path / "env.yaml", "verbs"]
    return shlex.split(
        cli("mounts", *specs, "--image", image, "--output", tmp_path / "o ut", "--format", format_).stdout
    )


def assert_patched(launch):
    assert launch("/opt/imagepatch/bin/imagepatch-node", "exec", "--", "python3", "-m", "trainer").stdout == WORKS
    assert VALUES.items() <= json.loads(launch("python3", "-c", SHOW).stdout).items()


def test_docker(trainer, tmp_path):
    flags = printed(trainer, "docker", tmp_path)
    assert_patched(lambda *command: run("docker", "run", "--rm", "--network=none", *flags, trainer, *command))


@pytest.mark.root
def test_apptainer(trainer, tmp_path):
    run("docker", "save", "--output", tmp_path / "saved.tar", trainer)
    quick = "--mksquashfs-args=-noD -noF"
    apptainer(tmp_path, "build", quick, "trainer.sif", "docker-archive:saved.tar")
    flags = printed(tmp_path / "trainer.sif", "apptainer", tmp_path)
    assert_patched(
        lambda *command: apptainer(tmp_path, "exec", "--cleanenv", "--no-privs", *flags, "trainer.sif", *command)
    )
