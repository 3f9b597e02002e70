"""OCI and Docker images, read and written where they are stored, with no engine."""
