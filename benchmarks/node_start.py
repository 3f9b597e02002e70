"""Times the start of the node runtime that is installed in /opt. run.py starts this in a mount namespace."""

from measure import compare, print_row

RUNTIME = ["/opt/imagepatch/bin/imagepatch-node", "exec", "--", "true"]
BARE_PYTHON = ["/usr/bin/python3", "-c", "pass"]

if __name__ == "__main__":
    ours, theirs = compare([RUNTIME], [BARE_PYTHON], rounds=31)
    print_row("`imagepatch-node exec -- true`, all packs", ours, beside="`python3 -c pass`", theirs=theirs, limit=8)
