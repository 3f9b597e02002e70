"""Steps that set the loader path and variables, with a value that needs quoting."""

NASTY = "a'b\" $(touch ran) `x` \\"
NASTY_IN_YAML = "'" + NASTY.replace("'", "''") + "'"
STEPS = f"""
    - loader_path: {{prepend: [/a/, /b], append: [/z], remove: [/old/*]}}
    - env: {{set: {{MODE: no, NASTY: {NASTY_IN_YAML}}}}}
"""
