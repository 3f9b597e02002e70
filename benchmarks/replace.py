"""The usual way: a script that replaces text, once. Usage: replace.py FILE OLD NEW"""

import sys

path, old, new = sys.argv[1:]
with open(path) as file:
    text = file.read()
assert old in text or new in text
if new not in text:
    with open(path, "w") as file:
        file.write(text.replace(old, new))
