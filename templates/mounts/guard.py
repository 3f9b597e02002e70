"""Written by imagepatch. Ends Python as it starts, if its mounts were made for another image."""

import os


def guard(message, witnesses):
    if os.environ.get("IMAGEPATCH_ANY_IMAGE"):
        return
    for path, size, mtime in witnesses:
        try:
            status = os.stat(path)
            is_same = (status.st_size, int(status.st_mtime)) == (size, mtime)
        except OSError as error:
            is_same = isinstance(error, PermissionError)  # this user can't run that code either
        if not is_same:
            os.write(2, os.fsencode(message % path + "\n"))
            os._exit(1)  # Python would report an exception from a .pth file, and go on
