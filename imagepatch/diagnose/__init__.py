"""Findings for the workstation: about a log, an image or a Ray cluster.

Others may use `explain`, `explanation`, `image` and `remote`.
"""
