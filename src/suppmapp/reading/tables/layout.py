"""Which way a table's time runs, and which of its numbers are features. Guesses are remarked."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from suppmapp.arrays import Floats
from suppmapp.errors import InputError
from suppmapp.reading.tables.cells import Table
from suppmapp.reading.tables.names import TIME, name_features, useful_places
from suppmapp.reading.tables.numbers import rises

# A feature may rise by chance for a few frames, but not for this many.
SHORTEST_UNNAMED_AXIS = 8


class Frames(NamedTuple):
    """`values` is (dimensions, frames). `starts` is in seconds, if the table has times."""

    values: Floats
    starts: Floats | None = None
    remarks: tuple[str, ...] = ()


def from_array(values: Floats) -> Frames:
    """Lay out a table without names."""
    if values.size == 0:
        return Frames(np.zeros((max(values.shape) or 12, 0)))
    down = _time_runs_down(values)
    frames = np.ascontiguousarray(values.T if down else values)
    return Frames(frames, None, _guessed_direction(frames, down))


def from_table(table: Table, path: Path) -> Frames:
    """Lay out a CSV table by its names, and by its shape where they say nothing."""
    values, column_names, row_names, has_corner, unused = table
    if has_corner:
        axis = values[1:, 0] if _time_runs_down(values[1:, 1:]) else values[0, 1:]
        frames = from_array(values[1:, 1:])
        if _is_index(axis):
            return frames
        return Frames(frames.values, axis, (*frames.remarks, "its labels are taken as seconds"))
    remarks = []
    if not column_names and _starts_with_index(values):
        values, row_names = values[1:], row_names[1:]
        remarks.append("the first row counts, and is taken as no feature")
    elif not column_names and _starts_with_index(values.T):
        values = values[:, 1:]
        remarks.append("the first column counts, and is taken as no feature")
    is_wide_chroma = values.shape[1] > len(values) == 12
    told = name_features(column_names) or (column_names and not row_names and not is_wide_chroma)
    down = bool(told) or (_time_runs_down(values) and not name_features(row_names))
    names = column_names if down else row_names
    if not down and name_features(names):
        places = useful_places(names)
        unused = [name for place, name in enumerate(names) if place not in places]
        values, names = values[places], [names[place] for place in places]
    line = "column" if down else "row"
    frames = _without_axes(values.T if down else values, names, line, path)
    if not told and not name_features(names):
        remarks += _guessed_direction(frames.values, down)
    if unused:
        remarks.append(f"{line}s that are not taken as features: {', '.join(unused)[:200]}")
    return frames._replace(remarks=(*remarks, *frames.remarks))


def _time_runs_down(values: Floats) -> bool:
    """An axis of 12 is chroma, or else time is the longer. A square, maybe of distances, stays."""
    rows, columns = values.shape
    return bool(rows != 12 and (columns == 12 or rows > columns))


def _guessed_direction(frames: Floats, down: bool) -> tuple[str, ...]:
    dimensions, count = frames.shape
    if dimensions == 12 != count:
        return ()
    return (f"taken as {dimensions} features, with one frame to a {'row' if down else 'column'}",)


def _without_axes(frames: Floats, names: list[str], line: str, path: Path) -> Frames:
    """Take off the leading rows that number or time the frames."""
    starts = None
    remarks = []
    while len(frames):
        first = frames[0]
        named = bool(names and TIME.fullmatch(names[0]))
        if named and not rises(first):
            time = first[1:][np.diff(first) <= 0][0]
            cause = f"`{names[0]}` must rise from frame to frame, but not so at {time:g}"
            raise InputError(cause, path)
        is_axis = _is_index(first) or (len(first) >= SHORTEST_UNNAMED_AXIS and rises(first))
        all_rise = len(frames) > 2 and rises(frames[-1])
        if not named and (not is_axis or all_rise or (_is_square(frames) and not names)):
            break
        is_time = starts is None and (named or not _is_index(first))
        starts = first if is_time else starts
        if not named:
            remarks.append(f"a rising {line} is taken as {'seconds' if is_time else 'no feature'}")
        frames, names = frames[1:], names[1:]
    if len(frames) == 0:
        cause = "holds times but no features; if these are beats, name the file NAME.beats.csv"
        raise InputError(f"{cause} or list it under `beats` in pieces.csv", path)
    return Frames(np.ascontiguousarray(frames), starts, tuple(remarks))


def _is_square(values: Floats) -> bool:
    return bool(values.shape[0] == values.shape[1])


def _starts_with_index(values: Floats) -> bool:
    return not _is_square(values) and _is_index(values[0]) and not rises(values[-1])


def _is_index(values: Floats) -> bool:
    return len(values) > 2 and values[0] in (0, 1) and bool(np.all(np.diff(values) == 1))
