"""Novel-segment detection from the column sums of MaPP (Savard et al. 2020, section 5.1)."""

from dataclasses import dataclass

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.errors import require
from suppmapp.options.boundaries import NoveltyOptions
from suppmapp.piece import Piece
from suppmapp.representations.diagrams import SnlDiagram
from suppmapp.representations.mapp import mapp


@dataclass(frozen=True)
class Novelty:
    """Where a piece has little repeated structure.

    Attributes:
        boundaries: Rising steps at which the column sums have a minimum.
        novel: (stretches, 2) start and end of each novel stretch, in steps.
        sums: (columns,) the column sums.
        times: (columns,) the middle of each column, in steps.
    """

    boundaries: Ints
    novel: Ints
    sums: Floats
    times: Floats


def novel_segments(
    diagram: SnlDiagram, *, shingle: int, steps: int, options: NoveltyOptions = NoveltyOptions()
) -> Novelty:
    """Find the boundaries and novel stretches of a piece of `steps` steps.

    A piece with no repeat has neither, since nothing in it stands out.
    """
    require(
        diagram.width == max(steps - shingle + 1, 0),
        f"a diagram of {diagram.width} shingles is not of {steps} steps at shingle {shingle}",
    )
    # Only the default normalisation keeps the columns evenly spread over the whole piece.
    plain = SnlDiagram(diagram.starts, diagram.lengths, diagram.width)
    sums = mapp(plain, options=options.for_mapp()).sum(axis=0)
    # A repeat lasts shingle - 1 steps longer than its length, which moves its midpoint by half.
    times = (np.arange(len(sums)) + 0.5) * diagram.width / len(sums) + (steps - diagram.width) / 2
    if not len(diagram.starts):
        return Novelty(np.zeros(0, np.int64), np.zeros((0, 2), np.int64), sums, times)

    minima = _minima(sums, options.prominence * sums.mean())
    boundaries = np.unique(times[minima].round().astype(np.int64))

    # A repeat shows in MaPP only near its midpoint, so the sums are also low inside long repeats.
    # The diagram says how far the stretch with no repeat really reaches.
    at_steps = np.interp(np.arange(steps) + 0.5, times, sums)
    novel = [
        (start, end)
        for start, end in _unrepeated(diagram.starts, diagram.lengths + shingle - 1, steps)
        if end - start >= options.shortest_novel
        and at_steps[start:end].min() <= options.outlier_level * sums.mean()
    ]
    return Novelty(boundaries, np.array(novel, np.int64).reshape(-1, 2), sums, times)


def _minima(values: Floats, prominence: float) -> Ints:
    """SciPy's `find_peaks(-values, prominence=prominence)`, which takes a second to import."""
    edges = np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1], [True]]))
    levels = values[edges[:-1]]  # A flat stretch counts once, at its middle.
    lows = np.flatnonzero((levels[1:-1] < levels[:-2]) & (levels[1:-1] < levels[2:])) + 1
    sides = np.arange(len(levels)) - lows[:, None]
    deeper = levels < levels[lows, None]
    rims = []
    for distances in (-sides, sides):
        reach = np.where(deeper & (distances > 0), distances, len(levels)).min(axis=1)
        within = (distances > 0) & (distances < reach[:, None])
        rims.append(np.where(within, levels, -np.inf).max(axis=1))
    lows = lows[np.minimum(*rims) - levels[lows] >= prominence]
    return (edges[lows] + edges[lows + 1] - 1) // 2


def _unrepeated(starts: Ints, lengths: Ints, steps: int) -> Ints:
    """Return (stretches, 2): the start and end of each run of steps that no repeat covers."""
    opened, closed = (np.bincount(at, minlength=steps + 1) for at in (starts, starts + lengths))
    bare = np.cumsum(opened - closed)[:steps] == 0
    return np.flatnonzero(np.diff(bare, prepend=False, append=False)).reshape(-1, 2)


def novelty_of(
    diagram: SnlDiagram, piece: Piece, *, shingle: int, options: NoveltyOptions
) -> Novelty:
    return novel_segments(diagram, shingle=shingle, steps=piece.steps, options=options)
