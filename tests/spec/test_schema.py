"""The JSON Schema, and the spec that `init` writes."""

import json

import jsonschema
import pytest
import yaml
from support.project import REPOSITORY, cli, patch

import imagepatch


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(cli("schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


def test_the_packs_are_valid(validator):
    for path in (REPOSITORY / "patches").glob("*.yaml"):
        assert not list(validator.iter_errors(yaml.safe_load(path.read_text()))), path


@pytest.mark.parametrize(
    "step",
    [
        "set_argumnet: {}",
        "set_value: {name: A}",
        "set_value: {name: A, to: 1, at_least: 1}",
        "delete: {find: a, count: 0}",
        "insert: {code: a, at: middle}",
        "diff: {path: a, module: b}",
        "text: {find: a, with: b, colour: c}",
    ],
)
def test_the_schema_and_the_loader_refuse_alike(project, validator, step):
    project.spec(patch(f"- {step}"))
    assert not validator.is_valid(yaml.safe_load(project.spec_path.read_text()))
    with pytest.raises(imagepatch.UsageError):
        project.load()


def test_init_writes_a_spec_that_works_and_never_over_another(project, validator):
    project.write({"trainer/net/server.py": "wait_ready(timeout=30)\n"})
    cli("init", cwd=project.folder)
    assert validator.is_valid(yaml.safe_load(project.spec_path.read_text()))
    assert project.apply().patches[0].state == "applied"
    assert "exists" in cli("init", cwd=project.folder, code=2).stderr
