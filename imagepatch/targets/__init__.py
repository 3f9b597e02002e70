"""Where a view comes from: a folder, a wheel, a git commit or an image."""
