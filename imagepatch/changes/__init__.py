"""What a plan decided, as data that any destination can take."""
