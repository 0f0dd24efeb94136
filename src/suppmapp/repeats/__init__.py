"""From a sequence of features to its repeats."""
