"""A matrix of distances between a collection's pieces that another program has computed."""

import zipfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from suppmapp.arrays import Floats
from suppmapp.errors import InputError
from suppmapp.reading.delimited import DELIMITERS, SPACES, parse_number, split_rows
from suppmapp.reading.text import read_text


def read_matrix(path: Path, ids: Sequence[str]) -> Floats:
    """Return the distances in the order of `ids`, as the mean of both directions.

    A `.csv` has the ids in its first row and column. An `.npz` has the arrays `ids` and
    `distances`. An empty cell or NaN means that the pair was not compared in that direction.
    """
    rows, columns, values = _from_npz(path) if path.suffix == ".npz" else _from_csv(path)
    order = []
    for names in (rows, columns):
        places = {name: place for place, name in enumerate(names)}
        if len(places) < len(names):
            twice = next(name for place, name in enumerate(names) if places[name] != place)
            raise InputError(f"has the id {twice!r} twice", path)
        if missing := [name for name in ids if name not in places]:
            raise InputError(f"lacks {len(missing):,} of the ids, such as {missing[0]!r}", path)
        order.append([places[name] for name in ids])
    matrix = values[np.ix_(*order)].astype(np.float32)
    np.fill_diagonal(matrix, 0)
    if (matrix < -1e-6).any():
        raise InputError("has negative distances; smaller must mean nearer, from 0 up", path)
    return np.maximum((np.fmin(matrix, matrix.T) + np.fmax(matrix, matrix.T)) / 2, 0)


def _from_npz(path: Path) -> tuple[list[str], list[str], Floats]:
    try:
        with np.load(path) as arrays:
            names, values = arrays["ids"].astype(str).tolist(), arrays["distances"].astype(float)
        return names, names, values.reshape(len(names), len(names))
    except (KeyError, ValueError, TypeError, EOFError, zipfile.BadZipFile):
        raise InputError("must hold `ids` as text, and square `distances`", path) from None


def _from_csv(path: Path) -> tuple[list[str], list[str], Floats]:
    text = read_text(path)
    first = text.lstrip("\n").partition("\n")[0]  # it has no decimal commas to mislead
    delimiter = next((one for one in DELIMITERS if one in first), SPACES)
    rows = split_rows(text, delimiter, path)
    header, names, values = next(rows, None), [], list[Floats]()
    for line, (name, *cells) in rows:
        numbers = [parse_number("nan" if cell in ("", "NA") else cell) for cell in cells]
        if None in numbers:
            raise InputError(f"{cells[numbers.index(None)]!r} is not a number", path, line)
        # R leaves out the header's first cell.
        if not header or len(cells) not in (len(header.cells), len(header.cells) - 1):
            raise InputError("a row must have an id and a distance for each column", path, line)
        if values and len(cells) != len(values[0]):
            raise InputError("this row is shorter or longer than the one above", path, line)
        names.append(name)
        values.append(np.array(numbers, np.float32))
    if not (header and values):
        raise InputError("must have the ids in its first row and column", path)
    return names, header.cells[-len(values[0]) :], np.array(values)
