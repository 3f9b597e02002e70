"""Plans the steps on packages. They go ahead of all others, which then see the new versions.

A whole package is a new baseline, not an edit. The record marks its stages with `package`, and the gate judges only
the edits on top of them. Each of its files is a `Blob`, which has a hash and is read in chunks from where it is.
"""
