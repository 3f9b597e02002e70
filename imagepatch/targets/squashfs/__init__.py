"""Reads an image that is one file, as enroot and Apptainer keep it, without unpacking it.

The reader is our own, with a library for each compression, because a plan reads thousands of small files and a few
blocks of each large library. `unsquashfs -cat` gives only whole files, and took 5.7 ms for each Python file, against
0.2 ms here (means of 100 and 5,000 files of a cached 1.9 GB image, made with enroot's options).
"""
