"""The type checker ty as a judge: it reads the patched files and their users, before and after, and runs none.

ty is pinned, since its rules and messages change between releases. Measure any new ty with `make replay`, and likewise
any change to `rules.py` or `false_alarms.py`. No setting or `type: ignore` of the target reaches it.
"""
