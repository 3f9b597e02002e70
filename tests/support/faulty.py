"""Runs imagepatch, and makes its Nth write to the disk go wrong. Usage: faulty.py kill|full N ARGUMENTS..."""

import errno
import os
import signal
import sys

from imagepatch.__main__ import run

how, countdown = sys.argv.pop(1), int(sys.argv.pop(1))
NEED_SPACE = ("open", "fsync", "mkdir", "symlink")


def failing(name, real):
    def call(*arguments, **options):
        global countdown
        if name != "open" or arguments[1] & os.O_CREAT:
            countdown -= 1
            if countdown == 0:
                print("FAULT", file=sys.stderr, flush=True)
            if countdown == 0 and how == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            if countdown == 0 or (countdown < 0 and how == "full" and name in NEED_SPACE):  # and it stays full
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real(*arguments, **options)

    return call


for name in (*NEED_SPACE, "replace") if how == "full" else (*NEED_SPACE, "replace", "unlink", "rmdir"):
    setattr(os, name, failing(name, getattr(os, name)))
run()
