"""The true sections of a piece, as people write them down: by time, by bar, or in JAMS."""

import json
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from suppmapp.errors import InputError
from suppmapp.piece import LEVELS, Piece, Sections
from suppmapp.reading.annotations import SLACK_SECONDS, Event, read_intervals
from suppmapp.reading.delimited import Row, numeric_rows, parse_number
from suppmapp.reading.steps import to_steps
from suppmapp.reading.text import read_text

# The words by which analysts name each function, at the start of a label.
FUNCTION_WORDS = {
    "intro": "intro|pre-?intro|fade-?in",
    "verse": "verse|pre[- ]?chorus",
    "chorus": "chorus",
    "outro": "outro|fade-?out|ending",
    "instrumental": "instrumental|solo|interlude|break",
    "recapitulation": "recap",
    **{word: word for word in ("bridge", "exposition", "development", "coda", "trio")},
    **{word: word for word in ("refrain", "episode", "theme", "variation")},
}
BAR_COLUMN = re.compile(r"((first|start|from)[ _-]?)?(bars?|measures?|mm?\.?|takt)([ _-]?\w+)?")
LABEL_COLUMNS = ("label", "section", "name", "letter", "function")
JAMS_LEVELS = {"segment_salami_upper": 0, "segment_salami_lower": 1}


def read_truth(path: Path, piece: Piece) -> dict[str, Sections]:
    """Return, in steps, the true sections that each of the `LEVELS` is to be compared with.

    A file with one level gives it for all three. A gap becomes a section with an empty label, and
    sections outside the piece's steps are dropped.
    """
    if path.suffix.lower() == ".jams":
        # Where JAMS has two levels, they are sections and phrases.
        levels = [_in_steps(one, piece, path) for one in _jams_levels(path)]
        levels = levels[:1] * (len(LEVELS) - len(levels)) + levels
    elif table := _bar_table(path):
        levels = _by_bar(*table, piece, path)
    else:
        levels = [_in_steps(read_intervals(path), piece, path)]
    return dict(zip(LEVELS, levels + levels[-1:] * len(LEVELS), strict=False))


def _named(edges: Any, labels: Sequence[str]) -> Sections:
    def function(label: str) -> str:
        words = FUNCTION_WORDS.items()
        return next((name for name, word in words if re.match(word, label, re.IGNORECASE)), "")

    functions = tuple(map(function, labels))
    return Sections(np.asarray(edges, float), tuple(labels), functions * any(functions))


def _in_steps(intervals: list[Event], piece: Piece, path: Path) -> Sections:
    """Times are seconds where the piece has seconds, and otherwise steps counted from 0."""
    if intervals and math.isnan(intervals[-1].end) and intervals[-1].label.lower() in ("", "end"):
        intervals.pop()
    if not intervals:
        raise InputError("holds no sections; expected lines of `start end label`", path)
    times, labels = [intervals[0].start], []
    for interval in intervals:
        if interval.start > times[-1]:
            times.append(interval.start)
            labels.append("")
        times.append(math.inf if math.isnan(interval.end) else interval.end)
        labels.append(interval.label)
    scale = np.arange(piece.steps + 1.0) if piece.seconds is None else piece.seconds
    if 0 < scale[-1] < np.median([interval.start for interval in intervals]):
        unit = "steps" if piece.seconds is None else "seconds"
        cause = f"most sections start after the piece ends at {scale[-1]:g}; are they in {unit}?"
        raise InputError(cause, path)
    edges = to_steps(np.array(times), scale)
    kept = np.flatnonzero(np.diff(edges) > 0)
    return _named(np.append(edges[kept], edges[-1]), [labels[index] for index in kept])


def _jams_levels(path: Path) -> list[list[Event]]:
    """Return the first analysis in the file, from its largest level to its smallest."""
    levels: dict[int, list[Event]] = {}
    try:
        found = json.loads(read_text(path))["annotations"]
        found = [one for one in found if re.match("(multi_)?segment", one["namespace"])]
        layered = [one for one in found if one["namespace"] == "multi_segment"][:1]
        firsts = {one["namespace"]: one for one in reversed(found)}
        for one in layered or [firsts[name] for name in JAMS_LEVELS if name in firsts] or found[:1]:
            rows = one["data"]
            if isinstance(rows, dict):
                rows = [
                    dict(zip(rows, row, strict=True)) for row in zip(*rows.values(), strict=True)
                ]
            for row in rows:
                start, value = float(row["time"]), row["value"]
                level = value["level"] if layered else JAMS_LEVELS.get(one["namespace"], 0)
                label = str(value["label"] if layered else value)
                event = Event(0, start, start + float(row["duration"]), label)
                levels.setdefault(int(level), []).append(event)
    except json.JSONDecodeError as error:
        raise InputError(f"is not JSON: {error.msg}", path, error.lineno) from error
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        raise InputError("is not laid out as a JAMS file is", path) from error
    if not levels:
        raise InputError("has no annotation of segments", path)
    return [_end_to_end(levels[level], path) for level in sorted(levels)]


def _end_to_end(events: list[Event], path: Path) -> list[Event]:
    if not all(math.isfinite(one.end) and one.end >= one.start for one in events):
        raise InputError("has a segment whose time or duration is no length of time", path)
    events = sorted(events)
    starts = [*(one.start for one in events[1:]), math.inf]
    return [
        one._replace(end=following)
        if one.end > following - SLACK_SECONDS or one.end == one.start
        else one
        for one, following in zip(events, starts, strict=True)
    ]


def _bar_table(path: Path) -> tuple[dict[str, int], list[Row]] | None:
    """Return the columns and the rows of a table whose header names bars."""
    rows = list(numeric_rows(read_text(path), path)[0])
    for place, (_, cells) in enumerate(rows):
        if any(parse_number(cell) is not None for cell in cells):
            break
        names = [cell.lower() for cell in cells]
        bars = [column for column, name in enumerate(names) if BAR_COLUMN.fullmatch(name)]
        if bars and not {"start", "time", "seconds", "onset"} & set(names):
            places = {
                "bar": bars,
                "level": [column for column, name in enumerate(names) if name == "level"],
                "label": [names.index(name) for name in LABEL_COLUMNS if name in names],
            }
            return {role: found[0] for role, found in places.items() if found}, rows[place + 1 :]
    return None


def _by_bar(columns: dict[str, int], rows: list[Row], piece: Piece, path: Path) -> list[Sections]:
    if piece.bars is None or not piece.steps:
        raise InputError("gives bars, but the piece has none; give times instead", path)
    starts: dict[float, dict[int, str]] = {}
    for line, cells in rows:
        cell = {name: "".join(cells[column : column + 1]) for name, column in columns.items()}
        # A spreadsheet may write 13 as 1.3E+01, and an analyst as 13a or 13-20.
        value = parse_number(cell["bar"])
        bar = re.match(r"\d{1,9}(?!\d)", cell["bar"] if value is None else f"{value:f}")
        if not bar:
            raise InputError(f"expected a bar number, not {cell['bar'][:40]!r}", path, line)
        if int(bar[0]) > piece.bars.max() + 2:
            cause = f"bar {bar[0]} is past the piece's last bar, {piece.bars.max()}"
            raise InputError(cause, path, line)
        word = cell.get("level", "1").lower()
        level = list(LEVELS).index(word) + 1 if word in LEVELS else parse_number(word)
        if level is None or math.isnan(level):
            cause = (
                f"expected a number or one of {', '.join(LEVELS)} as the level, not {word[:40]!r}"
            )
            raise InputError(cause, path, line)
        starts.setdefault(level, {})[int(bar[0])] = cell.get("label", "")
    if not starts:
        raise InputError("holds no sections; expected lines of `bar,level,label`", path)
    levels = []
    larger: dict[int, str] = {}
    for level in sorted(starts):
        larger = larger | starts[level]
        levels.append(_as_played(larger, piece))
    return levels


def _as_played(starts: dict[int, str], piece: Piece) -> Sections:
    """A section starts whenever the player enters it, or goes back to its first bar."""
    assert piece.bars is not None
    firsts = np.array(sorted(starts))
    owners = np.maximum(np.searchsorted(firsts, piece.bars, "right") - 1, 0)
    again = (np.diff(piece.bars, prepend=0) < 0) & (piece.bars <= firsts[owners])
    edges = np.flatnonzero(again | (np.diff(owners, prepend=-1) != 0))
    return _named([*edges, piece.steps], [starts[bar] for bar in firsts[owners[edges]]])
