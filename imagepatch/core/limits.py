"""Bounds on input, far above real use, so that a wrong or hostile file is refused quickly."""

MIB = 1 << 20

SPEC_BYTES = 2 * MIB
SPEC_NESTING = 32
SPEC_VALUES = 200_000  # counted with aliases expanded
USE_DEPTH = 16
SOURCE_BYTES = 4 * MIB  # a syntax tree takes up to a hundred times its source in memory
FILE_BYTES = 64 * MIB  # of a file that is held in memory
WHEEL_BYTES = 16 * 1024 * MIB
WHEEL_MEMBERS = 200_000
REGEX_SECONDS = 5
IMAGE_LAYERS = 125  # Docker refuses to pull or load more
LAYER_BYTES = 128 * 1024 * MIB  # packed or unpacked
LAYER_ENTRIES = 2_000_000
LAYER_NAME_BYTES = 4096
MANIFEST_BYTES = 16 * MIB  # of an index, a manifest or a config
