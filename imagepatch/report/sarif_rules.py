"""The rules of a SARIF report (section 3.49): one for each code, and for each state that may have no code."""

from typing import Any

from imagepatch.core.codes import ACCEPTABLE, FIRM

_MEND = "Change the spec as the message says. `imagepatch update` can carry it to a new version of the code."
_READ_WARNING = "The message gives the warning. It fails a run only with --strict."
_WITHOUT_CODE = {
    "obsolete": ("Upstream has the change, so the patch can go.", "Remove it once no version that you use needs it."),
    "pending": ("The patch is not in place.", "`imagepatch apply` puts it in place."),
    "present": ("The patch is in place, with a warning.", _READ_WARNING),
    "skipped": ("The patch is ruled out, with a warning.", _READ_WARNING),
    "applied": ("The patch has been put in place, with a warning.", _READ_WARNING),
    "reverted": ("The patch has been taken out, with a warning.", _READ_WARNING),
    "drifted": ("The code is not what the patch expects.", _MEND),
    "unmet": ("A goal is not met.", _MEND),
}


def rules() -> list[dict[str, Any]]:
    listed = [_rule(code, meaning, _MEND) for code, meaning in FIRM.items()]
    for code, meaning in ACCEPTABLE.items():
        listed.append(_rule(code, meaning, f"{_MEND} If you have looked, and it is right, list {code} under `accept`."))
    listed += [_rule(state, meaning, advice) for state, (meaning, advice) in _WITHOUT_CODE.items()]
    return listed


def _rule(name: str, meaning: str, advice: str) -> dict[str, Any]:
    return {
        "id": name,
        "shortDescription": {"text": meaning},
        "fullDescription": {"text": meaning},
        "help": {"text": advice},
    }
