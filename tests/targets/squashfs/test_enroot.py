"""The config of a file that enroot has imported."""

import pytest
from support.project import run
from support.squashed import fill, squash

from imagepatch.spec.image_config import ImageConfig
from imagepatch.targets.squashfs.image import open_squashed


def rc(entrypoint, command):
    """In the shape that enroot's import gives it, with bash's own quoting."""

    def quoted(words):
        return run("bash", "-c", 'printf %s "${*@Q}"', "bash", *words).stdout

    return (
        '# a.label exec wrong "$@"\n\ncd "/work" && unset OLDPWD || exit 1\n\n'
        "if [ -s /etc/rc.local ]; then\n    . /etc/rc.local\nfi\n\n"
        f'if [ $# -gt 0 ]; then\n    exec {quoted(entrypoint)} "$@"\n'
        f"else\n    exec {quoted(entrypoint)} {quoted(command)}\nfi\n"
    )


def config_of(tmp_path, files):
    with open_squashed(squash(fill(tmp_path / "root", files), tmp_path / "named-wrongly.sif")) as image:
        return image.config


@pytest.mark.parametrize(
    ("entrypoint", "command"),
    [
        ((), ("/bin/sh",)),
        (("/opt/nvidia/nvidia_entrypoint.sh",), ()),
        (("tini", "--"), ("sh", "-c", 'echo "it\'s" "$@" $\'x\' \\', "", "a\tb'é")),
    ],
)
def test_the_entrypoint_and_the_command(tmp_path, entrypoint, command):
    config = config_of(tmp_path, {"etc/rc": rc(entrypoint, command), "etc/environment": ""})
    assert config == ImageConfig(variables={}, entrypoint=entrypoint, command=command, workdir="/work")


def test_variables_are_not_shell_code(tmp_path):
    lines = [
        "PATH=/opt/venv/bin:/usr/bin",
        "NVIDIA_REQUIRE_CUDA=cuda>=12.8 brand=tesla,driver>=470",
        '  QUOTED="a b" ',
        "PLAIN=it's $PATH # too",
        "EMPTY=",
        "# COMMENT=1",
        "not a variable",
        "ENROOT_RESERVED=1",
    ]
    assert config_of(tmp_path, {"etc/environment": "\n".join(lines)}).variables == {
        "PATH": "/opt/venv/bin:/usr/bin",
        "NVIDIA_REQUIRE_CUDA": "cuda>=12.8 brand=tesla,driver>=470",
        "QUOTED": "a b",
        "PLAIN": "it's $PATH # too",
        "EMPTY": "",
    }


@pytest.mark.parametrize("files", [{}, {"etc/environment": "# nothing\n", "etc/rc": "exec init\n"}])
def test_a_plain_file_system_has_no_known_config(tmp_path, files):
    assert config_of(tmp_path, files) == ImageConfig()


def test_an_import_wins_over_what_apptainer_left(tmp_path):
    files = {"etc/rc": rc((), ("sh",)), "etc/environment": "A=enroot", ".singularity.d/env/1.sh": "export A=apptainer"}
    assert config_of(tmp_path, files).variables == {"A": "enroot"}
