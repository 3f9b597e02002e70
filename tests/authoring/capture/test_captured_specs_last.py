"""A captured patch on a later version: it gives what a person would have, or drifts."""

import ast

import pytest
from support.project import block, cli, commit_all, git, states

OLD = block("""
    from lib import (
        Cache,
        Pool,
    )
    class Server:
        def start(self, port, log=None):
            config = Pool(
                port=port,
                log=log,
            )
            self.limit = config.limit
            self.open(config)
            self.warm(config)
            return config
        def stop(self):
            self.close()
""")
HELPER = {"def stop(self):\n": "def stop(self):\n        self.end()\n    def end(self):\n"}


def edited(text, edits):
    for old, new in edits.items():
        assert text.count(old) == 1
        text = text.replace(old, new)
    return text


def on_the_next_version(project, ours, theirs):
    project.source(OLD)
    commit_all(project.tree)
    project.source(edited(OLD, ours))
    cli("capture", project.tree, "--output", project.spec_path)
    git(project.tree, "checkout", ".")
    project.source(edited(OLD, theirs))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"    Pool,": "    Lock,\n    Pool,"}, {"    Cache,": "    Cache,\n    Clock,"}),
        ({"port=port,": "port=port,\n            retries=3,"}, {"log=log": "log=log or print"}),
        ({"):\n        config": ", tries=1):\n        config"}, {"log=None": "log=None, host=None"}),
        ({"        self.open": "        config.port = 0\n        self.open"}, {"open(config)": "open(config, 1)"}),
        (
            {"        self.open": "        self.size = 0\n        self.open"},
            {"self.open(config)": "n = 1\n        self.open(config)"},
        ),
        ({"self.close()": "self.close()\n    def kill(self): pass"}, {"def stop(self)": "def stop(self, now) -> None"}),
    ],
)
def test_it_survives_changes_beside_its_edit(project, ours, theirs):
    on_the_next_version(project, ours, theirs)
    result = project.settles()["pkg/mod.py"]
    assert ast.dump(ast.parse(result)) == ast.dump(ast.parse(edited(edited(OLD, ours), theirs)))


def test_a_wrapper_takes_in_what_upstream_adds(project):
    wrapped = "with Cache():\n            self.open(config)\n    "
    on_the_next_version(
        project, {"self.open(config)\n": wrapped}, {"open(config)": "open(config)\n        self.bind()"}
    )
    assert "            self.bind()\n            self.warm" in project.settles()["pkg/mod.py"].decode()


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (
            {"        self.open": "        self.size = 0\n        self.open"},
            {"g.limit": "g.limit\n        self.size = 9"},
        ),
        ({"log=None": "log=None, tries=1", "self.close()": "self.start(1, 2, 3)"}, {"log=None": "log=None, host=None"}),
        ({"port=port,": "port=port,\n            retries=3,"}, {"log=log,": "log=log,\n            retries=5,"}),
        (
            {"self.close()": "self.close()\n    def kill(self): pass"},
            {"Server:": "Server:\n    def kill(self): return 1"},
        ),
        ({"self.close()": "self.close(wait=False)"}, HELPER),
        ({"self.close()": "self.open(None)"}, {"self.close()": "self.shut()"}),
    ],
)
def test_it_drifts_where_upstream_could_undo_it_be_broken_by_it_or_has_moved_its_code(project, ours, theirs):
    on_the_next_version(project, ours, theirs)
    assert states(project.apply()) == ["drifted"]
