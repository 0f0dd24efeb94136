"""Distances between the representations of two pieces."""
