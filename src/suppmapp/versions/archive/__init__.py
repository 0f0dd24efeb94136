"""Searching an archive: parts and wholes, the index that finds them, and time maps."""
