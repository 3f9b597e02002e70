"""The type checker ty as a judge: it reads the patched files and their users, before and after, and runs none."""
