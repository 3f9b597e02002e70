"""What a patch can do: a file for each step."""
