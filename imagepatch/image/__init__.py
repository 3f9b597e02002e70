"""Image builds: the bundle, Dockerfile fragments, and the Docker engine."""
