"""Which pieces a folder holds. Standard library only."""
