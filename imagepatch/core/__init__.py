"""What every part shares: errors, results, limits, spec fields and text."""
