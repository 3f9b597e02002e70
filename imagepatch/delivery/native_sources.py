"""The endings of files that a JIT cache compiles, and compares by their dates."""

NATIVE_SOURCES = (
    ".c",
    ".cc",
    ".cpp",
    ".cxx",
    ".cu",
    ".cuh",
    ".h",
    ".hh",
    ".hpp",
    ".hip",
    ".inc",
    ".inl",
    ".jinja",
    ".ptx",
    ".pyx",
)
