version: 1
patches:
  - id: lazy-fastlink
    why: Only P2P transfer uses fastlink, and it can't load on every node.
    impact: Every worker dies at start-up.
    module: trainer.weights
    steps:
      - lazy_import: {module: fastlink, error: "P2P needs fastlink, which can't load here."}
    test: {python: import trainer.weights}
  - id: server-deadline
    why: The server can need more than 30 s to bind.
    impact: Start-up may time out on a loaded cluster.
    module: trainer.server
    steps:
      - set_argument: {call: wait_ready, name: timeout, from: 30, to: 600}
expect:
  - not_imported: {module: fastlink, by: trainer.__main__}
