"""Read-only file trees. Standard library only: it runs on nodes too."""
