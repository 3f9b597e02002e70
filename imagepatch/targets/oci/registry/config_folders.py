"""Where container tools keep a user's settings."""

import os


def config_home(tool: str) -> str:
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), tool)


def docker_config() -> str:
    return os.environ.get("DOCKER_CONFIG") or os.path.expanduser("~/.docker")
