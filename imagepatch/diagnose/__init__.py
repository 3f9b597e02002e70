"""Findings for the workstation: about a log, an image or a Ray cluster.

Others may use `explain`, `explanation`, `image` and `remote`.

To teach `explain` a message, add an entry to the file for its topic in `symptoms/`. Its keys are the fields of
`catalogue.Symptom`. The tests check that each of its `samples` gives this entry and no other.

- `patterns` are regular expressions for the line in lower case. Put alternatives in a group, and bound each repeat, as
  in `.{0,80}`. `cuda_error` is an error's number that matches too, and `unless` cancels a match that it is near.
- `role` is `cause` (the default), `broad` for a general error, `consequence`, or `harmless` for a line that gives no
  finding. `severity` is `error` (the default), `warning` or `info`.
- `sources` says where the facts are from. The signs that an entry may name are in `symptoms/signs.yaml`.
"""
