# The spec behind Dockerfile.example.
version: 1
use:
  - ../demo/imagepatch.yaml
  - ucx-direct-nic
patches:
  - id: site-libraries-first
    why: The cluster mounts its own libraries here.
    steps:
      - loader_path: {prepend: [/opt/site/lib]}
