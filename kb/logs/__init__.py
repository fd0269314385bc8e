"""Finds logs and reads them into runs, each from where it was last read."""
