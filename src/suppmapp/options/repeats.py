"""The default setting at which repeats are found."""

SHINGLE = 12
THRESHOLD = 0.05
