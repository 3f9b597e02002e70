"""Runs imagepatch, and makes its Nth write to the disk go wrong. Usage: faulty.py kill|full N ARGUMENTS..."""

import errno
import os
import signal
import sys

from imagepatch.__main__ import run

NEED_SPACE = ("open", "fsync", "mkdir", "symlink")
CALLS_THAT_FAIL = {"full": (*NEED_SPACE, "replace"), "kill": (*NEED_SPACE, "replace", "unlink", "rmdir")}


class Fault:
    def __init__(self, how, at_write):
        self.how = how
        self.at_write = at_write
        self.writes = 0

    def before_write(self, name):
        self.writes += 1
        if self.writes == self.at_write:
            print("FAULT", file=sys.stderr, flush=True)
            if self.how == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
        stays_full = self.writes > self.at_write and name in NEED_SPACE
        if self.writes == self.at_write or stays_full:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def wrap(self, name, real):
        def call(*arguments, **options):
            if name != "open" or _creates(*arguments):
                self.before_write(name)
            return real(*arguments, **options)

        return call


def _creates(_path, flags, *_mode):
    return bool(flags & os.O_CREAT)


if __name__ == "__main__":
    fault = Fault(how=sys.argv.pop(1), at_write=int(sys.argv.pop(1)))
    for name in CALLS_THAT_FAIL[fault.how]:
        setattr(os, name, fault.wrap(name, getattr(os, name)))
    run()
