"""MaPP: the volume of SuPP over each cell of a grid (equation 3)."""

import math

import numpy as np

from suppmapp.arrays import Floats
from suppmapp.errors import LimitError
from suppmapp.options.mapp import MappOptions
from suppmapp.representations.diagrams import SnlDiagram
from suppmapp.representations.frobenius import quantise
from suppmapp.representations.supp import Supp

MAX_SAMPLES = 500_000_000

# The midpoint rule errs by about step^2 / 24, with the step in widths: 0.3% at most for each axis.
# Other kernels have corners, and get twice as many samples.
_SAMPLES_PER_WIDTH = 4
_SAMPLES_AT_ONCE = 2_000_000


def mapp(diagram: SnlDiagram, *, options: MappOptions = MappOptions()) -> Floats:
    """Return the (resolution, resolution) MaPP: length rises with the row, time with the column.

    An empty diagram gives zeros.
    """
    size = options.resolution
    if not len(diagram.starts):
        return np.zeros((size, size))
    surface = Supp(diagram, options=options)
    early, late = (surface.alpha * bound for bound in options.time_bounds)
    longest = options.length_bounds[1]
    density = _SAMPLES_PER_WIDTH * (1 if options.kernel == "gaussian" else 2)
    per_column, per_row = (
        math.ceil(density * extent / size / widths.min())
        for extent, widths in (
            (late - early, surface.time_widths),
            (longest, surface.length_widths),
        )
    )
    if per_column * per_row * size**2 > MAX_SAMPLES:
        raise LimitError(
            f"widths this narrow need more than the limit of {MAX_SAMPLES:,} samples for one MaPP"
        )
    times = _midpoints(early, late, size * per_column).reshape(size, per_column)
    lengths = _midpoints(0, longest, size * per_row).reshape(size, per_row)
    area = (late - early) * longest / (times.size * lengths.size)
    at_once = max(_SAMPLES_AT_ONCE // (lengths.size * per_column), 1)
    blocks = [
        surface.cell_sums(times[column : column + at_once], lengths, area)
        for column in range(0, size, at_once)
    ]
    return blocks[0] if len(blocks) == 1 else np.hstack(blocks)


def _midpoints(low: float, high: float, count: int) -> Floats:
    return low + (np.arange(count) + 0.5) * ((high - low) / count)


def rounded_mapp(diagram: SnlDiagram, *, options: MappOptions) -> Floats:
    """MaPP as it is stored and compared."""
    return quantise(mapp(diagram, options=options))
