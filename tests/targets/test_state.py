"""--state names the record of every target that can have one."""

import zipfile

from support.containers import SITE
from support.project import cli_json, patch, write_files

import imagepatch

STEP = "- set_value: {name: A, to: 2}"


def test_in_an_image_it_is_a_folder_of_the_image(project, base, images):
    root = project.folder / "root"
    write_files(root, {f"{SITE[1:]}/pkg/mod.py": "A = 1\n"})
    project.spec(patch(STEP))
    assert imagepatch.apply(project.load(), imagepatch.Target(root=root, paths=[SITE], state=root / "state")).ok
    write_files(root, {f"{SITE[1:]}/pkg/mod.py": "A = 1  # an overlay\n"})
    image = images.build(f"FROM {base}\nCOPY root /", project.folder)
    with_variable = images.build(f"FROM {image}\nENV IMAGEPATCH_STATE=/state", project.folder)

    def verified(name, *flags):
        report = cli_json("verify", project.spec_path, "--image", name, *flags, code=1)
        return " ".join([report["patches"][0]["message"], *report["notes"]])

    assert verified(image) == "not applied yet"
    assert "lost to an overlay" in verified(image, "--state", "/state")
    assert "lost to an overlay" in verified(with_variable)
    assert "has no record in /elsewhere" in verified(image, "--state", "/elsewhere")


def test_for_upstreams_code_it_gets_a_note(project):
    wheel = project.folder / "pkg-1-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("pkg/mod.py", "A = 1\n")
    project.spec(patch(STEP))
    report = cli_json("check", project.spec_path, "--wheel", wheel, "--state", project.state)
    assert report["notes"] == ["--state means nothing for --wheel: upstream's own code has no record"]
