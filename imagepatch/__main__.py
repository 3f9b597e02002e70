"""Starts the command line."""

import gc
import os
import sys

from imagepatch.core.stopping import stoppable


def run() -> None:
    # Imports and syntax trees make many objects and no garbage, which the collector would scan again and again.
    gc.set_threshold(200_000, 50, 100)
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")
    try:
        with stoppable():
            from imagepatch.cli.main import main

            main(prog_name="imagepatch")
    except Exception as error:
        if os.environ.get("IMAGEPATCH_DEBUG"):
            raise
        print(f"error: a fault in imagepatch itself: {error!r}", file=sys.stderr)
        print("  fix: please report it, with the output under IMAGEPATCH_DEBUG=1", file=sys.stderr)
        sys.exit(3)
    finally:
        gc.freeze()  # the process is ending, so a last collection would only cost time


if __name__ == "__main__":
    run()
