"""Writes a change set into a folder on this machine, all or nothing. It decides nothing."""
