"""Turns results into text for people and for machines.

Only the command line uses it. A module that is named for a format has a function `render`.
"""
