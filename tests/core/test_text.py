"""Every kind of input is read in the encodings that editors and shells write."""

import gzip

import pytest
from support.project import cli, cli_json, patch, states, write_files

from imagepatch.core.text import byte_order_mark, decode, decode_leniently, encode_like

ENCODINGS = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
marked_encodings = pytest.mark.parametrize("encoding", ENCODINGS)


def marked(text, encoding):
    return f"\ufeff{text}".encode(encoding)


@marked_encodings
def test_text_is_written_back_as_it_was_read(encoding):
    data = marked("é\r\n", encoding)
    assert (decode(data), byte_order_mark(data)) == ("é\r\n", marked("", encoding))
    assert encode_like(data, "ü") == marked("ü", encoding)


@pytest.mark.parametrize("data", [b"", b"a", b"log\0", b"caf\xe9"])
def test_without_a_mark_every_byte_is_kept(data):
    assert encode_like(data, decode_leniently(data)) == data
    assert len(decode_leniently(data)) == len(data)


@marked_encodings
def test_specs_diffs_and_patched_files(project, encoding):
    project.write({"pkg/a.txt": marked("é = 1\r\n", encoding), "pkg/b.txt": "é = 1\n"})
    diff = "--- a/pkg/b.txt\n+++ b/pkg/b.txt\n@@ -1 +1 @@\n-é = 1\n+é = 2\n"
    steps = "- text: {find: é = 1, with: é = 2}\n- diff: {path: fix.patch}"
    spec = "version: 1\npatches:\n" + patch(steps, target="file: pkg/a.txt")
    write_files(project.folder, {"fix.patch": marked(diff, encoding), "imagepatch.yaml": marked(spec, encoding)})
    after = project.settles()
    assert (after["pkg/a.txt"], after["pkg/b.txt"]) == (marked("é = 2\r\n", encoding), "é = 2\n".encode())


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"version: 1\n# caf\xe9\n", "the byte 0xe9 is not UTF-8"),
        (marked("version: 1\n", "utf-8") + b"\xe9\n", "the byte 0xe9 is not UTF-8"),
        (marked("version: 1\n", "utf-16-le") + b"\n", "the byte 0xa is not UTF-16-LE"),
    ],
)
def test_a_spec_that_cannot_be_decoded_is_told_where(tmp_path, data, words):
    write_files(tmp_path, {"s.yaml": data})
    assert f"s.yaml:2: {words}" in cli("list", "s.yaml", cwd=tmp_path, code=2).stderr


@pytest.mark.parametrize("data", [b"x\0 a", b"\0\0\0\0a"])
def test_a_binary_file_does_not_pass_for_utf_16(project, data):
    project.write({"pkg/a.bin": data})
    project.spec(patch("- text: {find: a, with: b}", target="file: pkg/a.bin"))
    assert project.settles()["pkg/a.bin"] == data.replace(b"a", b"b")


def test_a_file_in_an_unknown_encoding_keeps_its_bytes(project):
    project.write({"pkg/a.txt": b"caf\xe9 = 1 \xff\n"})
    project.spec(patch("- text: {find: café = 1, with: cafe = 2}", target="file: pkg/a.txt"))
    assert states(project.apply()) == ["applied"]
    assert (project.tree / "pkg/a.txt").read_bytes() == b"cafe = 2 \xff\n"


ERROR = "CUDA error 34\n"


@pytest.mark.parametrize(
    "log", [marked(ERROR, "utf-16-le"), gzip.compress(marked(ERROR, "utf-16-be")), b"\0" * 9 + ERROR.encode()]
)
def test_logs(tmp_path, log):
    write_files(tmp_path, {"log": log})
    assert cli_json("explain", tmp_path / "log", code=1)["findings"][0]["code"] == "stub-shadows-driver"


def test_a_dockerfile_keeps_its_mark(tmp_path):
    start = marked("FROM base\n# caf", "utf-8") + b"\xe9\n"
    write_files(tmp_path, {"Dockerfile": start})
    cli("dockerfile", "efa", "--entrypoint", "[]", "--cmd", "[]", "--update", tmp_path / "Dockerfile")
    assert (tmp_path / "Dockerfile").read_bytes().startswith(start + b"# imagepatch: begin")


@pytest.mark.parametrize("name", ["Dockerfile", ".dockerignore"])
def test_a_file_that_docker_cannot_read_is_refused(tmp_path, name):
    files = {"Dockerfile": "FROM base\n", ".dockerignore": "src/.env\n", "src/.env": "TOKEN=1\n"}
    write_files(tmp_path, {**files, name: files[name].encode("utf-16")})
    flags = ["--entrypoint", "[]", "--cmd", "[]", "--overlay", "src:/app", "--update", "Dockerfile"]
    assert f"{name} has zero bytes, as UTF-16 has" in cli("dockerfile", "efa", *flags, cwd=tmp_path, code=2).stderr
