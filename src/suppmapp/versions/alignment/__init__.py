"""Method `alignment`."""
