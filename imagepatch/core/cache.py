"""Where downloads are kept between runs."""

import os


def cache_folder(*parts: str) -> str:
    """A path in the user's cache. Nothing is made."""
    return os.path.join(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "imagepatch", *parts)
