"""Real launchers take what is printed."""

import json
import shlex

import pytest
from support.containers import DEMO, SITE, WORKS
from support.project import cli, patch, run, write_files
from support.squashed import apptainer, squash

VALUES = {"PLAIN": "rc,sm", "NASTY": "a\"b\\ $HOME $(id) `id` '", "LIST": "a=1,b=2"}
STALE = "the mounts were made for another image"
SHOW = "import json, os; print(json.dumps(dict(os.environ)))"


@pytest.fixture(scope="module")
def trainer(base, images):
    """Its bytecode would be used whatever the source says."""
    compiling = f"python3 -m compileall -q --invalidation-mode unchecked-hash {SITE}"
    return images.build(f"FROM {base}\nCOPY checkout {SITE}\nRUN {compiling}\nENV PLAIN=old", DEMO)


@pytest.fixture(scope="module")
def newer(trainer, images):
    """As after a reinstall: the files that no mount hides have the same content."""
    return images.build(f"FROM {trainer}\nRUN echo 'NEW = 1' >> {SITE}/trainer/server.py; touch {SITE}/trainer/*", DEMO)


def printed(image, format_, tmp_path, output="o ut"):
    variables = patch(f"- env: {{set: {json.dumps(VALUES)}}}", "env", "")
    write_files(tmp_path, {"env.yaml": f"version: 1\npatches:\n{variables}"})
    specs = [DEMO / "imagepatch.yaml", tmp_path / "env.yaml", "verbs"]
    return shlex.split(
        cli("mounts", *specs, "--image", image, "--output", tmp_path / output, "--format", format_).stdout
    )


def assert_patched(launch):
    assert launch("/opt/imagepatch/bin/imagepatch-node", "exec", "--", "python3", "-m", "trainer").stdout == WORKS
    assert VALUES.items() <= json.loads(launch("python3", "-c", SHOW).stdout).items()


def docker(*arguments, **options):
    return run("docker", "run", "--rm", "--network=none", *arguments, **options)


def test_docker(trainer, newer, tmp_path):
    flags = printed(trainer, "docker", tmp_path)
    assert_patched(lambda *command: docker(*flags, trainer, *command))
    done = docker(*flags, newer, "python3", "-m", "trainer", code=1)
    assert STALE in done.stderr and not done.stdout
    assert docker(*flags, "--env=IMAGEPATCH_ANY_IMAGE=1", newer, "python3", "-m", "trainer").stdout == WORKS


def test_the_login_shell_that_pyxis_starts(trainer, newer, tmp_path):
    (flag,) = printed(trainer, "pyxis", tmp_path, output="out")
    volumes = [f"--volume={bind}" for bind in flag.removeprefix("--container-mounts=").split(",")]
    login = ["sh", "-lc", 'exec "$@"', "sh"]
    assert_patched(lambda *command: docker(*volumes, trainer, *login, *command))
    done = docker(*volumes, newer, *login, "echo", "started", code=1)
    assert STALE in done.stderr and f"{SITE}/trainer/__init__.py" in done.stderr and not done.stdout


@pytest.mark.root
def test_apptainer(trainer, tmp_path):
    run("docker", "save", "--output", tmp_path / "saved.tar", trainer)
    quick = "--mksquashfs-args=-noD -noF"
    apptainer(tmp_path, "build", quick, "trainer.sif", "docker-archive:saved.tar")
    flags = printed(tmp_path / "trainer.sif", "apptainer", tmp_path)
    start = ["exec", "--cleanenv", "--no-privs", *flags]
    users = {"APPTAINERENV_PLAIN": "mine"}
    assert_patched(lambda *command: apptainer(tmp_path, *start, "trainer.sif", *command, variables=users))
    write_files(tmp_path, {"labels.json": "{}"})
    another_build = "--bind=labels.json:/.singularity.d/labels.json"
    done = apptainer(tmp_path, *start, another_build, "trainer.sif", "echo", "started", code=1)
    assert STALE in done.stderr and "labels.json" in done.stderr and not done.stdout


@pytest.mark.root
@pytest.mark.downloads
def test_apptainer_sets_the_variables_in_an_image_that_it_did_not_build(tmp_path):
    write_files(
        tmp_path,
        {"root/etc/rc": "", "imagepatch.yaml": "version: 1\npatches:\n" + patch("- env: {set: {A: b}}", "env", "")},
    )
    (tmp_path / "show.c").write_text('#include <stdio.h>\n#include <stdlib.h>\nint main() { puts(getenv("A")); }')
    run("gcc", "-static", "-o", tmp_path / "root/show", tmp_path / "show.c")
    image = squash(tmp_path / "root", tmp_path / "bare.sqsh")
    done = cli("mounts", tmp_path / "imagepatch.yaml", "--image", image, "--output", tmp_path, "--format", "apptainer")
    assert apptainer(tmp_path, "exec", "--no-privs", *shlex.split(done.stdout), image, "/show").stdout == "b\n"
