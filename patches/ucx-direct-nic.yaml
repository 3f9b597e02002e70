version: 1
description: "GB200: a partial workaround for UCX's `ibv_reg_dmabuf_mr ... Unknown error 524`."

patches:
  - id: ucx-direct-nic-off
    why: >-
      UCX's direct-NIC path fails where a GPU's sibling NICs are down. This is only a partial workaround:
      the variable exists from UCX 1.20, older versions warn that it is unused, and the GDAKI transport ignores it.
      Drop this when the cluster has brought those NICs up, which is the real cure.
    impact: Registering GPU memory may fail with error 524 on GB200.
    steps:
      - env: {set: {UCX_IB_DIRECT_NIC: "n"}}
