"""Stage 5, from `Checked` to a `Plan`: the verdicts, the change set and the new record."""
