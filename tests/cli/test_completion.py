"""Completion in the shell."""

import os

from support.project import cli


def test_the_shell_completes_commands_and_packs():
    for words, wanted in (("imagepatch ver", "plain,verify\n"), ("imagepatch apply mil", "plain,miles\n")):
        variables = {"_IMAGEPATCH_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
        assert cli(env={**os.environ, **variables}).stdout == wanted
