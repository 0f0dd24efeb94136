"""Hit rates of section boundaries, as in MIREX, with windows in steps.

The start and end of the piece are not counted, nor is a boundary less than a step from either.
Each true boundary is hit at most once. If either side has no boundary, every score is 0, as in
mir_eval.
"""

from dataclasses import dataclass

import mir_eval.util
import numpy as np
from numpy.typing import ArrayLike

from suppmapp.arrays import Floats
from suppmapp.piece import Sections

WINDOW = 4
STRICT_WINDOW = 1

# Times converted from seconds carry rounding errors, which must not decide a hit.
_DECIMALS = 5


@dataclass(frozen=True)
class BoundaryScores:
    """Precision, recall and F-measure within 4 steps, and the F-measure within 1."""

    precision: float
    recall: float
    f_measure: float
    strict_f_measure: float


def score_boundaries(estimated: ArrayLike, truth: Sections, steps: int) -> BoundaryScores:
    """Score boundaries, in steps and in any order, against the true sections of a piece."""
    found, wanted = inner_boundaries(estimated, steps), inner_boundaries(truth.edges, steps)
    if not (len(found) and len(wanted)):
        return BoundaryScores(0.0, 0.0, 0.0, 0.0)
    loose, strict = (
        (hits / len(found), hits / len(wanted))
        for window in (WINDOW, STRICT_WINDOW)
        for hits in [len(mir_eval.util.match_events(wanted, found, window))]
    )
    return BoundaryScores(*loose, mir_eval.util.f_measure(*loose), mir_eval.util.f_measure(*strict))


def inner_boundaries(edges: ArrayLike, steps: int) -> Floats:
    """Return the boundaries that count, in rising order."""
    times = np.unique(np.asarray(edges, float).round(_DECIMALS))
    return times[(times >= 1) & (times <= steps - 1)]
