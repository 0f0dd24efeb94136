"""The numbers in a feature table: without its labels, checked, and with time on the last axis."""

import re
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from suppmapp.arrays import Floats
from suppmapp.errors import InputError, LimitError
from suppmapp.reading.delimited import parse_number, read_numeric_rows

MAX_VALUES = 50_000_000
BLOCK_ROWS = 2048
# Sums of squares of larger values overflow in single precision.
MAX_MAGNITUDE = 1e15
# A feature may rise by chance for a few frames, but not for this many.
SHORTEST_UNNAMED_AXIS = 8
MISSING = ("", "na", "n/a", "null", "#n/a")
TIME_NAME = re.compile(r"(t|times?|timestamp|start|sec|seconds)([ _(\[]+(s|sec|seconds|time)\W*)?")
END_NAMES = ("end", "duration")
PITCH_CLASSES = {
    letter + accidental: (natural + shift) % 12
    for letter, natural in zip("cdefgab", (0, 2, 4, 5, 7, 9, 11), strict=True)
    for accidental, shift in (("", 0), ("#", 1), ("b", -1))
}


class Table(NamedTuple):
    """The numbers of a CSV file as they stand, with lower-case names where it has any.

    `has_corner` tells that the first row and column number the others, as pandas writes them.
    """

    values: Floats
    column_names: list[str]
    row_names: list[str]
    has_corner: bool


def load_values(array: Any, path: Path) -> Floats:
    """Load a mapped NumPy array or an HDF5 dataset as a two-dimensional table of floats."""
    if array.dtype.kind not in "buif":
        raise InputError(f"holds values of type {array.dtype}, not real numbers", path)
    _check_size(array.size, path)
    shape = array.shape if array.ndim == 2 else [length for length in array.shape if length != 1]
    if len(shape) > 2:
        raise InputError(f"has the shape {array.shape}; a table has two axes", path)
    return np.array(array, dtype=float).reshape([1, 1, *shape][-2:])


def check_values(values: Floats, path: Path) -> None:
    """Refuse NaN and infinities, naming the place of the first."""
    if place := _first_unusable(values):
        raise InputError(f"holds {values[place]} at index {list(place)}", path)


def time_last(values: Floats) -> Floats:
    """Return a table without names as (dimensions, frames)."""
    if values.size == 0:
        return np.zeros((max(values.shape) or 12, 0))
    return np.ascontiguousarray(values.T if _time_runs_down(values) else values)


def read_csv(path: Path) -> tuple[Floats, Floats | None]:
    """Return (dimensions, frames), and the frames' start times if the table has them."""
    values, column_names, row_names, has_corner = _parse(path)
    if has_corner:
        axis = values[1:, 0] if _time_runs_down(values[1:, 1:]) else values[0, 1:]
        return time_last(values[1:, 1:]), None if _is_index(axis) else axis
    if not column_names and _starts_with_index(values):
        values, row_names = values[1:], row_names[1:]
    elif not column_names and _starts_with_index(values.T):
        values = values[:, 1:]
    is_wide_chroma = values.shape[1] > len(values) == 12
    if _names_features(column_names) or (column_names and not row_names and not is_wide_chroma):
        return _without_axes(values.T, column_names, path)
    if _time_runs_down(values) and not _names_features(row_names):
        return _without_axes(values.T, column_names, path)
    return _without_axes(values, row_names, path)


def _time_runs_down(values: Floats) -> bool:
    """An axis of 12 is chroma, or else time is the longer. A square, maybe of distances, stays."""
    rows, columns = values.shape
    return bool(rows != 12 and (columns == 12 or rows > columns))


def _without_axes(frames: Floats, names: list[str], path: Path) -> tuple[Floats, Floats | None]:
    """Take off the leading rows that number or time the frames, and put named chroma in order."""
    if timed := [row for row, name in enumerate(names) if TIME_NAME.fullmatch(name)]:
        order = timed + [
            row for row, name in enumerate(names) if row not in timed and name not in END_NAMES
        ]
        frames, names = frames[order], [names[row] for row in order]
    starts = None
    while len(frames):
        first = frames[0]
        named = bool(names and TIME_NAME.fullmatch(names[0]))
        if named and not _rises(first):
            time = first[1:][np.diff(first) <= 0][0]
            raise InputError(
                f"`{names[0]}` must rise from frame to frame, but not so at {time:g}", path
            )
        is_axis = _is_index(first) or (len(first) >= SHORTEST_UNNAMED_AXIS and _rises(first))
        all_rise = len(frames) > 2 and _rises(frames[-1])
        if not named and (not is_axis or all_rise or (_is_square(frames) and not names)):
            break
        if starts is None and (named or not _is_index(first)):
            starts = first
        frames, names = frames[1:], names[1:]
    if len(frames) == 0:
        cause = "holds times but no features; if these are beats, name the file NAME.beats.csv"
        raise InputError(f"{cause} or list it under `beats` in pieces.csv", path)
    if len(names) == 12 and _names_features(names):
        frames = frames[np.argsort([PITCH_CLASSES[name] for name in names])]
    return np.ascontiguousarray(frames), starts


def _parse(path: Path) -> Table:
    """Skip title lines, and part the numbers from a header and from columns of text."""
    header: list[str] = []
    rows = read_numeric_rows(path, keep_empty=True)[0]
    for row in rows:
        if not _is_heading(row.cells):
            rows = chain([row], rows)
            break
        header = [cell.lower() for cell in row.cells] if any(row.cells) else header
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
        _check_size(len(lines) * len(numbers), path)
    if not numeric_columns:
        raise InputError("is not a table of numbers; list the real pieces in pieces.csv", path)

    # A column with a name and nothing in it is how pandas writes a feature that is all NaN.
    named_columns = {column for column, name in enumerate(header) if name}
    columns = sorted(numeric_columns | (named_columns - text_columns))
    width = columns[-1] + 1
    values = np.full((len(lines), width), np.nan)
    for start, part in zip(range(0, len(lines), BLOCK_ROWS), blocks, strict=True):
        values[start : start + len(part), : part.shape[1]] = part[:, :width]
    values = values[:filled_rows, columns]
    has_corner = not first_cells[0] and columns[0] == 0 and min(values.shape) > 1
    has_corner = has_corner and _rises(values[0, 1:]) and _rises(values[1:, 0])
    if has_corner:
        values[0, 0] = 0
    if place := _first_unusable(values):
        cause = f"column {columns[place[1]] + 1} is empty, NaN, or not a usable number"
        raise InputError(cause, path, lines[place[0]])
    has_header = len(header) >= width and 2 * sum(map(bool, header)) > len(columns)
    return Table(
        values,
        [header[column] for column in columns] if has_header else [],
        first_cells[:filled_rows] if columns[0] > 0 and all(first_cells[1:filled_rows]) else [],
        has_corner,
    )


def _is_heading(cells: list[str]) -> bool:
    """Tell a title or header from the first row of data, which may have a name or gaps."""
    numeric = [column for column, cell in enumerate(cells) if parse_number(cell) is not None]
    words = sum(cell.lower() not in MISSING for cell in cells) - len(numeric)
    return not any(cells) or (0 not in numeric and words >= max(1, len(numeric)))


def _names_features(names: list[str]) -> bool:
    """Tell whether these names include a time column or end with the twelve pitch classes."""
    pitch_classes = {PITCH_CLASSES.get(name) for name in names[-12:]}
    return pitch_classes == set(range(12)) or any(map(TIME_NAME.fullmatch, names))


def _is_square(values: Floats) -> bool:
    return bool(values.shape[0] == values.shape[1])


def _rises(values: Floats) -> bool:
    return bool(np.all(np.diff(values) > 0))


def _starts_with_index(values: Floats) -> bool:
    return not _is_square(values) and _is_index(values[0]) and not _rises(values[-1])


def _is_index(values: Floats) -> bool:
    return len(values) > 2 and values[0] in (0, 1) and bool(np.all(np.diff(values) == 1))


def _first_unusable(values: Floats) -> tuple[int, ...]:
    usable = (values > -MAX_MAGNITUDE) & (values < MAX_MAGNITUDE)
    return () if usable.all() else divmod(int(np.argmin(usable)), values.shape[1])


def _check_size(size: int, path: Path) -> None:
    if size > MAX_VALUES:
        raise LimitError(f"holds {size:,} values; the limit is {MAX_VALUES:,}", path)
