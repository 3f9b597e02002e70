"""Where a change set goes. Nothing in this package decides what to write."""
