"""How a step says that the code is not what it expects."""

from imagepatch.core.codes import MEANINGS


class Drift(Exception):
    """Carries what a report needs: what was expected, what is there, and what to do.

    `code` is its kind, from `codes`. `key` is the step's field to look at.
    `sites` is set when only the number of sites is wrong.
    `guess` is a value for `key` that might mend it, and `renamed` a name of the pattern with its likely new spelling.
    `content` is the file as the step saw it, if a mend needs that.
    `others` are further conflicts of the same step, so that one run names them all.
    """

    default_code = "mismatch"

    def __init__(
        self,
        expected: str,
        found: str,
        *,
        code: str = "",
        path: str | None = None,
        line: int | None = None,
        fix: str = "",
        key: str = "",
        sites: int = 0,
        guess: str = "",
    ) -> None:
        super().__init__(f"expected {expected}; found {found}")
        self.code = code or self.default_code
        assert self.code in MEANINGS, self.code
        self.expected = expected
        self.found = found
        self.line = line
        self.fix = fix
        self.key = key
        self.sites = sites
        self.guess = guess
        self.renamed: tuple[str, str] | None = None
        self.content: bytes | None = None
        self.path = path
        self.others: list[Drift] = []


class Absent(Drift):
    """The code is not in this file at all, so another of the patch's modules may hold it."""

    default_code = "not-found"
