"""Says which parts of two versions are the same: items of a sequence, statements and comments."""
