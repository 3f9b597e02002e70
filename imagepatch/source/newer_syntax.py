"""Tells a broken file from one that is written for a newer Python than the one running."""

import re
import sys

from imagepatch.core.drift import Drift
from imagepatch.source.text import NEWLINE, brief

_FEATURES = (
    ((3, 15), "a lazy import", r"^\s*lazy\s+(import|from)\s"),
    ((3, 14), "a template string", r"""(?<![\w"'])(?i:t|rt|tr)["']"""),
    ((3, 14), "`except` without parentheses", r"^\s*except\*?\s+[\w.]+\s*(,\s*[\w.]+\s*)+:"),
    ((3, 13), "a type parameter's default", r"^\s*(async\s+def|def|class|type)\s+\w+\s*\[[^\]]*="),
    ((3, 12), "a type parameter", r"^\s*(async\s+def|def|class)\s+\w+\s*\["),
    ((3, 12), "a `type` statement", r"^\s*type\s+\w+\s*[=\[]"),
    ((3, 12), "quotes, a backslash or a line break inside an f-string", r"""\b(?i:f|rf|fr)(["']).*\{[^}]*(\1|\\|$)"""),
    ((3, 11), "`except*`", r"^\s*except\s*\*"),
    ((3, 11), "a star in a subscript or an annotation", r"\w\[[^\]]*(?<![\w)\]]) ?\*\w|\*\w+\s*:\s*\*\w"),
)


def explain_syntax_error(text: str, error: SyntaxError) -> Drift:
    lines = NEWLINE.split(text)
    line = lines[error.lineno - 1][:500] if error.lineno and error.lineno <= len(lines) else ""
    running = f"{sys.version_info.major}.{sys.version_info.minor}"
    for version, feature, pattern in _FEATURES:
        if version > sys.version_info[:2] and re.search(pattern, line):
            needed = f"Python {version[0]}.{version[1]}"
            return Drift(
                f"code that Python {running}, which runs imagepatch, can parse",
                f"{feature}, which needs {needed}: {brief(line)}",
                line=error.lineno,
                fix=f"run imagepatch on {needed} or newer",
            )
    return Drift(
        f"code that Python {running} can parse",
        f"{error.msg}: {brief(line)}" if line.strip() else error.msg,
        line=error.lineno,
        fix="mend the file; if it is written for a newer Python, run imagepatch on that",
    )
