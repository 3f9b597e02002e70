"""Stands in for a transfer library whose native code can't load on this node."""

raise ImportError("libmlx5.so.1: version `IBVERBS_PRIVATE_34' not found")
