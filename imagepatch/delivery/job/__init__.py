"""Patches a running command through an import hook, and writes nothing to its environment."""
