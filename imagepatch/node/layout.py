"""Where the node runtime's files are in an image."""

HOME = "/opt/imagepatch"
RUNTIME = f"{HOME}/bin/imagepatch-node"
TASKS = f"{HOME}/tasks"  # a JSON file for each patch
SNAPSHOT = f"{HOME}/verbs"
EMPTY = f"{HOME}/empty"
ALIASES = f"{HOME}/run"
VERBS_ALIAS = f"{ALIASES}/verbs"
COMPAT_ALIAS = f"{ALIASES}/cuda-compat"
# A process remembers a missing folder, so an alias that is off still leads to one. Relative, to work under any root.
OFF = "../empty"
COMPAT_FOLDERS = ("/usr/local/cuda*/compat", "/usr/local/cuda*/compat/*")
TOOLKIT_CHOICE = "/etc/ld.so.conf.d/00-compat-*.conf"  # written by NVIDIA's container toolkit
TASKS_FORMAT = 1
