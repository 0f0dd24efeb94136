"""The strict loader of CSV tables: every cell that is used must hold a number."""

from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from suppmapp.arrays import Floats
from suppmapp.errors import InputError
from suppmapp.reading.delimited import numeric_rows, parse_number
from suppmapp.reading.tables.names import name_features, useful_places
from suppmapp.reading.tables.numbers import check_count, first_unusable, rises
from suppmapp.reading.text import read_text

BLOCK_ROWS = 2048
MISSING = ("", "na", "n/a", "null", "#n/a")


class Table(NamedTuple):
    """The numbers of a CSV file as they stand, with lower-case names where it has any.

    `has_corner` tells that the first row and column number the others, as pandas writes them.
    `unused` names the columns that the header shows to be neither times nor features.
    """

    values: Floats
    column_names: list[str]
    row_names: list[str]
    has_corner: bool
    unused: list[str]


def read_cells(path: Path) -> Table:
    """Skip title lines, and part the numbers from a header and from columns of text."""
    header: list[str] = []
    rows = numeric_rows(read_text(path), path, keep_empty=True)[0]
    for row in rows:
        if not _is_heading(row.cells):
            rows = chain([row], rows)
            break
        names = [cell.lower() for cell in row.cells]
        # A row of units may follow the names.
        if any(names) and not (len(names) == len(header) and name_features(header)):
            header = names
    lines: list[int] = []
    first_cells: list[str] = []
    blocks: list[Floats] = []
    numeric_columns: set[int] = set()
    text_columns: set[int] = set()
    filled_rows = 0
    while block := list(islice(rows, BLOCK_ROWS)):
        filled = [count for count, row in enumerate(block, len(lines) + 1) if any(row.cells)]
        filled_rows = max(filled, default=filled_rows)
        lines += [row.line for row in block]
        first_cells += [row.cells[0].lower() for row in block]
        numbers: list[Any] = []
        for column, cells in enumerate(zip_longest(*(row.cells for row in block), fillvalue="")):
            try:
                numbers.append(np.fromiter(map(float, cells), float, len(cells)))
                numeric_columns.add(column)
            except ValueError:
                parsed = {cell: parse_number(cell) for cell in set(cells)}
                numbers.append([parsed[cell] for cell in cells])
                if any(number is not None for number in parsed.values()):
                    numeric_columns.add(column)
                elif any(cell.lower() not in MISSING for cell in parsed):
                    text_columns.add(column)
        blocks.append(np.array(numbers, dtype=float).T)
        check_count(len(lines) * len(numbers), path)
    if not numeric_columns:
        raise InputError("is not a table of numbers", path)

    # A column with a name and nothing in it is how pandas writes a feature that is all NaN.
    named_columns = {column for column, name in enumerate(header) if name}
    columns = sorted(numeric_columns | (named_columns - text_columns))
    width = columns[-1] + 1
    has_header = len(header) >= width and 2 * sum(map(bool, header)) > len(columns)
    unused: list[str] = []
    if has_header and name_features(names := [header[column] for column in columns]):
        columns = [columns[place] for place in useful_places(names)]
        unused = [name for column, name in enumerate(header) if name and column not in columns]
    values = np.full((len(lines), width), np.nan)
    for start, part in zip(range(0, len(lines), BLOCK_ROWS), blocks, strict=True):
        values[start : start + len(part), : part.shape[1]] = part[:, :width]
    values = values[:filled_rows, columns]
    has_corner = not first_cells[0] and columns[0] == 0 and min(values.shape) > 1
    has_corner = has_corner and rises(values[0, 1:]) and rises(values[1:, 0])
    if has_corner:
        values[0, 0] = 0
    if place := first_unusable(values):
        cause = f"column {columns[place[1]] + 1} is empty, NaN, or not a usable number"
        raise InputError(cause, path, lines[place[0]])
    return Table(
        values,
        [header[column] for column in columns] if has_header else [],
        first_cells[:filled_rows] if 0 in text_columns and all(first_cells[1:filled_rows]) else [],
        has_corner,
        unused,
    )


def _is_heading(cells: list[str]) -> bool:
    """Tell a title or header from the first row of data, which may have a name or gaps."""
    numeric = [column for column, cell in enumerate(cells) if parse_number(cell) is not None]
    words = sum(cell.lower() not in MISSING for cell in cells) - len(numeric)
    return not any(cells) or (0 not in numeric and words >= max(1, len(numeric)))
