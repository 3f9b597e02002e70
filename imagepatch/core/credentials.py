"""Tells a file that may hold credentials, by its name or by what it says."""

import re

# A name counts by its words, so that `hf_token.txt` does and `tokenizer.json` doesn't.
_WORDS = frozenset(
    "apikey boto credential credentials env envrc key keytab kubeconfig netrc npmrc p12 passwd password pfx pgpass "
    "pypirc s3cfg secret secrets tfstate tfvars token".split()
)
_NAMES = re.compile(r"id_(rsa|dsa|ecdsa|ed25519)|service[-_]account.*\.json")
_CODE = (".py", ".pyi", ".c", ".cc", ".cpp", ".cu", ".cuh", ".h", ".hpp", ".example", ".sample", ".template")
_FOLDERS = frozenset({".aws", ".azure", ".docker", ".gnupg", ".kube", ".ssh", "gcloud"})
# A private key, and the tokens of AWS, Hugging Face, GitHub and PyPI.
_KNOWN_SECRET = re.compile(
    rb"-----BEGIN [A-Z ]*PRIVATE KEY"
    rb"|\b(?:AKIA[A-Z0-9]{16}\b|hf_[A-Za-z0-9]{30}|gh[opsu]_[A-Za-z0-9]{30}|github_pat_\w{30}|pypi-AgE)"
)
_SETTING = re.compile(
    rb"""(?i)(?:secret|token|password|(?:api|access|private|secret)_?key)["']? *[=:] *["']?[\w/+-]{12}"""
)


def holds_credentials(path: str, data: bytes) -> bool:
    *folders, name = path.lower().split("/")
    if not _FOLDERS.isdisjoint(folders) or _KNOWN_SECRET.search(data):
        return True
    if name.endswith(_CODE):
        return False
    return not _WORDS.isdisjoint(re.split(r"[._-]", name)) or bool(_NAMES.fullmatch(name) or _SETTING.search(data))
