"""A build in a registry gives what a build in an engine gives."""

import shutil
import zipfile

import pytest
from support.containers import DEMO, SITE, WORKS, config_of, output_of
from support.downloads import wheel
from support.oci import Layout, described
from support.project import cli, cli_json, patch, run, write_files
from support.registries import skopeo

# ldconfig's own notes on inodes, and mount points that an engine leaves behind.
ENGINES_OWN = ("/var/cache/ldconfig/aux-cache", "/etc/hosts", "/etc/hostname", "/etc/resolv.conf", "/.dockerenv")


def saved(image, tmp_path):
    run("docker", "save", "--output", tmp_path / "saved.tar", image)
    return f"docker-archive:{tmp_path}/saved.tar"


def pulled(images, name):
    plain, tag = name.removeprefix("docker://"), images.tag()
    run("docker", "pull", plain)
    run("docker", "tag", plain, tag)
    run("docker", "rmi", plain)
    return tag


@pytest.mark.root
def test_packs_an_overlay_and_the_loaders_cache(base, images, buildkit, registry, tmp_path):
    zipfile.ZipFile(wheel("verl==0.9.1")).extractall(tmp_path / "context/site")
    shutil.copytree(DEMO / "checkout", tmp_path / "context/app")
    dockerfile = f"""
        FROM {base}
        COPY site {SITE}
        COPY app /app
        RUN python3 -m compileall -q --invalidation-mode unchecked-hash {SITE}/verl/checkpoint_engine \\
            && useradd -u 1000 -g 100 ray && mkdir -p /opt/site/lib && cp /lib/*/libz.so.1.* /opt/site/lib
        ENV PYTHONPATH=/app LD_LIBRARY_PATH=/b:/a
        USER ray
        ENTRYPOINT ["env", "GREETING=hello"]
        CMD ["python3", "-m", "trainer"]
    """
    image = images.build(dockerfile, tmp_path / "context")
    conf = "- ldconfig: {add: [/opt/site/lib]}"
    write_files(tmp_path, {"spec/conf.yaml": "version: 1\npatches:\n" + patch(conf, "conf", "")})
    shutil.copy(DEMO / "imagepatch.yaml", tmp_path / "spec")
    write_files(tmp_path / "context/app", {"new/folder/file": "1"})
    (tmp_path / "context/app/link").symlink_to("new")
    arguments = [
        "build",
        "verl",
        "efa",
        "verbs",
        "cuda-compat",
        *sorted((tmp_path / "spec").iterdir()),
        "--overlay",
        f"{tmp_path}/context/app:/app",
    ]

    by_engine, name = images.tag(), registry.new_name()
    cli(*arguments, "--from", image, "--tag", by_engine, env=buildkit)
    cli(*arguments, "--from", registry.push(saved(image, tmp_path)), "--tag", name)

    in_registry = pulled(images, name)
    assert output_of(in_registry)[0] == WORKS
    ours, theirs = config_of(in_registry)["Config"], config_of(by_engine)["Config"]
    assert ours["Labels"].pop("org.opencontainers.image.base.digest")
    for key in ("Env", "Entrypoint", "Cmd", "User", "WorkingDir", "Labels"):
        assert ours[key] == theirs[key]

    layout = Layout(tmp_path / "layout")
    registry.pull(name, layout, "ours")
    skopeo("copy", saved(by_engine, tmp_path), layout.address("theirs"))
    ours, theirs = (described(layout.unpacked(tag)) for tag in ("ours", "theirs"))
    different = {path for path, _ in ours.items() ^ theirs.items()} - set(ENGINES_OWN)
    assert {path: (ours.get(path), theirs.get(path)) for path in different} == {}
    assert "/opt/site/lib/libz.so.1" in ours


def test_from_an_engine_to_a_registry_and_back(base, images, registry):
    image = images.build(f"FROM {base}\nCOPY checkout {SITE}", DEMO)
    name, tag = registry.new_name(), images.tag()
    cli("build", DEMO / "imagepatch.yaml", "--from", image, "--tag", name)
    cli("build", "verbs", "--from", name, "--tag", tag)
    assert output_of(tag, "python3", "-m", "trainer")[0] == WORKS


def test_a_call_that_does_not_fit_is_refused_everywhere(base, images, tmp_path):
    files = {
        "site/lib/__init__.py": "def connect(host): pass\n",
        "site/pkg/__init__.py": "",
        "site/pkg/mod.py": "import lib\ndef start(): lib.connect('h')\n",
    }
    write_files(tmp_path / "context", files)
    image = images.build(f"FROM {base}\nCOPY site {SITE}", tmp_path / "context")
    step = "- add_item: {to: lib.connect($$$_), code: timeout=5}"
    write_files(tmp_path, {"spec/imagepatch.yaml": "version: 1\npatches:\n" + patch(step)})
    ways = [
        ["check", "--path", tmp_path / "context/site"],
        ["build", "--from", saved(image, tmp_path), "--tag", f"oci:{tmp_path}/layout:new"],
        ["build", "--from", image, "--tag", images.tag()],
    ]
    for arguments in ways:
        report = cli_json(*arguments, tmp_path / "spec", code=1)
        assert [each["code"] for each in report["patches"]] == ["bad-call"], arguments
