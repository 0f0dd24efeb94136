"""Aligned hierarchies in the MATLAB files of the papers' authors.

`full_matrix_no` is (rows, shingles), not zero where a repeat starts. `full_key` has each row's
length.
"""

import zlib
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat, savemat
from scipy.io.matlab import MatReadError
from scipy.sparse import issparse

from suppmapp.errors import InputError, LimitError
from suppmapp.repeats.hierarchy import Hierarchy

MAX_CELLS = 1_000_000_000

_VARIABLES = ("full_matrix_no", "full_key")


def read_mat_hierarchy(path: str | PathLike[str]) -> Hierarchy:
    """Read a hierarchy, with rows in any order. Rows without a repeat are left out."""
    matrix, key = _load(path)
    lengths = (key.toarray() if issparse(key) else key).ravel()
    rows, starts = matrix.nonzero()
    width = matrix.shape[1]
    if len(rows) and len(lengths) != matrix.shape[0]:
        raise InputError(
            f"full_key has {len(lengths)} lengths for the {matrix.shape[0]} rows of full_matrix_no",
            path,
        )
    if len(rows) and (matrix[rows, starts] != 1).any():
        raise InputError("full_matrix_no must hold only 0 and 1", path)
    lengths = lengths[rows].astype(float)
    wrong = (lengths != lengths.round()) | (lengths < 1) | (starts + lengths > width)
    if wrong.any():
        raise InputError(
            f"full_key({rows[wrong][0] + 1}) is {lengths[wrong][0]:g}, but must be a whole number "
            f"from 1 that keeps the row's repeats within the {width} columns of full_matrix_no",
            path,
        )
    first_starts = np.full(matrix.shape[0], width)
    np.minimum.at(first_starts, rows, starts)
    order = np.lexsort((starts, rows, first_starts[rows], lengths))
    renumbered = np.cumsum(np.diff(rows[order], prepend=-1) != 0) - 1
    columns = np.array([starts[order], lengths[order], renumbered], np.int32)
    return Hierarchy(columns[0], columns[1], columns[2], width)


def write_mat_hierarchy(hierarchy: Hierarchy, path: str | PathLike[str]) -> None:
    """Write a hierarchy as a logical matrix and a column of doubles."""
    count = int(hierarchy.rows.max(initial=-1)) + 1
    if count * hierarchy.width > MAX_CELLS:
        raise LimitError(f"full_matrix_no would pass the limit of {MAX_CELLS:,} cells", path)
    matrix = np.zeros((count, hierarchy.width), bool)
    matrix[hierarchy.rows, hierarchy.starts] = True
    key = np.zeros((count, 1))
    key[hierarchy.rows, 0] = hierarchy.lengths
    with Path(path).open("wb") as file:
        savemat(file, dict(zip(_VARIABLES, (matrix, key), strict=True)), do_compression=True)
        # SciPy puts the time in the header's text, so that no two files would be the same.
        file.seek(0)
        file.write(b"MATLAB 5.0 MAT-file, an aligned hierarchy".ljust(116))


def _load(path: str | PathLike[str]) -> list[Any]:
    """The two variables, each a dense or sparse matrix of real numbers."""
    try:
        with Path(path).open("rb") as file:
            found = loadmat(file, variable_names=_VARIABLES, spmatrix=False)
    except NotImplementedError:
        raise InputError("MATLAB 7.3 files cannot be read; save it with -v7", path) from None
    except (OSError, ValueError, TypeError, IndexError, MatReadError, zlib.error):
        raise InputError("not a readable MATLAB file", path) from None
    for name in _VARIABLES:
        if name not in found:
            raise InputError(f"there is no variable {name}", path)
        if found[name].ndim != 2 or found[name].dtype.kind not in "biuf":
            raise InputError(f"{name} must be a matrix of real numbers", path)
    return [found[name].tocsr() if issparse(found[name]) else found[name] for name in _VARIABLES]
