from pathlib import Path

import pytest
from fuzz.targets import TARGETS

FOUND = sorted(Path(__file__).with_name("found").iterdir())


@pytest.mark.parametrize("path", FOUND, ids=[path.name[:24] for path in FOUND])
def test_what_once_crashed_a_parser_now_gets_an_answer(path):
    assert TARGETS[path.name.partition("-")[0]](path.read_bytes()) is None
