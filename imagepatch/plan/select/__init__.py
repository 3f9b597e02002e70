"""Stage 1, from a `Request` to a `Selection`: which patches go in, and which come out."""
