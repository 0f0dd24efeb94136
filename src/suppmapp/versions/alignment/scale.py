"""The scale on which evidence is shown as a distance."""

import numpy as np

from suppmapp.arrays import Floats
from suppmapp.options.alignment import AlignmentOptions

_STEEPNESS = 1 / AlignmentOptions().max_distance - 1


def to_distance(evidence: Floats | float) -> Floats:
    """Return 1 for no evidence, the default `max_distance` for 1, and 0 for identical music."""
    return np.asarray(1 / (1 + _STEEPNESS * np.square(evidence)))
