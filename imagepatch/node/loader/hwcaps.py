"""The processor levels for which a library may have a build of its own, in a `glibc-hwcaps` folder."""

from functools import cache

# What each level needs beyond the one before it, as /proc/cpuinfo names it.
_FLAGS_OF_LEVEL = {
    "x86-64-v2": "cx16 lahf_lm popcnt pni sse4_1 sse4_2 ssse3",
    "x86-64-v3": "avx avx2 bmi1 bmi2 f16c fma abm movbe xsave",
    "x86-64-v4": "avx512f avx512bw avx512cd avx512dq avx512vl",
}


@cache
def usable_levels() -> tuple[str, ...]:
    """Those that this machine's processor allows, best first."""
    flags = _processor_flags()
    levels = []
    for level, needed in _FLAGS_OF_LEVEL.items():
        if not flags.issuperset(needed.split()):
            break
        levels.append(level)
    return tuple(reversed(levels))


def _processor_flags() -> set[str]:
    try:
        with open("/proc/cpuinfo") as info:
            for line in info:
                if line.startswith("flags"):
                    return set(line.split())
    except OSError:
        pass
    return set()
