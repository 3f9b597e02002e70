"""The gate: judges what a run would write, whichever step made it.

Other packages use `gate.findings`, `syntax.check_syntax` and the `Finding` that the first gives.
`ty/` asks a type checker. The other modules look for what a type checker can't see.
"""
