import pytest

from imagepatch.code.syntax.edit_extent import swaps_a_literal
from imagepatch.code.syntax.source_cache import read_source

OLD = "import os\nLIMIT = 30  # seconds\nNAME: str = 'é'\nOTHER = os.sep\n"


@pytest.mark.parametrize(
    ("was", "now", "expected"),
    [
        ("30", "300", True),
        ("30", "3", True),
        ("30", "None", True),
        ("'é'", "'éé'", True),
        ("30", "thirty", False),
        ("30", "30 + extra", False),
        ("30", "30; del os", False),
        ("30", "30\nMORE = 30", False),
        ("LIMIT", "LIMITS", False),
        ("LIMIT = 30", "LIMIT = MORE = 30", False),
        ("str", "Unknown", False),
        ("os.sep", "'/'", False),
        ("30  # seconds\nNAME: str = 'é'", "31  # seconds\nNAME: str = xyz", False),
    ],
)
def test_only_an_edit_within_a_literal_skips_the_checks(was, now, expected):
    old, new = read_source(OLD.encode()), read_source(OLD.replace(was, now).encode())
    assert swaps_a_literal(old, new) is expected
