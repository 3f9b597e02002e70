"""One Python file as text and syntax tree, with its scopes and imports."""
