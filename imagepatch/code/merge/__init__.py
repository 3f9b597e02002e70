"""The three-way merge of one file's edit, held to its laws. `three_way.py` is the way in.

The merge is our own, because `git merge-file` gives one verdict for a file, where we need one for each edit. It is in
`code` because the record needs it too: taking out one patch rebases the later ones.
"""
