version: 1
description: "Keep the image's verbs libraries usable on nodes whose host mounts part of its own over them."

patches:
  - id: verbs-snapshot
    why: >-
      Some hosts mount their libibverbs over the image's, which then no longer matches the image's libmlx5.
      A copy of the matched set is switched on only on nodes where it cures that and breaks nothing.
      Drop this when your hosts mount a whole set, or none.
    impact: "Whatever links libmlx5, such as mooncake, fails with `IBVERBS_PRIVATE_34 not found` on such nodes."
    steps:
      - verbs_snapshot: {}
