"""What all plots share: colours, and time axes in the piece's own bars or seconds."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import FixedLocator, MaxNLocator

from suppmapp.arrays import Floats, Ints
from suppmapp.piece import Piece
from suppmapp.timeline import minutes

# For lines and points: Okabe and Ito's palette, without its black.
COLOURS = "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442"

_MOST_TICKS = 5
_FAR = 1e6
_TIME_STRIDES = 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1200, 3600, 7200


def given_or_new(ax: Any, **options: Any) -> Any:
    if ax is not None:
        return ax
    from matplotlib import pyplot  # only a caller with no axes needs a backend

    return pyplot.figure(layout="constrained").add_subplot(**options)


def label_time(axis: Axis, piece: Piece | None, suffix: str = "") -> None:
    """Label an axis that runs in steps. For a performance, it is also spaced by the seconds."""
    unit = "Step"
    if piece and piece.steps and piece.seconds is not None:
        unit = "Time"
        _space_by_seconds(axis, piece.seconds)
    elif piece and piece.steps and piece.bars is not None:
        unit = "Bar"
        _tick_bars(axis, piece.bars)
    else:
        axis.set_major_locator(MaxNLocator(_MOST_TICKS, integer=True))
    axis.set_label_text(f"{unit} {suffix}".strip())


def _space_by_seconds(axis: Axis, seconds: Floats) -> None:
    # Beyond the ends, which the view may pass, a step lasts a second.
    steps = np.r_[-_FAR, np.arange(len(seconds)), len(seconds) + _FAR]
    edges = np.r_[seconds[0] - _FAR, seconds, seconds[-1] + _FAR]
    to_seconds = partial(np.interp, xp=steps, fp=edges)
    to_steps = partial(np.interp, xp=edges, fp=steps)
    ax: Any = axis.axes
    set_scale = ax.set_xscale if axis is ax.xaxis else ax.set_yscale
    set_scale("function", functions=(to_seconds, to_steps))
    least = (seconds[-1] - seconds[0]) / _MOST_TICKS
    stride = next((one for one in _TIME_STRIDES if one >= least), least)
    times = np.arange(np.ceil(seconds[0] / stride) * stride, seconds[-1], stride)
    axis.set_major_locator(FixedLocator(np.interp(times, edges, steps).tolist()))
    axis.set_major_formatter(lambda step, _: minutes(float(to_seconds(step))))


def _tick_bars(axis: Axis, bars: Ints) -> None:
    """Numbers are as written, so they recur where a repeat is played. An upbeat gets none."""
    starts = np.flatnonzero(np.diff(bars, prepend=bars[0] - 1))
    lengths = np.diff(starts, append=len(bars))
    starts = starts[lengths > np.median(lengths) / 2]
    stride = 1 << ((len(starts) - 1) // (_MOST_TICKS + 1)).bit_length()
    axis.set_major_locator(FixedLocator(starts[::stride].tolist()))
    axis.set_major_formatter(lambda step, _: str(bars[np.clip(int(step), 0, len(bars) - 1)]))
