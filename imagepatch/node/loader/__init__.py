"""A static model of glibc's loader. Standard library only: it runs on nodes too."""
