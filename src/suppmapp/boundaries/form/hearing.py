"""What the networks make of each cell of a piece of any length."""

from typing import NamedTuple

import numpy as np

from suppmapp.arrays import Floats
from suppmapp.boundaries.form.cells import Cells
from suppmapp.boundaries.form.cues import find_cues
from suppmapp.boundaries.form.network import (
    LAYERS,
    NAMES,
    PHRASE,
    SECTION,
    SONG,
    chances,
    fitted,
    forward,
)
from suppmapp.boundaries.form.similarity import Likeness, likeness

# A longer piece is read in windows of this many cells, which keeps time and memory linear.
WINDOW, MARGIN = 1024, 96
# Nothing starts in so many frames at the end, where a last chord dies away.
LAST_CHORD = 10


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
        outputs = forward(fitted(grid), LAYERS[grid], *cues)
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
    nearest = np.searchsorted((bars.starts[1:] + bars.starts[:-1]) / 2, frames.starts)

    def averaged(of_bars: Floats, of_frames: Floats) -> Floats:
        gathered = np.bincount(nearest, chances(of_frames), len(bars)).clip(0, 1)
        mean = np.clip((chances(of_bars) + gathered) / 2, 1e-6, 1 - 1e-6)
        return np.log(mean / (1 - mean))

    return heard._replace(
        phrases=averaged(heard.phrases, other.phrases),
        sections=averaged(heard.sections, other.sections),
    )
