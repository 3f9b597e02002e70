"""What runs on each node: start-up decisions, `doctor` and the model of the loader.

It is zipped into imagepatch-node, so it uses only the standard library and a few files of `core`. Others may use
every module.
"""
