"""Humdrum scores and lead sheets."""
