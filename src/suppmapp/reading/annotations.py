"""Files of times: beats, and the labelled intervals of chord lists and true sections."""

import math
import re
import unicodedata
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.errors import InputError
from suppmapp.reading.delimited import SPACES, Row, numeric_rows, parse_number
from suppmapp.reading.steps import check_steps, edges_from_starts
from suppmapp.reading.text import read_text
from suppmapp.timeline import Timeline

# Gaps and overlaps this short come from rounding or from the mouse.
SLACK_SECONDS = 0.05
DOWNBEAT = re.compile(r"db|downbeat|1(\.0*)?|\d+\.1")
CLOCK_TIME = re.compile(r"(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)")
TIME_IN_TEXT = re.compile(r"(?<![\d.])(?:\d+(?:[.,:]\d+)+|\b0\b)")
COLUMN_WORDS = {
    "end": {"end", "offset", "stop", "to"},
    "duration": {"duration", "length"},
    "start": {"start", "onset", "begin", "from", "time", "times", "timestamp", "seconds"},
    "label": {"label", "chord", "section", "segment", "name", "value", "beat", "position"},
}


class Event(NamedTuple):
    """One line of a file of times. `end` is NaN where the line gives none."""

    line: int
    start: float
    end: float
    label: str


def read_beats(path: Path) -> Timeline:
    """Read beat times in seconds, one to a line, each optionally with its number in the bar."""
    rows, delimiter = _read_rows(path)
    if delimiter == "," and _are_decimal_commas(rows):
        rows = [Row(line, [".".join(cells)]) for line, cells in rows]
    if len(rows) == 1:
        rows = [Row(rows[0].line, [cell]) for cell in rows[0].cells if cell]
    beats: list[Event] = []
    for event in _events(rows, delimiter, path, ends_expected=False):
        if beats and event.start < beats[-1].start:
            raise InputError(f"the beat at {event.start:g} s is out of order", path, event.line)
        if not beats or event.start > beats[-1].start:
            beats.append(event)
    if len(beats) < 2:
        raise InputError("a beats file needs at least two times in seconds, one to a line", path)
    check_steps(len(beats), path)
    edges = edges_from_starts(np.array([beat.start for beat in beats]))
    return Timeline("given", edges, *_bars_and_beats([beat.label for beat in beats]))


def read_intervals(path: Path) -> list[Event]:
    """Read lines of `start end label`, or of `start label`, in order of time.

    An interval without an end lasts until the next one starts; if it is the last, its end is NaN.
    """
    events = _events(*_read_rows(path), path, ends_expected=True)
    events.sort(key=lambda event: event.start)
    intervals = []
    for event, following in zip(events, [*events[1:], None], strict=False):
        if event.end < event.start - SLACK_SECONDS:
            raise InputError(f"ends at {event.end:g}, before its start", path, event.line)
        if following is not None:
            if event.end > following.start + SLACK_SECONDS:
                raise InputError(f"overlaps line {following.line}", path, event.line)
            if not event.end < following.start - SLACK_SECONDS:
                event = event._replace(end=following.start)
        if not event.end <= event.start:
            intervals.append(event)
    return intervals


def _read_rows(path: Path) -> tuple[list[Row], str]:
    rows, delimiter = numeric_rows(read_text(path), path)
    # Audacity puts a label's frequency range on a line of its own, after a backslash.
    return [row for row in rows if row.cells[0] != "\\"], delimiter


def _seconds(cell: str) -> float | None:
    if clock := CLOCK_TIME.fullmatch(cell):
        hours, minutes, seconds = (float(part.replace(",", ".")) for part in clock.groups("0"))
        return 3600 * hours + 60 * minutes + seconds
    value = parse_number(cell)
    return value if value is not None and abs(value) < 1e12 else None


def _named_columns(cells: list[str]) -> dict[str, int]:
    """Return the place of each column that a header row names."""
    columns: dict[str, int] = {}
    for index, cell in enumerate(cells):
        words = set(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", cell).lower()))
        if role := next((role for role, names in COLUMN_WORDS.items() if words & names), None):
            columns.setdefault(role, index)
    return columns


def _events(rows: list[Row], delimiter: str, path: Path, *, ends_expected: bool) -> list[Event]:
    """Skip title lines, find the columns by their header or else by their place, and parse."""
    columns: dict[str, int] = {}
    for first, (_, cells) in enumerate(rows):
        times = [_seconds(cell) is not None for cell in cells if cell]
        # A row with a mistyped time in it is data, to be refused below, and not a title.
        if times[0] or (any(times) and len(times) == sum(map(bool, rows[-1].cells))):
            body = rows[first:]
            break
        named = _named_columns(cells)
        columns = named if "start" in named else {}
    else:
        if rows and not columns:
            raise InputError("holds no times; each line must start with one", path, rows[0].line)
        return []
    # Names of several words cannot be matched to columns that are parted by spaces.
    if not columns or (delimiter == SPACES and len(rows[first - 1].cells) > len(body[0].cells)):
        body = _without_index(body, ends_expected)
        # Doubled tabs are common, but an empty cell where the times start is a missing time.
        left = min(next(i for i, cell in enumerate(cells) if cell) for _, cells in body)
        body = [Row(line, [cells[left], *filter(None, cells[left + 1 :])]) for line, cells in body]
        has_ends = _second_column_is_end(body, ends_expected)
        columns = {"start": 0, "end": 1, "label": 2} if has_ends else {"start": 0, "label": 1}
    columns.setdefault("label", max(columns.values()) + 1)
    label_words = None if delimiter == SPACES and columns["label"] == max(columns.values()) else 1

    def time(row: Row, role: str) -> float:
        cell = "".join(row.cells[columns[role] :][:1])
        value = _seconds(cell)
        if value is None:
            raise InputError(f"expected a time as the {role}, not {cell[:40]!r}", path, row.line)
        return value

    events = []
    for row in body:
        start, end = time(row, "start"), math.nan
        if "end" in columns:
            end = time(row, "end")
        elif "duration" in columns:
            end = start + time(row, "duration")
        label = " ".join(row.cells[columns["label"] :][:label_words])
        events.append(Event(row.line, start, end, unicodedata.normalize("NFC", label)))
    for title in rows[:first]:
        _refuse_hidden_time(title, events[0].start, path)
    return events


def _refuse_hidden_time(title: Row, first_time: float, path: Path) -> None:
    """A line such as `start 0.5` above the time 1.0 is a row with a word before its time."""
    for number in TIME_IN_TEXT.findall(" ".join(title.cells)):
        if (time := _seconds(number)) is not None and time < first_time:
            cause = f"a word stands before the time {number}; remove it, or start a title with #"
            raise InputError(cause, path, title.line)


def _without_index(rows: list[Row], ends_expected: bool) -> list[Row]:
    """Drop a first column that numbers the rows, and the header `,0,1` that pandas puts above."""
    body = rows if rows[0].cells[0] else rows[1:]
    if len(body) < 3 or any(len(cells) < (4 if ends_expected else 2) for _, cells in body):
        return rows
    numbers, times = (np.array([_seconds(row.cells[i]) for row in body], float) for i in (0, 1))
    rises = np.diff(times)
    if (np.diff(numbers) == 1).all() and (rises > 0).all() and (rises != 1).any():
        return [Row(line, cells[1:]) for line, cells in body]
    return rows


def _second_column_is_end(rows: list[Row], ends_expected: bool) -> bool:
    """Tell `start end label` from `start label`, whose labels may be numbers too."""
    ends = 0
    for _, cells in rows:
        start, end = (_seconds(cell) for cell in [*cells, ""][:2])
        if start is not None and end is not None:
            ends += len(cells) > 2 if ends_expected and end < start else end >= start
    return 2 * ends > len(rows) and (ends_expected or not _counts([row.cells[1:2] for row in rows]))


def _counts(cells: list[list[str]]) -> bool:
    """Tell whether these cells count beats within bars: mostly, each is 1 or the last plus 1."""
    numbers = [parse_number("".join(cell)) or 0 for cell in cells]
    follows = [b in (1, a + 1) for a, b in pairwise(numbers)]
    return sum(follows) > 0.8 * len(follows)


def _are_decimal_commas(rows: list[Row]) -> bool:
    """Tell one column of times such as `1,25` from whole seconds with beat numbers."""
    body = [cells for _, cells in rows if cells[0].isdecimal()]
    return (
        2 * len(body) > len(rows)
        and all(len(cells) <= 2 and cells[-1].isdecimal() for cells in body)
        and not _counts([cells[1:] for cells in body])
    )


def _bars_and_beats(labels: list[str]) -> tuple[Ints | None, Floats | None]:
    """Number the bars from labels that mark downbeats as `1`, `db` or `12.1`. A pickup is bar 0."""
    marks = [label.replace(",", " ").partition(" ")[0].lower() for label in labels]
    is_downbeat = np.array([bool(DOWNBEAT.fullmatch(mark)) for mark in marks])
    downbeats = np.flatnonzero(is_downbeat)
    if len(downbeats) < 2 or is_downbeat.all():
        return None, None
    bars = np.cumsum(is_downbeat)
    pickup_start = min(0, 2 * downbeats[0] - downbeats[1])
    return bars, np.arange(len(labels)) - np.append(pickup_start, downbeats)[bars] + 1.0
