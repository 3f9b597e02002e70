"""A lazy index of an environment's code: its modules, and what their names are bound to."""
