"""What an image's own ldconfig would write, worked out without running it."""
