"""The manual's commands are run, with their exit codes and their output checked."""

import os
import re
import secrets
import shutil
import tempfile

import pytest
from support.command_lines import calls_in
from support.manual import PAGES, code_blocks, json_matches, text_matches
from support.markers import need_programs
from support.project import REPOSITORY, run
from support.reader import LEFT_OUT, all_commands, follow, is_left_out, problems_of
from support.registries import skopeo
from support.workshop import DEMO, furnish

from imagepatch.cli.main import COMMANDS, main

TEXTS = {page.name: page.read_text() for page in PAGES}
FROM_A_CLONE = ["README.md", "tutorial.md"]
EVERY_COMMAND = all_commands("\n".join(TEXTS.values()))
REGISTRY = "registry.example.org"


def readings():
    """Each page that has commands to run. Each recipe stands by itself."""
    texts = {name: text for name, text in TEXTS.items() if name not in FROM_A_CLONE}
    for recipe in texts.pop("recipes.md").split("\n## ")[1:]:
        texts[f"recipes.md {recipe.split()[0]}"] = recipe
    found = []
    for name, text in texts.items():
        commands = [shown.command for shown in all_commands(text) if not is_left_out(shown)]
        if commands:
            found.append(pytest.param(text, id=name, marks=marks_for("\n".join(commands))))
    return found


def marks_for(commands):
    if "trainer.sif" in commands:  # the real Apptainer makes it
        return [pytest.mark.downloads, pytest.mark.root]
    return [pytest.mark.downloads] if "imagepatch bundle" in commands else []


@pytest.mark.parametrize("name", FROM_A_CLONE)
def test_a_newcomer_needs_only_the_examples_of_a_clone(tmp_path, name):
    shutil.copytree(REPOSITORY / "examples", tmp_path / "examples")
    assert follow(TEXTS[name], tmp_path) == []


def test_the_upgrades_work_after_the_readme(tmp_path):
    shutil.copytree(REPOSITORY / "examples", tmp_path / "examples")
    assert follow(TEXTS["README.md"] + TEXTS["upgrading.md"].partition("## Backport a fix")[0], tmp_path) == []


@pytest.mark.parametrize("text", readings())
def test_the_commands_of_a_page_go_as_shown(tmp_path, monkeypatch, request, text):
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path / "docker"))
    furnish(tmp_path, text)
    if any(REGISTRY in shown.command for shown in all_commands(text)):
        host = request.getfixturevalue("registry").host
        skopeo("copy", "--dest-tls-verify=false", "oci:images:v1", f"docker://{host}/trainer:1", cwd=tmp_path)
        text = text.replace(REGISTRY, host)
    assert follow(text, tmp_path) == []


ON_RAY = {shown.command.partition("#")[0].strip(): shown for shown in EVERY_COMMAND if "doctor --ray" in shown.command}


@pytest.mark.root
@pytest.mark.parametrize("command", ON_RAY)
def test_the_commands_for_a_ray_cluster(tmp_path, monkeypatch, command):
    need_programs("ip", "unshare")
    isolated = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
    head = "ray start --head --num-cpus=1 --object-store-memory=80000000 --include-dashboard=false"
    launcher = [*isolated, "sh", "-c", f'ip link set lo up && {head} >/dev/null && "$@"', "sh"]
    monkeypatch.setenv("RAY_AUTH_MODE", "token")
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
    with tempfile.TemporaryDirectory() as home:  # Ray's sockets need a short path
        for name, value in {"HOME": home, "RAY_TMPDIR": home, "RAY_USAGE_STATS_ENABLED": "0"}.items():
            monkeypatch.setenv(name, value)
        assert problems_of(ON_RAY[command], tmp_path, launcher) == []


def test_make_demo_needs_no_engine_and_no_download():
    need_programs("make")
    # The tool is installed already. Without the markers, a test can reach neither Docker nor an index.
    variables = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    output = run("make", "--assume-old=.venv/.has-tool", "demo", cwd=REPOSITORY, env=variables).stdout
    for words in ("built oci:images:v1-patched", "1 unchanged, 1 updated", "built oci:images:v2-patched"):
        assert words in output
    assert output.endswith("waited up to 600 s for port 8000\nbroadcast 3 tensors\n")


def test_the_tutorial_shows_the_spec_that_the_demo_has():
    (shown,) = [code for language, code in code_blocks(TEXTS["tutorial.md"]) if language == "yaml"]
    assert shown == "# imagepatch.yaml\n" + (DEMO / "imagepatch.yaml").read_text()


def commands_called(exchanges):
    return {call[1] for shown in exchanges for call in calls_in(shown.command)}


def test_every_command_is_run_somewhere():
    assert commands_called(shown for shown in EVERY_COMMAND if not is_left_out(shown)) >= set(COMMANDS)


@pytest.mark.parametrize("pattern", LEFT_OUT)
def test_each_excuse_is_still_needed(pattern):
    assert any(re.search(pattern, shown.command) for shown in EVERY_COMMAND)


def test_no_command_hides_in_a_block_that_is_not_run():
    languages = {language for text in TEXTS.values() for language, code in code_blocks(text) if calls_in(code)}
    assert languages <= {"sh", "console", "text"}  # a text block shows output, which may advise a command


def test_each_json_report_has_a_sample():
    with_json = set()
    for name in COMMANDS:
        for option in main.get_command(None, name).params:
            if "--format" in option.opts and "json" in option.type.choices:
                with_json.add(name)
    sampled = commands_called(shown for shown in all_commands(TEXTS["json.md"]) if shown.shows_json)
    assert with_json - sampled == {"verify", "revert"}  # they share the report of `check`


@pytest.mark.parametrize(
    ("shown", "real", "matches"),
    [
        ("a\n...\nz\n", "a\nb\nc\nz\n", True),
        ("a\n...\nz\n", "a\nz\n", True),
        ("a\n...\nz\n", "a\nz\nmore\n", False),
        ("sha:...)\n", "sha:12)\n", True),
        ("sha:...)\n", "sha:1\n2)\n", False),
        ("a.c\n", "abc\n", False),
    ],
)
def test_what_dots_stand_for_in_text(shown, real, matches):
    assert text_matches(shown, real) == matches


@pytest.mark.parametrize(
    ("shown", "real", "matches"),
    [
        ({"a": "x...", "b": [1, "..."]}, {"b": [1, 2], "a": "xy"}, True),
        ({"a": 1}, {"a": 1, "new": 2}, False),
        ({"a": 1, "gone": "..."}, {"a": 1}, False),
        ([1], [1, 2], False),
        ([1, "..."], [], False),
        (True, 1, False),
    ],
)
def test_a_json_sample_must_show_every_field(shown, real, matches):
    assert json_matches(shown, real) == matches


@pytest.mark.parametrize("command", ["imagepatch list missing", 'eval "$(imagepatch env missing)"', "false | cat"])
def test_a_failing_command_in_a_script_is_noticed(tmp_path, command):
    (problem,) = follow(f"```sh\ntrue\n{command}\n```", tmp_path)
    assert "not 0" in problem
