"""Python environments as their files describe them: interpreters, modules and distributions."""
