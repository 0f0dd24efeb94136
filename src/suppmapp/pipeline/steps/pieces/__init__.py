"""Steps for one piece. Each has its own file, since a key covers all that a file imports."""
