"""What the steps that look for a pattern say when it isn't there."""

import re
from collections.abc import Sequence

from imagepatch.core.drift import Absent
from imagepatch.core.errors import nearest
from imagepatch.source.pattern import Pattern
from imagepatch.source.text import Source, brief
from imagepatch.source.walk import regions

ABSENCE_WARNING = (
    "`{}` is not there, but what the step leaves doesn't prove that it was this patch that removed it; "
    "to be sure, put the code on both sides of it into `find` and `with`"
)


def no_match(source: Source, pattern: Pattern, in_: Sequence[str], expected: str, key: str) -> Absent:
    from imagepatch.source.nearest import nearest_code

    nodes = nearest_code(source, pattern, regions(source, in_), statements=False)
    if not nodes:
        return Absent(expected, "none", fix=f"see what the code is now, and update `{key}`", key=key)
    text = brief(source.text[source.start(nodes[0]) : source.end(nodes[-1])])
    fix = f"if that is the same code, update `{key}`"
    miss = Absent(expected, f"none; the nearest is {text}", line=nodes[0].lineno, fix=fix, key=key)
    theirs = set(re.findall(r"\w+", "\n".join(map(source.segment, nodes))))
    gone = set(pattern.words) - theirs
    if len(gone) == 1 and (new := nearest(old := gone.pop(), sorted(theirs - set(pattern.words)), 0.4)):
        miss.renamed = old, new
    return miss
