"""The packs on real wheels, and on small stand-ins for the projects that publish none."""

import base64
import csv
import hashlib
import sys
import zipfile

import pytest
from support.downloads import UV_PROBE, fetch, wheel
from support.project import block, cli_json, contents, run, states, write_files

import imagepatch

ENGINE = "verl/checkpoint_engine/mooncake_checkpoint_engine.py"
# Runs the real module with its heavy neighbours mocked, and with no mooncake.
CREATE_ENGINE = block("""
    import runpy, sys
    from unittest.mock import MagicMock
    for name in '''ray torch vllm vllm.distributed vllm.distributed.utils verl verl.checkpoint_engine
                   verl.checkpoint_engine.base verl.utils verl.utils.device verl.utils.net_utils'''.split():
        sys.modules[name] = MagicMock()
    base = sys.modules["verl.checkpoint_engine.base"]
    base.CheckpointEngine, base.CheckpointEngineRegistry.register = object, lambda name: lambda cls: cls
    sys.modules["verl.utils.device"].get_torch_device().device_count.return_value = 1
    engine = runpy.run_path(sys.argv[1])["MooncakeCheckpointEngine"]
    print("imported")
    engine(1)
""")


def make_venv(folder):
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    return next(folder.glob("lib/*/site-packages"))


def create_engine(path):
    return run(sys.executable, "-c", CREATE_ENGINE, path, code=1, env={"RANK": "0"})


def assert_patched(path):
    done = create_engine(path)
    assert done.stdout == "imported\n"
    assert "RuntimeError: The mooncake checkpoint engine needs mooncake" in done.stderr


def verl(verb, tmp_path, *flags, code=0):
    report = cli_json(verb, "verl", "--python", tmp_path / "venv", "--state", tmp_path / "state", *flags, code=code)
    return report["patches"][0]


@pytest.mark.downloads
@pytest.mark.parametrize("version", ["0.7.1", "0.9.1"])
def test_verl_installed_by_pip(tmp_path, version):
    site = make_venv(tmp_path / "venv")
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        tmp_path / "venv",
        "install",
        "--no-deps",
        "--no-compile",
        wheel(f"verl=={version}"),
    )
    before = contents(site)
    assert "No module named 'mooncake'" in create_engine(site / ENGINE).stderr
    assert verl("apply", tmp_path)["state"] == "applied"
    assert_patched(site / ENGINE)
    record = f"verl-{version}.dist-info/RECORD"
    assert sorted(name for name, data in contents(site).items() if data != before[name]) == [record, ENGINE]
    for name, digest, size in csv.reader((site / record).read_text().splitlines()):
        if digest:
            data = (site / name).read_bytes()
            assert digest == "sha256=" + base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
            assert int(size) == len(data)
    assert verl("verify", tmp_path)["state"] == "present"
    assert verl("test", tmp_path)["verdict"] == "proven"
    assert imagepatch.revert(target=imagepatch.Target(state=tmp_path / "state")).ok
    assert contents(site) == before


@pytest.mark.downloads
@pytest.mark.parametrize("link_mode", ["hardlink", "symlink"])
def test_verl_linked_from_the_cache_of_uv(tmp_path, link_mode):
    site, cache = make_venv(tmp_path / "venv"), tmp_path / "cache"
    options = ["--python", tmp_path / "venv", "--cache-dir", cache, "--link-mode", link_mode, "--no-deps", "--offline"]
    run("uv", "pip", "install", *options, wheel("verl==0.9.1"))
    assert (site / ENGINE).samefile(next(cache.rglob("mooncake_checkpoint_engine.py")))
    before = contents(cache)
    assert verl("apply", tmp_path)["state"] == "applied"
    assert_patched(site / ENGINE)
    assert contents(cache) == before


@pytest.mark.downloads
def test_verl_as_an_editable_checkout_that_is_overlaid(tmp_path):
    make_venv(tmp_path / "venv")
    checkout = tmp_path / "checkout"

    def copy_in(version):
        with zipfile.ZipFile(wheel(f"verl=={version}")) as archive:
            archive.extractall(checkout, [name for name in archive.namelist() if name.startswith("verl/")])

    copy_in("0.7.1")
    write_files(checkout, {"pyproject.toml": "[project]\nname = 'verl'\nversion = '0.7.1'\n"})
    fetch("uv", "pip", "install", "--python", tmp_path / "venv", "-e", checkout, probe=UV_PROBE)
    assert verl("apply", tmp_path)["files"] == [str(checkout / ENGINE)]
    copy_in("0.9.1")
    assert "lost to an overlay" in verl("verify", tmp_path, code=1)["message"]
    assert verl("apply", tmp_path, "--after-overlay")["state"] == "applied"
    assert_patched(checkout / ENGINE)


MILES = {
    "miles/__init__.py": "",
    "miles/any/name.py": "from mooncake.engine import TransferEngine\ndef create():\n    return TransferEngine()\n",
    "miles/ray/rollout.py": "def a():\n    wait_tcp_ready(1, timeout=30)\n    wait_tcp_ready(2, timeout=30)\n",
    "miles/utils/object_store.py": """
        try:
            from mooncake.store import Store
            _MOONCAKE_AVAILABLE = True
        except ImportError as problem:
            _MOONCAKE_AVAILABLE = False
        def connect():
            return _MOONCAKE_AVAILABLE and Store()
    """,
}


def verdicts(project):
    return [patch["verdict"] for patch in cli_json("test", project.spec_path, "--path", project.tree)["patches"]]


def test_miles(project):
    project.write(MILES)
    project.spec_path.write_text("version: 1\nuse: [miles: {router_timeout: 900}]")
    assert verdicts(project) == ["proven"] * 3
    assert project.settles()["miles/ray/rollout.py"].count(b"timeout=900") == 2
    code = """
        from miles.any.name import create
        from miles.utils.object_store import connect
        for use in create, connect:
            try: use()
            except RuntimeError as error: print(str(error).partition(" needs")[0])
    """
    assert project.python(code) == "P2P weight transfer\nThe mooncake object store"


def test_miles_with_a_third_import_misses_its_goal(project):
    project.write({**MILES, "miles/new.py": "import mooncake.new\n"})
    result = imagepatch.apply(imagepatch.load("miles"), project.target)
    assert (result.ok, set(states(result))) == (False, {"pending"})
    assert "miles.new -> mooncake.new" in result.goals[0].message


def test_nemo_rl(project):
    cluster = 'import ray\nclass RayVirtualCluster:\n    def shutdown(self):\n        """Doc."""\n        ray.crash()\n'
    project.write({"nemo_rl/distributed/virtual_cluster.py": cluster, "ray.py": "def is_initialized(): return False\n"})
    project.spec_path.write_text("version: 1\nuse: [nemo-rl]")
    assert verdicts(project) == ["proven"]
    project.settles()
    assert (
        project.python("from nemo_rl.distributed.virtual_cluster import *; print(RayVirtualCluster().shutdown())")
        == "True"
    )


def test_every_pack_loads_and_says_when_to_drop_it():
    for pack in cli_json("list")["packs"]:
        assert pack["description"]
        assert all("Drop this" in entry["why"] for entry in cli_json("list", pack["name"])["patches"])
