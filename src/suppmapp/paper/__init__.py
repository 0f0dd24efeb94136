"""The experiments of Savard et al. (2020)."""
