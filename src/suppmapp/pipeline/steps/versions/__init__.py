"""Ranking a collection, and the tables of versions."""
