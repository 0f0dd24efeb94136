"""SuPP: a weight times the maximum of one kernel per repeat (equations 1, 2 and 5)."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from suppmapp.arrays import Floats, Ints
from suppmapp.errors import require
from suppmapp.jit import jit
from suppmapp.options.mapp import MappOptions, Width, parse_width
from suppmapp.representations.diagrams import SnlDiagram

Kernel = Callable[[Floats], Floats]

# Densities of unit variance, by distance from the centre.
KERNELS: dict[str, Kernel] = {
    # Capped, since exp() is many times slower where it underflows.
    "gaussian": lambda far: np.exp(-0.5 * np.minimum(far, 20) ** 2) / np.sqrt(2 * np.pi),
    "laplace": lambda far: np.exp(-np.sqrt(2) * np.minimum(far, 140)) / np.sqrt(2),
    "epanechnikov": lambda far: np.maximum(1 - far**2 / 5, 0) * 0.75 / np.sqrt(5),
}

# By the share of the time axis, and of the way from the lower length bound to the upper.
WEIGHTS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "shorter": lambda _, length: 1 - length,
    "longer": lambda _, length: length,
    "flat": lambda _, length: np.ones_like(length),
    "early": lambda time, length: (1 - time) * (1 - length),
    "late": lambda time, length: time * (1 - length),
}

# A kernel is left out of a row where it is below this share of its own peak.
_NEGLIGIBLE = 1e-7
_VALUES_KEPT = 500_000


class Supp:
    """The surface of an SNL diagram. Call it with times and lengths to evaluate it anywhere.

    Repeats of one length share their widths, so among them the nearest in time is the highest.
    The cost therefore grows with the distinct lengths, not with the repeats.
    """

    def __init__(self, diagram: SnlDiagram, *, options: MappOptions = MappOptions()) -> None:
        self.options = options
        self.alpha = diagram.options.alpha
        self._kernel = options.kernel if callable(options.kernel) else KERNELS[options.kernel]
        shift = diagram.lengths / 2 if options.centre == "midpoint" else 0
        centres = diagram.normalise(diagram.starts + shift)
        order = np.lexsort((centres, diagram.lengths))
        self._centres = centres[order]
        self._lengths, firsts = np.unique(diagram.lengths[order], return_index=True)
        self._edges = np.append(firsts, len(order))
        self.time_widths = _widths(options.time_width, self._lengths, diagram.width)
        self.length_widths = _widths(options.length_width, self._lengths, diagram.width)

    def __call__(self, times: ArrayLike, lengths: ArrayLike) -> Floats:
        """Return the height at each (time, length); the two broadcast against each other."""
        at_times, at_lengths = np.broadcast_arrays(
            np.asarray(times, float), np.asarray(lengths, float)
        )
        highest = np.zeros(at_times.size)
        for layer in np.arange(len(self._lengths))[:, None]:
            along_time = self._time_profiles(layer, at_times.ravel())
            gaps = np.abs(at_lengths.ravel() - self._lengths[layer])
            along_length = _density(self._kernel, gaps, self.length_widths[layer])
            highest = np.maximum(highest, along_time[0] * along_length)
        return highest.reshape(at_times.shape) * self._weights(at_times, at_lengths)

    def grid(self, times: ArrayLike, lengths: ArrayLike) -> Floats:
        """Return (lengths, times): the height at every combination, much faster than a call."""
        at_times, at_lengths = (np.asarray(one, float)[:, None] for one in (times, lengths))
        return self.cell_sums(at_times, at_lengths, 1.0)

    def cell_sums(self, times: Floats, lengths: Floats, factor: float) -> Floats:
        """Return (rows, columns): `factor` times the summed heights at each cell's samples.

        `times` is (columns, samples) and `lengths` is (rows, samples).
        """
        at_times, at_lengths = times.ravel(), lengths.ravel()
        gaps = np.maximum(self._lengths - at_lengths.max(), 0) / self.length_widths
        layers = np.flatnonzero(self._kernel(gaps) > _floor(self._kernel))
        # A user's function may change between calls, so its profiles are not kept.
        profiles = _length_profiles if callable(self.options.kernel) else _kept_length_profiles
        profile = profiles(self._kernel, at_lengths.tobytes())
        along_length = map(
            profile, self._lengths[layers].tolist(), self.length_widths[layers].tolist()
        )
        factors = np.full((len(at_lengths), 1), factor)
        return _sum_highest_products(
            np.array([*along_length]).reshape(len(layers), *lengths.shape),
            self._time_profiles(layers, at_times),
            factors * self._weights(at_times[None, :], at_lengths[:, None]),
            len(times),
        )

    def _time_profiles(self, layers: Ints, times: Floats) -> Floats:
        gaps = _gaps_to_nearest(self._centres, self._edges, layers, times)
        return _density(self._kernel, gaps, self.time_widths[layers, None])

    def _weights(self, times: Floats, lengths: Floats) -> Floats:
        if callable(self.options.weight):
            return np.asarray(self.options.weight(times, lengths), float)
        low, high = self.options.length_bounds
        shares = np.clip(times / self.alpha, 0, 1), np.clip((lengths - low) / (high - low), 0, 1)
        return WEIGHTS[self.options.weight](*shares)


def _density(kernel: Kernel, gaps: Floats, widths: Floats | float) -> Floats:
    return kernel(gaps / widths) / widths


def _floor(kernel: Kernel) -> float:
    return _NEGLIGIBLE * kernel(np.zeros(1))[0]


def _length_profiles(kernel: Kernel, samples: bytes) -> Callable[[int, float], Floats]:
    """The profile of a length and width at these samples. All pieces need the same few."""
    at_lengths = np.frombuffer(samples)

    @lru_cache(maxsize=_VALUES_KEPT // len(at_lengths))
    def profile(length: int, width: float) -> Floats:
        heights = _density(kernel, np.abs(at_lengths - length), width)
        return np.where(heights > _floor(kernel) / width, heights, 0)

    return profile


_kept_length_profiles = lru_cache(maxsize=2)(_length_profiles)


def _widths(width: Width, lengths: Ints, shingles: int) -> Floats:
    if callable(width):
        widths = width(lengths, shingles)
    else:
        factor, by_length, by_piece = parse_width(width)
        widths = factor * (lengths if by_length else 1) / (max(shingles, 1) if by_piece else 1)
    widths = np.full(lengths.shape, widths, float)
    require((widths > 0).all(), "widths must be above 0")
    return widths


@jit()
def _gaps_to_nearest(centres: Floats, edges: Ints, layers: Ints, times: Floats) -> Floats:
    """Return (layers, times): the distance to the nearest of each layer's sorted centres."""
    gaps = np.empty((len(layers), len(times)))
    for row, layer in enumerate(layers):
        first, last = edges[layer], edges[layer + 1] - 1
        below = first
        for column, time in enumerate(times):
            while below < last and centres[below + 1] <= time:
                below += 1
            while below > first and centres[below] > time:
                below -= 1
            above = min(below + 1, last)
            gaps[row, column] = min(abs(time - centres[below]), abs(centres[above] - time))
    return gaps


@jit()
def _sum_highest_products(
    along_length: Floats, along_time: Floats, weights: Floats, columns: int
) -> Floats:
    """Return (rows, columns): the weighted maximum over layers of the profiles' product, summed.

    `along_length` is (layers, rows, samples). `weights` has a row for each length, and one column
    or one for each time.
    """
    layers, rows, per_row = along_length.shape
    times, per_column = along_time.shape[1], along_time.shape[1] // columns
    sums, highest, total = np.empty((rows, columns)), np.empty(times), np.empty(times)
    near, heights = np.zeros(layers + 3, np.uint64), np.zeros(layers + 3)
    for row in range(rows):
        total[:] = 0.0
        for sample in range(per_row):
            count = 0
            for layer in range(layers):
                near[count], heights[count] = layer, along_length[layer, row, sample]
                count += heights[count] > 0
            if not count:
                continue
            highest[:] = 0.0
            for spare in range(count, count + 3):
                near[spare], heights[spare] = 0, 0.0
            for at in range(0, count, 4):  # Four layers at once spare stores.
                i, j, k, m = near[at], near[at + 1], near[at + 2], near[at + 3]
                a, b, c, d = heights[at], heights[at + 1], heights[at + 2], heights[at + 3]
                for time in range(times):
                    one = max(a * along_time[i, time], b * along_time[j, time])
                    other = max(c * along_time[k, time], d * along_time[m, time])
                    highest[time] = max(max(highest[time], one), other)
            at = row * per_row + sample
            if weights.shape[1] > 1:
                for time in range(times):
                    total[time] += highest[time] * weights[at, time]
            else:
                weight = weights[at, 0]
                for time in range(times):
                    total[time] += highest[time] * weight
        if per_column == 1:
            for column in range(columns):
                sums[row, column] = total[column]
            continue
        for column in range(columns):
            sums[row, column] = 0.0
            for time in range(column * per_column, (column + 1) * per_column):
                sums[row, column] += total[time]
    return sums
