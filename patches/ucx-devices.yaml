version: 1
description: "Keep UCX off container bridges such as docker0."
params:
  exclude: [docker*, br-*, virbr*, cni*, podman*]

patches:
  - id: ucx-devices
    why: >-
      UCX may pick docker0 between nodes, where every node has the same address.
      Drop this when every UCX in the image is 1.16 or newer, which skips bridges by itself.
    impact: "Transfers between nodes fail with `connect(... 172.17.0.1 ...) failed: Connection refused`."
    steps:
      - net_devices: {exclude: {param: exclude}}
