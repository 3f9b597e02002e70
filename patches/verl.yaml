version: 1
description: "verl: import mooncake only when its checkpoint engine is created."

patches:
  - id: verl-mooncake
    why: >-
      Importing verl.checkpoint_engine loads mooncake, whichever engine is in use. The package catches the
      ImportError, but a failed dlopen can abort the process later. With this patch the mooncake engine is always
      registered, and a broken mooncake shows when that engine is created, not as a missing engine.
      Drop this when upstream imports it inside MooncakeCheckpointEngine.
    impact: Workers load mooncake's libraries, and may abort later on a node where that fails.
    module: verl.checkpoint_engine.mooncake_checkpoint_engine
    steps:
      - lazy_import:
          module: mooncake
          error: >-
            The mooncake checkpoint engine needs mooncake, which can't be imported on this node.
            Choose another engine, or run `imagepatch doctor` to see which library is at fault.

expect:
  - not_imported: {module: mooncake, within: verl}
