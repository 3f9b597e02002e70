"""Git commits as targets."""

from support.project import cli, cli_json, commit_all, git, patch, stamps, write_files

TIMEOUT = "- set_argument: {call: wait, name: timeout, from: 30, to: 600}"


def test_git_commits_leave_the_checkout_alone(project):
    repository = project.folder / "upstream"
    write_files(repository, {"src/pkg/mod.py": "wait(timeout=30)\n"})
    first = commit_all(repository)
    write_files(repository, {"src/pkg/mod.py": "wait(timeout=600)\n"})
    commit_all(repository)
    git(repository, "tag", "v2")
    write_files(repository, {"src/pkg/mod.py": "dirty ("})
    project.spec(patch(TIMEOUT))
    before = stamps(repository)
    report = cli_json("check", project.spec_path, "--git", f"{repository}@{first}", "--git", f"file://{repository}@v2")
    assert [p["state"] for p in report["patches"]] == ["pending", "obsolete"]
    assert stamps(repository) == before
    for bad in (f"{repository}@nope", f"file://{repository}@nope", f"{repository}@--output=x"):
        cli("check", project.spec_path, "--git", bad, code=2)
