"""Sections, with their letters."""
