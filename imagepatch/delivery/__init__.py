"""Where a change set goes: a folder, a layer, an engine, Dockerfile lines, Modal, mounts or a wheel.

Others may use `build`, `bundle`, `launchers`, `modal`, `folder`, `dockerfile`, `mounts` and `wheel`.
"""
