"""`imagepatch capture`: from edited files to a patch."""
