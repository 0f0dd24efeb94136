"""Written music."""
