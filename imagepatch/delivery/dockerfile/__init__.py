"""The Dockerfile lines that apply a spec, and the block that holds them in a user's own file."""
