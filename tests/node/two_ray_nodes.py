"""Runs inside a network namespace that has only loopback. Prints what each node loaded, and doctor's report."""

import json
import os
import subprocess
import sys

import ray
from ray.cluster_utils import Cluster

import imagepatch

spec, *node_paths = sys.argv[1:]
cluster = Cluster()
try:
    for number, path in enumerate(node_paths):
        os.environ["LD_LIBRARY_PATH"] = os.environ["PYTHONPATH"] = path
        cluster.add_node(
            num_cpus=1, resources={f"node{number}": 1}, object_store_memory=80 << 20, include_dashboard=False
        )
    ray.init(address=cluster.address, runtime_env=imagepatch.ray_runtime_env(imagepatch.load(spec)))

    @ray.remote
    def loaded():
        import ctypes

        ctypes.CDLL("libfabric.so.1"), ctypes.CDLL("libshared.so")
        with open("/proc/self/maps") as maps:
            return sorted({line.split()[-1] for line in maps if "libfabric" in line or "libshared" in line})

    @ray.remote
    def values():
        from pkg import mod

        return mod.A, mod.NODE

    patched = ray.get([values.options(resources={f"node{n}": 1}).remote() for n in range(len(node_paths))], timeout=90)
    files = ray.get([loaded.options(resources={f"node{n}": 1}).remote() for n in range(len(node_paths))], timeout=90)
    command = [sys.executable, "-m", "imagepatch", "doctor", "--ray", cluster.address, "--format", "json"]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, timeout=150).stdout)
    print(json.dumps({"files": files, "values": patched, "report": report}))
finally:
    ray.shutdown()
    cluster.shutdown()
