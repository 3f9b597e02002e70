"""Changes code by the fewest bytes, and keeps its layout and comments."""
