"""What the networks make of each cell of a piece of any length."""

from typing import NamedTuple

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.boundaries.form.cells import Cells, into_cells
from suppmapp.boundaries.form.cues import find_cues
from suppmapp.boundaries.form.cuts import likely_cuts
from suppmapp.boundaries.form.network import (
    LAYERS,
    NAMES,
    NETWORKS,
    PHRASE,
    SECTION,
    SONG,
    chances,
    fitted,
    forward,
)
from suppmapp.boundaries.form.similarity import Likeness, likeness
from suppmapp.piece import Piece

# A longer piece is read in windows of this many cells, which keeps time and memory linear.
WINDOW, MARGIN = 1024, 96
# Nothing starts in so many frames at the end, where a last chord dies away.
LAST_CHORD = 10
# A guessed bar lasts about so many frames.
USUAL_BAR = 5


class Hearing(NamedTuple):
    """The networks' verdict.

    Attributes:
        phrases, sections: (cells,) the log-odds that one starts with each cell.
        names: (cells, functions) the chance of each function; zero in music that is no song.
        song: The log-odds that it is a song, less the `doubt`.
        alike: The likeness of all cells, unless the piece is longer than a window.
    """

    phrases: Floats
    sections: Floats
    names: Floats
    song: float
    alike: Likeness | None


def hear(cells: Cells, doubt: float = 0) -> Hearing:
    """`doubt` is the log-odds from which the piece is taken for a song."""
    count, done, parts = len(cells), 0, []
    grid = "bars" if cells.barred else "frames"
    # Work grows with the square of a window, so they are no longer than they have to be.
    windows = max(-(-(count - 2 * MARGIN) // (WINDOW - 2 * MARGIN)), 1)
    size = -(-(count + 2 * MARGIN * (windows - 1)) // windows)
    while done < count:
        first = max(min(done - MARGIN, count - size), 0)
        end = count if first + size >= count else first + size - MARGIN
        window = cells[first : first + size] if count > WINDOW else cells
        alike = likeness(window)
        cues = find_cues(window, alike)
        outputs = np.mean([forward(fitted(one), LAYERS[grid], *cues) for one in NETWORKS[grid]], 0)
        parts.append(outputs[done - first : end - first])
        done = end
    outputs = np.concatenate(parts)
    if not cells.barred:
        outputs[-LAST_CHORD:, [PHRASE, SECTION]] = -10
    song = float(outputs[:, SONG].mean()) - doubt
    names = np.exp(outputs[:, NAMES] - outputs[:, NAMES].max(axis=1, keepdims=True))
    names *= (song > 0) / names.sum(axis=1, keepdims=True)
    whole = alike if count <= WINDOW else None
    return Hearing(outputs[:, PHRASE], outputs[:, SECTION], names, song, whole)


def with_frames(heard: Hearing, bars: Cells, frames: Cells) -> Hearing:
    """Average the chances of starts at each bar line with those of the frames nearest to it."""
    other = hear(frames)
    return heard._replace(
        phrases=_averaged(heard.phrases, other.phrases, bars, frames),
        sections=_averaged(heard.sections, other.sections, bars, frames),
    )


def with_bars(heard: Hearing, frames: Cells, piece: Piece) -> Hearing:
    """Hear a song again on the bars that its phrases suggest. Sections then start on those."""
    starts = likely_cuts(chances(heard.phrases), False, likely_cuts(chances(heard.sections), False))
    lines = guess_bars(np.append(starts, len(frames)))
    steps = np.append(frames.starts, piece.steps)
    bars = into_cells(piece, np.interp(lines, np.arange(len(steps)), steps))
    other, firsts = hear(bars, -np.inf), lines.round().astype(np.int64)
    sections = np.full(len(frames), -np.inf)
    sections[firsts[:-1]] = _averaged(other.sections, heard.sections, bars, frames)
    names = (heard.names + other.names.repeat(np.diff(firsts), axis=0)) / 2
    return heard._replace(sections=sections, names=names)


def guess_bars(phrases: Floats | Ints) -> Floats:
    """Divide phrases into bars of the length that most of them hold whole, best in twos or fours.

    Both are edges, in frames.
    """
    lengths, octaves = np.diff(phrases), np.linspace(-0.55, 0.55, 60)
    bars = USUAL_BAR * 2 ** octaves[:, None]
    counts = np.maximum(np.round(lengths / bars), 1)
    # A phrase's ends are known to half a frame, and its tempo drifts by a fiftieth.
    fits = np.exp(-np.square((lengths - counts * bars) / (0.5 + 0.02 * lengths)) / 2)
    fits *= 1 + (counts % 2 == 0) + (counts % 4 == 0)
    places = np.append(0, counts[(fits @ lengths / lengths.sum() - 0.3 * octaves**2).argmax()])
    return np.interp(np.arange(places.sum() + 1), places.cumsum(), phrases)


def _averaged(of_bars: Floats, of_frames: Floats, bars: Cells, frames: Cells) -> Floats:
    """Return log-odds for bars. Each frame's chance goes to the nearest bar line."""
    nearest = np.searchsorted((bars.starts[1:] + bars.starts[:-1]) / 2, frames.starts)
    gathered = np.bincount(nearest, chances(of_frames), len(bars)).clip(0, 1)
    mean = np.clip((chances(of_bars) + gathered) / 2, 1e-6, 1 - 1e-6)
    return np.log(mean / (1 - mean))
