# yaml-language-server: $schema=imagepatch.schema.json
# For completion in your editor: imagepatch schema > imagepatch.schema.json
version: 1

# Built-in packs (`imagepatch list`), or other spec files:
# use:
#   - efa
#   - miles: {router_timeout: 900}

params:
  deadline: 600  # override with --set deadline=900

# Make this example yours, then try it with `imagepatch apply --dry-run`.
patches:
  - id: server-deadline
    why: The server can need more than 30 s to bind on a loaded cluster.
    impact: Start-up may time out.
    module: trainer.net.server
    steps:
      - set_argument: {call: wait_ready, name: timeout, from: 30, to: {param: deadline}}
    # `imagepatch test` runs this without the patch, when it should fail, and with it:
    # test:
    #   python: |
    #     from trainer.net import server
    #     server.wait_ready = lambda *address, timeout: exit(timeout <= 30)
    #     server.start()

# Goals that the patched code must meet:
# expect:
#   - not_imported: {module: mooncake, by: trainer.actor}
