"""How an `apply` that fails inside a build tells `build` why.

A failed RUN leaves no file behind, and only its output gets out of the builder. So the report travels as one line of
packed JSON, which no text of a spec can break or imitate by chance.
"""

import base64
import dataclasses
import json
import re
import zlib
from typing import Any

from imagepatch.core.errors import ImagepatchError
from imagepatch.core.results import Conflict, GoalResult, Origin, PatchResult, Result

FLAG = "--report-to-build"
_MARK = "imagepatch-report:"
_LINE = re.compile(rf"{_MARK}([A-Za-z0-9+/=]+)")


def report_line(failure: Result | ImagepatchError) -> str:
    fields: dict[str, Any]
    if isinstance(failure, Result):
        fields = {"result": dataclasses.asdict(dataclasses.replace(failure, changes=()))}
    else:
        fields = {"message": failure.message, "hint": failure.hint}
    return _MARK + base64.b64encode(zlib.compress(json.dumps(fields).encode())).decode()


def read_report(line: str) -> Result | ImagepatchError | None:
    """None if this line of a builder's output holds no report. A builder may put its own words ahead of it."""
    packed = _LINE.search(line)
    if not packed:
        return None
    try:
        fields = json.loads(zlib.decompress(base64.b64decode(packed[1])))
    except (ValueError, zlib.error):  # the builder has cut the line short
        return None
    if "result" in fields:
        return _result(fields["result"])
    return ImagepatchError(fields["message"], fields["hint"])


def _result(fields: dict[str, Any]) -> Result:
    return Result(
        patches=tuple(PatchResult(**_arguments(patch)) for patch in fields["patches"]),
        goals=tuple(GoalResult(**_arguments(goal)) for goal in fields["goals"]),
        notes=tuple(fields["notes"]),
    )


def _arguments(fields: dict[str, Any]) -> dict[str, Any]:
    """JSON has turned each tuple into a list."""
    arguments = {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}
    if arguments["origin"]:
        arguments["origin"] = Origin(*arguments["origin"])
    if "other_conflicts" in arguments:
        arguments["other_conflicts"] = tuple(Conflict(*conflict) for conflict in arguments["other_conflicts"])
    return arguments
