"""What all plots share: colours, and time axes in the piece's own bars or seconds."""

from typing import Any

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator

from suppmapp.piece import Piece
from suppmapp.timeline import minutes

# Okabe and Ito's palette, without its black.
COLOURS = "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442"


def given_or_new(ax: Any, **options: Any) -> Any:
    if ax is not None:
        return ax
    from matplotlib import pyplot  # only a caller with no axes needs a backend

    return pyplot.figure(layout="constrained").add_subplot(**options)


def label_time(axis: Axis, piece: Piece | None, suffix: str = "") -> None:
    """Label an axis that runs in steps."""
    unit = "Step"
    values: Any = None
    if piece and piece.seconds is not None:
        unit, values = "Time", piece.seconds
    elif piece and piece.bars is not None and len(piece.bars):
        unit, values = "Bar", piece.bars
        if (np.diff(values) < 0).any():  # written numbers would run backwards at each repeat
            unit, values = (
                "Played bar",
                values[0] + np.cumsum(np.diff(values, prepend=values[0]) != 0),
            )

    def label(step: float, _: Any) -> str:
        value = step if values is None else values[min(max(int(step), 0), len(values) - 1)]
        return minutes(value) if unit == "Time" else str(int(value))

    axis.set_major_locator(MaxNLocator(6, integer=True))
    axis.set_major_formatter(label)
    axis.set_label_text(f"{unit} {suffix}".strip())
