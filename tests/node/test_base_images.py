"""Bases that choose cuda-compat or a plugin in their own way, as NGC's and AWS's images and NVIDIA's toolkit do."""

import pytest
from support.containers import output_of
from support.nodes import build_on, cuda_files, hardware, write_script
from support.project import cli, write_files

COMPAT = "/usr/local/cuda/compat"
# It stands for NGC's script: once compat has passed a test, it links it, or else puts it on the path.
NGC_SCRIPT = f"""
if [ -n "${{COMPAT_PASSES-}}" ] && ! ln -sfn lib.real {COMPAT}/lib 2>/dev/null; then
    export LD_LIBRARY_PATH={COMPAT}/lib.real:$LD_LIBRARY_PATH
fi
export NCCL_NET_PLUGIN=aws-ofi
"""
COMPAT_FIRST = f"""
is_older() {{
    [ "$1" != "$2" ]
}}
if is_older 1 2; then
    export LD_LIBRARY_PATH={COMPAT}:$LD_LIBRARY_PATH
fi
"""


@pytest.fixture(scope="module")
def ngc(base, images, tmp_path_factory):
    context = tmp_path_factory.mktemp("ngc")
    cuda_files(context / "root", f"{COMPAT[1:]}/lib.real")
    files = {"etc/shinit": NGC_SCRIPT, "etc/ld.so.conf.d/00-cuda-compat.conf": f"{COMPAT}/lib\n"}
    write_files(context / "root", files)
    # With this CUDA, the runtime by itself would do without compat.
    lines = f"ENV BASH_ENV=/etc/shinit LD_LIBRARY_PATH={COMPAT}/lib:/x CUDA_VERSION=12.0"
    return build_on(base, images, context, lines)[0]


@pytest.mark.parametrize("read_only", [False, True])
def test_ngcs_own_route_stays_and_its_plugin_is_corrected(ngc, tmp_path, read_only):
    script = "report; bash -c 'bash -c report'; cat /etc/ld.so.conf.d/00-cuda-compat.conf"
    command = ["env", "COMPAT_PASSES=1", "bash", "-c", script]
    out, err = output_of(ngc, *command, mounts=hardware(tmp_path, "old"), read_only=read_only)
    assert out == f"compat ofi\ncompat ofi\n{COMPAT}/lib\n"
    assert "in the place of 'aws-ofi'" in err


def test_ngcs_link_from_another_node_is_not_followed(ngc, tmp_path):
    script = f"ln -s lib.real {COMPAT}/lib; report; bash -c report"
    out, err = output_of(ngc, "-c", script, entrypoint="sh", mounts=hardware(tmp_path, "new"))
    assert out == "compat unset\nhost aws-ofi\n" and f"{COMPAT}/lib is taken off" in err


@pytest.mark.parametrize(
    ("script", "command"),
    [
        (f'#!/bin/sh\n{COMPAT_FIRST}\nexec "$@"\n', ["report"]),
        ('#!/bin/bash\nsource "$(dirname "$0")/compat.sh"\neval "$@"\n', ["cd / && report"]),
    ],
    ids=["exec", "eval"],
)
def test_an_entrypoint_that_puts_compat_first_does_not_overrule_us(base, images, tmp_path, script, command):
    image, report = with_entrypoint(base, images, tmp_path, script)
    assert "warning" not in report
    assert output_of(image, *command, mounts=hardware(tmp_path, "new"))[0] == "host unset\n"
    assert output_of(image, *command, mounts=hardware(tmp_path, "old"))[0] == "compat unset\n"


def test_an_entrypoint_that_reads_its_arguments_and_overrules_the_node_is_drift(base, images, tmp_path):
    write_script(tmp_path / "start.sh", f'#!/bin/sh\n{COMPAT_FIRST}\necho "$1"\nexec "$@"\n')
    cuda_files(tmp_path / "root")
    plain = images.build(f'FROM {base}\nCOPY root /\nCOPY start.sh /\nENTRYPOINT ["/start.sh"]', tmp_path)
    report = cli("build", "cuda-compat", "--from", plain, "--tag", images.tag(), code=1).stdout
    assert "/start.sh:7 may put cuda-compat on the loader's path" in report
    assert "accept" not in report  # nobody can edit a pack


def with_entrypoint(base, images, context, script):
    cuda_files(context / "root")
    write_script(context / "root/usr/local/bin/start.sh", script)
    write_script(context / "root/usr/local/bin/compat.sh", COMPAT_FIRST)
    return build_on(base, images, context, 'ENTRYPOINT ["start.sh"]', packs=["cuda-compat"])


def test_the_toolkits_choice_in_legacy_mode_is_kept(gpu_image, bundle, tmp_path):
    script = f"""
        ldconfig {COMPAT} /usr/lib/x86_64-linux-gnu
        /b/imagepatch apply cuda-compat --after-overlay >&2 && imagepatch-node exec -- report
        imagepatch-node doctor | grep -c fragile || :
    """
    mounts = {**hardware(tmp_path, "old"), "/b": bundle}
    out, err = output_of(gpu_image, "-c", script, entrypoint="sh", mounts=mounts)
    assert out == "compat ofi\n0\n" and "the container toolkit has decided already" in err


def test_a_dockerfiles_own_ldconfig_is_not_taken_for_the_toolkits(base, images, tmp_path):
    cuda_files(tmp_path / "root")
    lines = f"RUN rm /usr/lib/x86_64-linux-gnu/libcuda.so.1 && ldconfig {COMPAT}"
    image, _ = build_on(base, images, tmp_path, lines, packs=["cuda-compat"])
    assert "libcuda" not in output_of(image, "ldconfig", "-p")[0]
    cli("verify", "cuda-compat", "--strict", "--image", image)
