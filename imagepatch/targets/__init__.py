"""Where a `View` comes from, and the stored forms behind it: OCI, squashfs, wheels, git and the record.

Others read through `open.open_view` and a `Reference`. Builders also use `engine`, `ldconfig` and the sinks in `oci`.
"""
