"""The command line: a module for each command, which reads flags and prints.

No other package may use it.
"""
