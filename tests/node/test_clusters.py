"""Real Ray and real UCX, in network namespaces of our own."""

import json
import os
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

import pytest
from support.markers import need_programs
from support.native import library
from support.project import patch, run, write_files

import imagepatch


@pytest.fixture
def namespace():
    need_programs("ip", "unshare")
    made = []

    def make():
        made.append(f"imagepatch-{uuid.uuid4().hex[:8]}")
        run("ip", "netns", "add", made[-1])
        run("ip", "-n", made[-1], "link", "set", "lo", "up")
        return made[-1]

    yield make
    for name in made:
        run("ip", "netns", "delete", name)


def test_two_ray_nodes_share_a_runtime_env_and_load_their_own_copies(project, namespace):
    copies = [library(project.folder / f"node{number}/libfabric.so.1") for number in range(2)]
    shared = library(project.folder / "shared/libshared.so")
    library(project.folder / "node1/libshared.so")
    for number in range(2):
        write_files(
            project.folder / f"node{number}", {"pkg/__init__.py": "", "pkg/mod.py": f"A = 1\nNODE = {number}\n"}
        )
    path = patch(f"- loader_path: {{prepend: [{shared.parent}]}}", "path", "")
    project.spec(path, patch("- set_value: {name: A, to: 2}"))
    with tempfile.TemporaryDirectory() as home:  # Ray's sockets need a short path
        variables = {**os.environ, "HOME": home, "RAY_TMPDIR": home, "RAY_USAGE_STATS_ENABLED": "0"}
        script = [
            sys.executable,
            Path(__file__).with_name("two_ray_nodes.py"),
            project.spec_path,
            *(copy.parent for copy in copies),
        ]
        done = run(
            "ip",
            "netns",
            "exec",
            namespace(),
            "unshare",
            "--pid",
            "--fork",
            "--kill-child",
            "--mount-proc",
            *script,
            env=variables,
            timeout=300,
        )
    result = json.loads(done.stdout.splitlines()[-1])
    assert result["values"] == [[2, 0], [2, 1]]
    assert result["files"] == [[str(copy), str(shared)] for copy in copies]
    assert sorted(group["facts"]["libfabric.so.1"] for group in result["report"]["groups"]) == [*map(str, copies)]


def test_ucx_fails_on_docker0_and_connects_with_the_pack(tmp_path, namespace):
    need_programs("ucx_perftest")
    one, two = namespace(), namespace()
    run("ip", "-n", one, "link", "add", "eth0", "type", "veth", "peer", "eth0", "netns", two)
    for number, name in enumerate((one, two), 1):
        commands = f"""
            addr add 10.9.0.{number}/24 dev eth0
            link add docker0 type bridge
            link add port type veth peer peer0
            link set port master docker0
            addr add 172.17.0.1/16 dev docker0
        """
        run(
            "ip",
            "-n",
            name,
            "-batch",
            "-",
            input=commands + "".join(f"\nlink set {link} up" for link in ("eth0", "port", "peer0", "docker0")) + "\n",
        )
    assert imagepatch.apply(imagepatch.load("ucx-devices"), imagepatch.Target(root=tmp_path)).ok

    def transfer(port, *launcher):
        def on(name, script):
            # `ip netns exec` has made a mount namespace, so this /opt is private.
            command = ["ip", "netns", "exec", name, "sh", "-c", f"mount --bind {tmp_path}/opt /opt && {script}"]
            return subprocess.Popen(
                command,
                env={**os.environ, "UCX_TLS": "tcp"},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )

        test = f"timeout 15 {' '.join(launcher)} ucx_perftest -t tag_bw -n 100 -p {port}"
        with on(one, f"exec {test}") as server:
            wait = f"for i in $(seq 100); do ip netns exec {one} ss -ltn | grep -q :{port} && break; sleep 0.1; done"
            with on(two, f"{wait}; exec {test} 10.9.0.1") as client:
                output = client.communicate()[0]
            server.terminate()
            return client.returncode, output + server.communicate()[0]

    code, output = transfer(13337)
    assert code and "172.17.0.1" in output
    code, output = transfer(13338, "/opt/imagepatch/bin/imagepatch-node", "exec", "--")
    assert code == 0 and "UCX_NET_DEVICES=eth0, without docker0" in output, output
