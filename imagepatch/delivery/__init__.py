"""Where a change set goes: a folder, a layer, an engine, Dockerfile lines, Modal or mounts.

Others may use `build`, `bundle`, `launchers`, `modal`, `folder`, `dockerfile` and `mounts`.
"""
