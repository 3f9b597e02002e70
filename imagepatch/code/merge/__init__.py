"""The three-way merge of one file's edit, held to its laws. `three_way.py` is the way in."""
