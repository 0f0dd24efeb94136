"""Which pieces are versions of each other."""
