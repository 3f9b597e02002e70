"""Tells a file that holds credentials, by its name or by what it says."""

import re

FOLDERS = frozenset({".aws", ".azure", ".gnupg", ".kube", ".ngc", ".secrets", ".ssh", "gcloud"})
_PATHS = (".docker/config.json", "containers/auth.json")
_NAMES = re.compile(
    r"""
    .*\.env | \.env[._-].* | \.envrc | [._]netrc | kubeconfig | kaggle\.json | rclone\.conf | \.modal\.toml
    | \.(pypirc|npmrc|pgpass|git-credentials|s3cfg|boto|vault-token|dockercfg)
    | id_(rsa|dsa|ecdsa|ed25519) | service[-_]account.*\.json | .*\.(keytab|p12|pfx|tfstate|tfvars)
    | (.*[._-])?(credentials?|secrets?|token|stored_tokens|password|(api|access|private|secret|wandb|hf)[_-]?key)
      (\.(txt|json|ya?ml|toml|ini|cfg|conf|sh))?
    """,
    re.VERBOSE,
)
_BACKUP = re.compile(r"(~|\.(bak|old|orig|save))$")
_CODE = (".py", ".pyi", ".pyc", ".c", ".cc", ".cpp", ".cu", ".cuh", ".h", ".hpp", ".example", ".sample", ".template")
# A private key, and the tokens of AWS, Hugging Face, GitHub and PyPI.
_KNOWN_SECRET = re.compile(
    rb"-----BEGIN [A-Z ]*PRIVATE KEY-----(?:\s|\\n)+[\w/+:-]{8}"
    rb"|\b(?:AKIA[A-Z0-9]{16}\b|hf_[A-Za-z0-9]{30}|gh[opsu]_[A-Za-z0-9]{30}|github_pat_\w{30}|pypi-AgE)"
)
_GIT_LOGIN = re.compile(rb"(?i)authorization:|://[^/\s:@]+:[^/\s@]+@")

# A name counts by its words, so that `wandb_key.txt` does and `tokenizer.json` doesn't.
_DOUBTFUL_WORDS = frozenset(
    "apikey credential credentials env key kubeconfig passwd password secret secrets token".split()
)
_SETTING = re.compile(
    rb"""(?i)-----BEGIN [A-Z ]*PRIVATE KEY"""
    rb"""|(?:secret|token|password|(?:api|access|private|secret)_?key)["']? *[=:] *["']?[\w/+-]{12}"""
)


def is_credential_file(path: str, data: bytes) -> bool:
    """Sure enough to leave the file out of an image, which may need every other file to work."""
    path = _BACKUP.sub("", path.lower())
    *folders, name = path.split("/")
    if path.endswith(_PATHS):
        return True
    if not FOLDERS.isdisjoint(folders) and not name.endswith(_CODE):
        return True
    if ".git" in folders:
        return name == "config" and bool(_GIT_LOGIN.search(data))
    return not name.endswith(_CODE) and bool(_NAMES.fullmatch(name) or _KNOWN_SECRET.search(data))


def may_hold_credentials(path: str, data: bytes) -> bool:
    """Doubtful enough to keep the file out of a spec, which will be shared."""
    name = path.lower().rpartition("/")[2]
    if is_credential_file(path, data) or _KNOWN_SECRET.search(data):
        return True
    if name.endswith(_CODE):
        return False
    return not _DOUBTFUL_WORDS.isdisjoint(re.split(r"[._-]", name)) or bool(_SETTING.search(data))
