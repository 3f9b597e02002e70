"""Python source: find with `ast`, rewrite the fewest bytes."""
