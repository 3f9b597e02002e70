"""What runs on each node at start-up. Standard library only."""
