"""Stage 2, from a `Selection` to `Located`: the environments and files that the steps mean."""
