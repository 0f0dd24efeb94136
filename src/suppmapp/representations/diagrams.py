"""Start-end (SE) and start(normalised)-length (SNL) diagrams: one point per repeat."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.options.snl import SnlOptions

if TYPE_CHECKING:
    from suppmapp.repeats.hierarchy import Hierarchy


@dataclass(frozen=True)
class SnlDiagram:
    """Repeats, in shingles, in a piece of `width` shingles, and how their times are normalised."""

    starts: Ints
    lengths: Ints
    width: int
    options: SnlOptions = SnlOptions()

    STORED_TOO = ("points",)  # for those who open the artifact with NumPy alone

    @property
    def points(self) -> Floats:
        """(repeats, 2): normalised start and length."""
        return np.column_stack([self.normalise(self.starts), self.lengths])

    def normalise(self, times: Floats | Ints) -> Floats:
        """Put one time per repeat, such as its start or midpoint, on the axis from 0 to alpha."""
        if not len(times):
            return np.zeros(0)
        kind = self.options.normalisation
        low = times.min() if kind in ("range", "chebyshev") else 0
        high = self.width if kind == "length" else times.max()
        shares = (times - low) / ((high - low) or 1)
        if kind == "chebyshev":
            shares = (1 - np.cos(np.pi * shares)) / 2
        return self.options.alpha * shares


def snl_diagram(hierarchy: "Hierarchy", *, options: SnlOptions = SnlOptions()) -> SnlDiagram:
    """Return the SNL diagram of a hierarchy."""
    return SnlDiagram(hierarchy.starts, hierarchy.lengths, hierarchy.width, options)


def snl_points(diagram: SnlDiagram) -> Floats:
    return diagram.points


def se_diagram(hierarchy: "Hierarchy") -> Floats:
    """Return (repeats, 2): the start and end of each repeat, in shingles."""
    return np.column_stack([hierarchy.starts, hierarchy.starts + hierarchy.lengths]).astype(float)
