"""Stage 3, from `Located` to `Edited`: each patch's edits, made in memory."""
