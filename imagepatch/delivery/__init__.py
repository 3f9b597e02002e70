"""Image builds and launchers: Dockerfile lines, the bundle, engine builds, Ray and Modal."""
