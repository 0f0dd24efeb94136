"""Classes and clusters of pieces."""
