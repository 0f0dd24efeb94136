"""Where the sections of a piece begin."""
