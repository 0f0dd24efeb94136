"""Loaders for the results of other implementations."""

import csv
from collections import defaultdict

import numpy as np

from suppmapp.repeats.hierarchy import Hierarchy


def reference_rows(path):
    """(id, shingle, threshold) -> sorted (length, starts) rows, and the same key -> width."""
    rows, widths = defaultdict(list), {}
    with path.open() as lines:
        for line in csv.DictReader(lines):
            key = line["id"], int(line["shingle"]), float(line["threshold"])
            rows[key].append((int(line["length"]), tuple(map(int, line["starts"].split()))))
            widths[key] = int(line["width"])
    return defaultdict(list, {key: sorted(found) for key, found in rows.items()}), widths


def rows_of(hierarchy):
    return [
        (int(hierarchy.lengths[members][0]), tuple(hierarchy.starts[members].tolist()))
        for members in (hierarchy.rows == row for row in np.unique(hierarchy.rows))
    ]


def hierarchy_of(rows, width):
    repeats = [
        (start, length, row) for row, (length, starts) in enumerate(rows) for start in starts
    ]
    return Hierarchy(*np.array(repeats, int).reshape(-1, 3).T, width)
