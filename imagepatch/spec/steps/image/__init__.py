"""Steps that change the image's config, its loader, or what its nodes decide."""
