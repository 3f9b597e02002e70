- id: imagepatch-check
  name: imagepatch check
  description: Check that the patches still apply. Name the spec and its target in `args`.
  entry: imagepatch check
  language: python
  pass_filenames: false
  files: \.(ya?ml|patch|diff|py|toml|txt|lock)$
