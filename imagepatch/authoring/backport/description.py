"""What the repository says about a change: a patch's `why` and `upstream`, and the release that has it."""

import contextlib
import re

from imagepatch.authoring.backport.commits import Commits
from imagepatch.core.errors import UsageError
from imagepatch.targets.git import without_credentials

_MOST_SUBJECTS = 3
_LONGEST_SUBJECT = 200
_WEB_ADDRESS = re.compile(r"https?://.+")
_SSH_ADDRESS = re.compile(r"(?:(?:ssh|git)://([^/:]+)(?::\d+)?/|(?:[^/@]+@)?([^/:]+):(?!//)/?)(.+)")


def subjects_of(commits: Commits) -> list[str]:
    """Oldest first. Those of a merge are those of the commits that it brings."""
    options = ["--no-merges", "--reverse", "--no-show-signature", "--encoding=UTF-8", "--format=%s"]
    listed = commits.repository.run("log", *options, commits.head, f"^{commits.base}", "--")
    return [one_line(subject) for subject in listed.split("\n")]


def one_line(subject: str) -> str:
    printable = "".join(character if character.isprintable() else " " for character in subject)
    return " ".join(printable.split())[:_LONGEST_SUBJECT]


def why_of(commits: Commits, *, reverse: bool) -> str:
    subjects = list(filter(None, subjects_of(commits))) or [name_of(commits)]
    words = "; ".join(subjects[:_MOST_SUBJECTS])
    if rest := subjects[_MOST_SUBJECTS:]:
        words += f"; and {len(rest)} more"
    return f'Revert "{words}"' if reverse else words


def name_of(commits: Commits) -> str:
    """For the report."""
    span = f"{commits.base[:12]}..{commits.head[:12]}" if commits.is_range else commits.head[:12]
    return f"{one_line(commits.repository.name)}@{commits.pull_request or span}"


def upstream_of(commits: Commits) -> str:
    """A link in GitHub's form if the repository is on a server. It has no credentials, and no path of this machine."""
    span = f"{commits.base}..{commits.head}" if commits.is_range or commits.pull_request else commits.head
    site = _site(commits.repository.address or _origin(commits))
    if not site:
        pull_request = f" ({commits.pull_request})" if commits.pull_request else ""
        return f"{one_line(commits.repository.name)}@{span}{pull_request}"
    if commits.pull_request:
        return f"{site}/{commits.pull_request.replace('merge-requests', '-/merge_requests')}"
    return f"{site}/compare/{span.replace('..', '...')}" if commits.is_range else f"{site}/commit/{span}"


def release_with(commits: Commits, target: str) -> str:
    """The tag of a wheel's version, if the commits are in its history. `target` is as in `verl 0.6.0`."""
    version = target.rpartition(" ")[2]
    tags = commits.repository.run(
        "tag", "--list", "--no-column", "--contains", commits.head, "--", version, f"v{version}"
    )
    return tags.partition("\n")[0]


def _origin(commits: Commits) -> str:
    for remote in ("upstream", "origin"):
        with contextlib.suppress(UsageError):
            return commits.repository.run("config", "--get", f"remote.{remote}.url")
    return ""


def _site(address: str) -> str:
    address = one_line(without_credentials(address)).rstrip("/").removesuffix(".git")
    if _WEB_ADDRESS.fullmatch(address):
        return address
    ssh = _SSH_ADDRESS.fullmatch(address)
    return f"https://{ssh[1] or ssh[2]}/{ssh[3]}" if ssh else ""
