"""Where a `View` comes from, and the stored forms behind it: OCI, squashfs, wheels, git and the record.

Others read through `open.open_view` and a `Reference`. Builders also use `engine`, `ldconfig` and the sinks in `oci`.

To add a target, which needs no change to planning or the reports:

1. If none of the trees fits, derive one from `Tree` with `_lstat`, `_readlink`, `_read` and `_list`. `ListedTree` is
   enough for a target whose entries are all known in advance.
2. In a new module here, write a context manager that takes a `Reference` and yields a `View`. Give the view `paths` if
   it is only code, a `config` and a `store` if it is an image, and `pristine=True` if it is upstream's own code.
3. Add the kind to `reference.py` and `open.py`, and its flag to `cli/check.py`.
"""
