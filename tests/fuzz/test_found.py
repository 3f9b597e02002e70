"""The fuzzer's seeds, and whatever once crashed a parser, get a result or the parser's own error."""

from pathlib import Path

import pytest
from fuzz.targets import TARGETS, seeds


@pytest.mark.parametrize("name", TARGETS)
def test_no_input_escapes_as_another_exception(name):
    inputs = [*seeds(name), *(path.read_bytes() for path in Path(__file__).parent.glob(f"found/{name}-*"))]
    assert inputs
    for data in inputs:
        TARGETS[name](data)
