"""The same tests for each way to build: in a layer, in an engine, by Dockerfile lines and on Modal."""

import shutil
import warnings

import pytest
from support.containers import SITE, config_of, output_of
from support.modal_in_docker import Recorder, dockerfile_for
from support.project import cli, patch, run, write_files
from support.wheels import make_wheel

import imagepatch

pytestmark = [pytest.mark.docker, pytest.mark.downloads]
TEST = "test: {python: 'from pkg import mod; assert mod.A == 2'}"
SPEC = "version: 1\npatches:\n" + patch("- set_value: {name: A, to: 2}\n- env: {set: {MODE: fast}}", extra=TEST)


@pytest.fixture(scope="module")
def trainer(base, images, tmp_path_factory):
    context = tmp_path_factory.mktemp("context")
    write_files(context, {"pkg/__init__.py": "", "pkg/mod.py": "A = 1\n", "pkg/other.py": "B = 'old'\n"})
    compile_all = f"python3 -m compileall -q --invalidation-mode unchecked-hash {SITE}/pkg"
    return images.build(f'FROM {base}\nCOPY pkg {SITE}/pkg\nRUN {compile_all}\nENTRYPOINT ["env", "OWN=1"]', context)


@pytest.fixture(scope="module")
def saved(trainer, tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "trainer.tar"
    run("docker", "save", "--output", path, trainer)
    return f"docker-archive:{path}"


class Builders:
    """Each builds the folder's spec with these overlays, and gives the image and all that was said."""

    def __init__(self, folder, request):
        self._folder, self._fixture = folder, request.getfixturevalue
        self._images, self._base = self._fixture("images"), self._fixture("trainer")

    def layer(self, overlays):
        return self._build(self._fixture("saved"), overlays)

    def engine(self, overlays):
        return self._build(self._base, overlays)

    def _build(self, base, overlays):
        tag = self._images.tag()
        flags = ["--from", base, "--tag", tag, *self._flags(overlays)]
        return tag, cli("build", *flags, cwd=self._folder, env=self._fixture("buildkit")).stdout

    def dockerfile(self, overlays):
        cli("bundle", "--python-version", "3.11", "--arch", "x86_64", cwd=self._folder)
        write_files(self._folder, {"Dockerfile": f"FROM {self._base}\n"})
        flags = ["--update", "Dockerfile", "--from", self._base, *self._flags(overlays)]
        said = cli("dockerfile", *flags, cwd=self._folder).stdout
        return self._docker_build(self._folder, said)

    def modal(self, overlays):
        import modal

        with warnings.catch_warnings(record=True) as said:
            warnings.simplefilter("always")
            image = imagepatch.modal_image(
                Recorder(modal.Image.from_registry("base")),
                imagepatch.load(self._folder / "imagepatch.yaml"),
                overlays={str(self._folder / source): destination for source, destination in overlays.items()},
                python_versions=["3.11"],
                arch=["x86_64"],
            )
        context = self._folder / "modal"
        write_files(context, {"Dockerfile": ""})
        write_files(context, {"Dockerfile": dockerfile_for(image, self._base, context)})
        return self._docker_build(context, "\n".join(str(each.message) for each in said))

    def _docker_build(self, context, said):
        tag = self._images.tag()
        flags = ["--network=none", "--progress=plain", "--tag", tag]
        return tag, said + run("docker", "build", *flags, context, env=self._fixture("buildkit")).stderr

    def _flags(self, overlays):
        return [f"--overlay={source}:{destination}" for source, destination in overlays.items()]


@pytest.mark.parametrize("builder", ["layer", "engine", "dockerfile", "modal"])
def test_overlays(builder, request, tmp_path):
    checkout = {"mod.py": "A = 1\n", "other.py": "B = 'new'\n", "real/file": "x", "tracked.env": "MODE=1"}
    secrets = {".env": "TOKEN=1", ".aws/credentials": "1", "run.cfg": f"hf_{'a' * 34}"}
    write_files(tmp_path / "checkout", {**checkout, **secrets})
    write_files(tmp_path, {"imagepatch.yaml": SPEC, "copy/pkg/__init__.py": "", "copy/pkg/mod.py": "A = 1\n"})
    (tmp_path / "checkout/linked").symlink_to("real")
    (tmp_path / "checkout/alias").symlink_to(".env")
    (tmp_path / "checkout/empty").mkdir()
    run("git", "init", "-q", tmp_path / "checkout")
    run("git", "add", "tracked.env", cwd=tmp_path / "checkout")
    shutil.copy(tmp_path / "checkout/.env", tmp_path / ".netrc")
    write_files(tmp_path, {".dockerignore": "**/.git"})

    overlays = {"checkout": f"{SITE}/pkg", "copy": "/elsewhere", ".netrc": "/root/.netrc"}
    image, said = getattr(Builders(tmp_path, request), builder)(overlays)

    script = f"""
        python3 -B -c 'from pkg import mod, other; print(mod.A, other.B)'
        echo $MODE $OWN $(cat /root/.netrc)
        cd {SITE}/pkg && echo $(readlink linked alias) $(ls __pycache__) && echo $(LC_ALL=C ls -A | grep -v py)
    """
    assert output_of(image, "sh", "-ec", script)[0].replace(".aws ", "").splitlines() == [
        "2 new",
        "fast 1 TOKEN=1",
        "real .env __init__.cpython-311.pyc",
        "alias empty linked real tracked.env",
    ]
    assert output_of(image, "find", f"{SITE}/pkg", "-name", "credentials")[0] == ""
    assert "proven   case" in said
    assert all(name in said for name in secrets)
    assert "the overlay's /elsewhere/pkg/mod.py is not patched" in said


@pytest.mark.parametrize("builder", ["layer", "engine"])
def test_a_folder_follows_the_bases_link(builder, request, tmp_path):
    write_files(tmp_path, {"imagepatch.yaml": SPEC, "extra/lib/mine/file": "1", "extra/top": "2"})
    image, _ = getattr(Builders(tmp_path, request), builder)({"extra": "/"})
    assert output_of(image, "sh", "-c", "readlink /lib; cat /usr/lib/mine/file /top")[0] == "usr/lib\n12"


def test_dockerfile_lines_that_would_hide_a_link_are_refused(trainer, tmp_path):
    write_files(tmp_path, {"imagepatch.yaml": SPEC, "extra/lib/file": "1"})
    done = cli("dockerfile", "--from", trainer, "--overlay", "extra:/", cwd=tmp_path, code=2)
    assert "--overlay extra/lib:/usr/lib" in done.stderr


def test_an_engine_only_tags_an_image_that_has_it_all(trainer, images, buildkit, tmp_path):
    write_files(tmp_path, {"imagepatch.yaml": SPEC})
    first, second = images.tag(), images.tag()
    cli("build", "--from", trainer, "--tag", first, cwd=tmp_path, env=buildkit)
    cli("build", "--from", first, "--tag", second, cwd=tmp_path, env=buildkit)
    assert config_of(second)["Id"] == config_of(first)["Id"] != config_of(trainer)["Id"]
    assert set(config_of(first)["RepoTags"]) == {first, second}


def test_onbuild_triggers_are_kept_and_not_run(trainer, images, tmp_path):
    write_files(tmp_path, {"imagepatch.yaml": SPEC})
    base, tag = images.build(f"FROM {trainer}\nONBUILD RUN false", tmp_path), images.tag()
    assert "ONBUILD triggers were not run" in cli("build", "--from", base, "--tag", tag, cwd=tmp_path).stdout
    assert config_of(tag)["Config"]["OnBuild"] == ["RUN false"]


@pytest.mark.parametrize("builder", ["engine", "modal"])
def test_a_wheel_from_the_index_travels_with_the_build(tmp_path, request, monkeypatch, images, buildkit, builder):
    make_wheel(tmp_path / "index", "travelling", "1.0", {"travelling.py": "A = 1\n"})
    for name, value in {"PIP_FIND_LINKS": str(tmp_path / "index"), "PIP_NO_INDEX": "1"}.items():
        monkeypatch.setenv(name, value)
        monkeypatch.setitem(buildkit, name, value)
    steps = "- install: {package: travelling==1.0}\n- set_value: {name: A, to: 2}"
    write_files(tmp_path, {"imagepatch.yaml": "version: 1\npatches:\n" + patch(steps, target="module: travelling")})
    image, _ = getattr(Builders(tmp_path, request), builder)({})
    assert output_of(image, "python3", "-c", "import travelling; print(travelling.A)")[0] == "2\n"
