"""What was applied, and the originals."""
