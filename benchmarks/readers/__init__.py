"""Our readers against independent ones."""
