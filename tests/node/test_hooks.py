"""A node's decisions arrive where the entrypoint is skipped. Each command starts as its launcher's source has it."""

import shlex

import pytest
from support.containers import container, output_of
from support.nodes import EXPECTED, OLD_DRIVER, hardware, write_script
from support.project import cli, run

# enroot runs /etc/rc in a shell whose name starts with a dash. Under pyxis, that only runs its arguments.
ENROOT = "import os, sys; os.execv(sys.argv[1], ['-' + os.path.basename(sys.argv[1]), '/etc/rc', *sys.argv[2:]])"
# pyxis starts a helper that stops itself, and copies that one's variables over those of the job.
PYXIS = f"""
import os, subprocess, sys
helper = subprocess.Popen([sys.executable, "-c", {ENROOT!r}, "/bin/bash", "sh", "-c", "kill -STOP $$ ; exit 0"])
os.waitpid(helper.pid, os.WUNTRACED)
variables = dict(entry.split("=", 1) for entry in open(f"/proc/{{helper.pid}}/environ").read().split("\\0") if entry)
os.execvpe(sys.argv[1], sys.argv[1:], {{**os.environ, **variables}})
"""
LAUNCHERS = {
    "enroot": ["python3", "-c", ENROOT, "/bin/bash", "report"],
    "enroot with sh": ["python3", "-c", ENROOT, "/bin/sh", "report"],
    "pyxis": ["python3", "-c", PYXIS, "report"],
    "kuberay": ["/bin/bash", "-c", "--", "ulimit -n 1024; report"],
    "kuberay with a login shell": ["/bin/bash", "-cl", "--", "ulimit -n 1024; report"],
    "the command on PATH": ["imagepatch-node", "exec", "--", "report"],
}
LOCKED_DOWN = {"user": "1000:100", "read_only": True}


def without_entrypoint(image, command, tmp_path, kind, *, mounts=None, **options):
    rc = write_script(tmp_path / "rc", 'exec "$@"\n')
    mounts = {**hardware(tmp_path, kind), "/etc/rc": rc, **(mounts or {})}
    return output_of(image, *command[1:], entrypoint=command[0], mounts=mounts, **options)


@pytest.mark.parametrize("launcher", LAUNCHERS)
@pytest.mark.parametrize(("kind", "options"), [("old", {}), ("old", LOCKED_DOWN), ("new", LOCKED_DOWN)])
def test_each_launcher(gpu_image, tmp_path, launcher, kind, options):
    assert without_entrypoint(gpu_image, LAUNCHERS[launcher], tmp_path, kind, **options)[0] == EXPECTED[kind]


@pytest.mark.parametrize(("source", "destination"), [("old", "new"), ("new", "old")])
def test_values_from_another_node_are_decided_again(gpu_image, tmp_path, source, destination):
    copied = without_entrypoint(gpu_image, ["bash", "-c", "env"], tmp_path, source, **LOCKED_DOWN)[0].splitlines()
    as_rays_worker = ["env", *copied, "bash", "-c", "exec report"]
    # Ray lays them over those that this node's `ray start` has.
    command = ["bash", "-c", shlex.join(as_rays_worker)]
    out, _ = without_entrypoint(gpu_image, command, tmp_path, destination, hostname="same", **LOCKED_DOWN)
    assert out == EXPECTED[destination]


def test_the_users_value_wins_and_the_hooks_can_be_switched_off(gpu_image, tmp_path):
    script = "NCCL_NET_PLUGIN=none bash -c report; env -u NCCL_NET_PLUGIN IMAGEPATCH_NO_HOOKS=1 bash -c report"
    assert without_entrypoint(gpu_image, ["bash", "-c", script], tmp_path, "old")[0] == "compat none\ncompat unset\n"


@pytest.mark.parametrize("options", [{}, LOCKED_DOWN, {"pid_mode": "host"}])
def test_a_container_decides_once(gpu_image, tmp_path, options):
    """The driver's version comes from a bash script here, which must not set the hooks off again."""
    smi = write_script(tmp_path / "nvidia-smi", f"#!/bin/bash\necho asked >> /dev/shm/log\necho {OLD_DRIVER}\n")
    mounts = {**hardware(tmp_path, "old"), "/sys/module": tmp_path / "old-node/class", "/usr/bin/nvidia-smi": smi}
    nested = "bash -c 'sh -lc \"LD_LIBRARY_PATH=/more:$LD_LIBRARY_PATH bash -c report\"'"
    script = f"{nested} > /dev/shm/out; touch /dev/shm/up; exec sleep 100"
    with container(gpu_image, "bash", "-c", script, mounts=mounts, **options) as node:
        node.exec(["timeout", "60", "sh", "-c", "until [ -e /dev/shm/up ]; do sleep 0.1; done"])
        assert node.exec(["cat", "/dev/shm/out", "/dev/shm/log"]).output.decode() == EXPECTED["old"] + "asked\n"
        for shell in (["bash", "-c"], ["sh", "-lc"]):
            assert node.exec([*shell, "report"]).output.decode().endswith(EXPECTED["old"])
        # Without process ids of its own, a container can't be told from an earlier one.
        times = 3 if "pid_mode" in options else 1
        assert node.exec(["cat", "/dev/shm/log"]).output.decode() == "asked\n" * times


def test_another_users_memory_is_not_run(gpu_image, tmp_path):
    script = """
        bash -c true; memory=$(echo /dev/shm/imagepatch-*)
        echo 'echo planted' > $memory; chown 1234 $memory
        bash -c report; bash -c report
    """
    assert without_entrypoint(gpu_image, ["sh", "-c", script], tmp_path, "old")[0] == EXPECTED["old"] * 2


@pytest.mark.parametrize("flags", ["-eu -o pipefail", "-a", "-f", "-l", "-O failglob", "-r"])
def test_a_shell_is_left_as_it_was(gpu_image, tmp_path, flags):
    state = "echo $? $- $# $1; cat; declare -F; compgen -v _imagepatch; set +o; trap; pwd; ls /proc/$$/fd"
    script = f"""
        for hook in "$BASH_ENV" ""; do
            echo input | IMAGEPATCH_NO_HOOKS=${{hook:-1}}x BASH_ENV=$hook env ${{hook:+-u IMAGEPATCH_NO_HOOKS}} \\
                bash {flags} -c {shlex.quote(state + " || :")} name first
            echo ===
        done
    """
    out, err = without_entrypoint(gpu_image, ["sh", "-c", script], tmp_path, "old")
    hooked, plain, _ = out.split("===\n")
    assert hooked == plain and "input" in plain
    assert [line.split(":")[1] for line in err.splitlines()] == [" cuda-compat", " nccl-plugin"]


def test_the_bases_own_file_is_read_once_for_each_shell_even_after_a_second_build(gpu_image, images, tmp_path):
    cli("build", "cuda-compat", "ucx-devices", "--from", gpu_image, "--tag", again := images.tag())
    assert output_of(again, "bash", "-c", "bash -c 'echo $FROM_BASE'")[0] == "++\n"


@pytest.mark.parametrize("written", ["$FOLDER/own.sh", "~/own.sh", "own.sh"])
def test_the_bases_file_is_found_as_bash_would_find_it_and_may_lead_back(gpu_image, tmp_path, written):
    own = write_script(tmp_path / "own.sh", 'echo own\n. "$BASH_ENV"\nset -e\nfalse && true\n')
    command = ["env", f"IMAGEPATCH_BASH_ENV={written}", "FOLDER=/srv", "HOME=/srv", "bash", "-c", "report"]
    out, _ = without_entrypoint(gpu_image, command, tmp_path, "old", mounts={"/srv/own.sh": own}, working_dir="/srv")
    assert out == "own\n" + EXPECTED["old"]


@pytest.mark.parametrize("runtime", ["#!/missing/python\n", "#!/bin/sh\necho 'broken ('; exit 1\n"])
def test_a_broken_runtime_breaks_no_shell(gpu_image, tmp_path, runtime):
    mounts = {"/opt/imagepatch/bin/imagepatch-node": write_script(tmp_path / "runtime", runtime)}
    command = ["sh", "-c", "bash -eu -c 'echo one' && sh -lec 'echo two'"]
    assert without_entrypoint(gpu_image, command, tmp_path, "old", mounts=mounts)[0] == "one\ntwo\n"


def test_verify_passes_inside_and_says_when_the_hook_is_displaced(gpu_image, images, bundle, tmp_path):
    verify = ["bash", "-c", "/b/imagepatch verify efa cuda-compat --strict"]
    without_entrypoint(gpu_image, verify, tmp_path, "old", mounts={"/b": bundle}, **LOCKED_DOWN)
    displaced = images.build(f"FROM {gpu_image}\nENV BASH_ENV=/mine", tmp_path)
    assert "that it is /mine" in cli("verify", "cuda-compat", "--strict", "--image", displaced, code=1).stdout


def test_the_runtime_avoids_a_python_in_a_home_folder(base, images, tmp_path):
    """As in NeMo-RL's image, where users mount their own home over /root."""
    own = "mkdir -p /root/py/bin && cp /usr/bin/python3.11 /root/py/bin/ && ln -s /usr/lib /root/py/lib"
    lines = f"FROM {base}\nRUN {own} && ln -s python3.11 /root/py/bin/python3\nENV PATH=/root/py/bin:$PATH\n"
    home = tmp_path / "home"
    home.mkdir()
    for more, decided in [("", True), ("RUN rm /usr/bin/python3*", False)]:
        plain = images.build(lines + more, tmp_path)
        notes = cli("build", "cuda-compat", "--from", plain, "--tag", tag := images.tag()).stdout
        out, err = output_of(tag, "echo", "started", mounts={"/root": home})
        assert out == "started\n" and ("cuda-compat: off" in err) == decided
        assert ("outside the home folders" in notes) != decided
        assert "cuda-compat: off" in run("docker", "run", "--rm", "--network=none", tag, "true").stderr
