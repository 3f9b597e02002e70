version: 1
description: "Use the image's cuda-compat library only on nodes whose driver needs it."
params:
  mode: auto
  hold: false

patches:
  - id: cuda-compat
    why: >-
      The compat library is needed on a host with an older driver, and fatal on one with a newer driver.
      Drop this when every host's driver covers the image's CUDA and the image has no compat library.
    impact: CUDA fails with error 803 on newer hosts, or with error 35 on older ones.
    steps:
      - cuda_compat: {mode: {param: mode}, hold: {param: hold}}
