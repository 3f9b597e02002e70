"""Read-only views of what gets patched, and where its modules are."""
