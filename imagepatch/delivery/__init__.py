"""Where a change set goes: a folder, a layer, an engine, Dockerfile lines, Modal, mounts or a wheel.

Others may use `build`, `bundle`, `launchers`, `modal`, `folder`, `dockerfile`, `mounts` and `wheel`.

To add a destination, write a class with the one method `write(changes)`. Go through the fields of the `ChangeSet` in
their order. Store `record.after` with `dump_record`, and the originals beside it. Carry out each action in the
destination's own way, or refuse it before anything is written. If the destination would have to work something out,
add that to `plan/record/change_set.py` instead, so that every destination gets it.
"""
