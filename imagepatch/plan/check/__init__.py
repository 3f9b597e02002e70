"""Stage 4, from `Edited` to `Checked`: whether the edits can stand together, and meet the goals."""
