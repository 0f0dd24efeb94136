"""Distances between pieces' summaries of harmony, in the key that suits each pair best."""

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.representations.harmony import MEMORIES, PITCH_CLASSES, VIEW_NORM
from suppmapp.versions.archive.scan import by_summaries
from suppmapp.versions.archive.windows import SPREAD, WAVES, by_interval

# This transform keeps products, and its multiples of 2**-11 keep float32 exact.
_BASIS = np.rint(WAVES * np.sqrt([2] * 10 + [1, 1]) / np.sqrt(PITCH_CLASSES) * 2**11) / 2**11
_ASKED_AT_ONCE = 256


def harmony_distances(a: Ints, b: Ints) -> Floats:
    """Return float32 (n, m) cosine distances of (n, views, 144) and (m, views, 144) summaries.

    They are right to about 0.001, and the same to the bit in any batch. A zero summary is at 1
    from all others.
    """
    ours, theirs = _spectra(a), _spectra(b)
    held, never = np.arange(len(b)), np.full(_ASKED_AT_ONCE, np.inf, np.float32)
    firsts = range(0, len(a), _ASKED_AT_ONCE)
    best = [by_summaries(ours[at:][:_ASKED_AT_ONCE], theirs, held, never)[0] for at in firsts]
    # The index takes for granted that a summary's values have a spread of its own.
    return np.maximum(
        1 - np.vstack(best) * np.float32((SPREAD * PITCH_CLASSES / VIEW_NORM) ** 2), 0
    )


def _spectra(summaries: Ints) -> Floats:
    """Return (n, 6, 2, features), as the summaries of windows are."""
    tables = summaries.reshape(-1, PITCH_CLASSES**2).take(by_interval(PITCH_CLASSES), axis=1)
    spectra = np.rint(_BASIS.T.astype(np.float32) @ tables.astype(np.float32))
    by_view = spectra.reshape(len(summaries), len(MEMORIES), 6, 2, PITCH_CLASSES)
    return by_view.transpose(0, 2, 3, 1, 4).reshape(len(summaries), 6, 2, -1)
