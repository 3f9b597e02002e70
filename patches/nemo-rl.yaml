version: 1
description: "NeMo-RL: don't call Ray from a finaliser after Ray has gone."

patches:
  - id: nemo-rl-shutdown-guard
    why: >-
      RayVirtualCluster.shutdown also runs from __del__, after Ray has shut down, and any Ray call is fatal then.
      Drop this once your checkout has upstream's commit 89f5cdbdd, which adds the same guard.
    impact: "A finished job may abort with `Check failed: !core_worker_process`."
    upstream: https://github.com/NVIDIA-NeMo/RL/pull/3148
    module: nemo_rl.distributed.virtual_cluster
    steps:
      - insert:
          in: RayVirtualCluster.shutdown
          at: start
          code: |
            if not ray.is_initialized():
                return True
