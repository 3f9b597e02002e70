version: 1
description: "Miles: import mooncake only where it is used, and give the router time to bind."
params:
  router_timeout: 600

patches:
  - id: miles-mooncake-p2p
    why: >-
      Only P2P weight transfer uses mooncake, but every worker imports it, and dies where its verbs libraries
      don't load. Catching the error is not enough: a failed dlopen can abort the process later.
      Drop this when upstream imports it inside create_transfer_engine.
    impact: Every worker dies at start-up on a node where mooncake can't load.
    module: miles.**  # the module has had several names
    steps:
      - lazy_import:
          module: mooncake.engine
          error: >-
            P2P weight transfer needs mooncake, which can't be imported on this node.
            Choose another weight transfer mode, or run `imagepatch doctor` to see which library is at fault.

  - id: miles-mooncake-store
    why: >-
      The object store tries to import mooncake even with the Ray backend, and every actor imports the object store.
      Drop this when upstream imports it inside MooncakeObjectStore.
    impact: Actors load mooncake's libraries, and may abort later on a node where that fails.
    module: miles.utils.object_store
    if_present: true  # older checkouts have no object store
    steps:
      - replace:
          find: |
            try:
                $$$IMPORTS
                _MOONCAKE_AVAILABLE = True
            except ImportError as $ERROR:
                $$$FALLBACK
          with: |
            $$$IMPORTS
            _MOONCAKE_AVAILABLE = True  # each use now imports mooncake, and says so if it can't
      - lazy_import:
          module: mooncake
          error: >-
            The mooncake object store needs mooncake, which can't be imported on this node.
            Use --object-store-backend ray, or run `imagepatch doctor` to see which library is at fault.

  - id: miles-router-timeout
    why: >-
      The router and the session servers get 30 s to bind, which a loaded cluster can exceed.
      Drop this when upstream makes the deadline an option.
    impact: Start-up may time out on a loaded cluster.
    module: [miles.ray.rollout.router_manager, miles.ray.rollout]
    steps:
      - set_argument:
          call: [wait_for_server_ready, wait_tcp_ready]
          name: timeout
          from: 30
          to: {param: router_timeout}
          count: 2

expect:
  - not_imported: {module: mooncake, within: miles}
