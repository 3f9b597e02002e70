"""Which files an overlay leaves out."""

import pytest

from imagepatch.core.credentials import is_credential_file


@pytest.mark.parametrize(
    "path",
    ".env a/.env.local .netrc~ .netrc.bak .aws/config .docker/config.json wandb_key.txt secrets.sh id_rsa".split(),
)
def test_by_name(path):
    assert is_credential_file(path, b"")


@pytest.mark.parametrize(
    "path", ".env.example env.yaml .env/bin/activate .docker/entrypoint.sh tokenizer.json secrets.py etc/passwd".split()
)
def test_what_a_job_needs_stays(path):
    assert not is_credential_file(path, b"")
