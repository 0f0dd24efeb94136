"""The key of a passage, by its likeness to a profile of each major and minor key."""

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.boundaries.form.cells import Cells, unit
from suppmapp.boundaries.form.similarity import window_means

# How much each degree of the scale is used: Sapp's (2011) simple weights.
_MAJOR = [2, 0, 1, 0, 1, 1, 0, 2, 0, 1, 0, 1]
_MINOR = [2, 0, 1, 1, 0, 1, 0, 2, 1, 0, 0.5, 0.5]
# (24, 12): the major keys from C, and then the minor keys.
PROFILES: Floats = unit(
    np.array(
        [np.roll(mode, tonic) - np.mean(mode) for mode in (_MAJOR, _MINOR) for tonic in range(12)]
    )
).astype(np.float32)
_TONICS = "C Db D Eb E F F# G Ab A Bb B", "C C# D Eb E F F# G G# A Bb B"
NAMES = [
    f"{tonic} {mode}"
    for tonics, mode in zip(_TONICS, ("major", "minor"), strict=True)
    for tonic in tonics.split()
]
# What the bass, the first bar and the whole piece add to a section's own harmony.
BASS_WEIGHT, OPENING_WEIGHT, PIECE_WEIGHT = 0.3, 0.15, 0.5
ENDS_WEIGHTS = np.array([1, 0.5, 0.5])
# Below this correlation with every profile, a section has no key.
LEAST_FIT = 0.5


def home_key(cells: Cells) -> int:
    """Return the key of a whole piece, as a row of `PROFILES`. Its two ends count most."""
    chords, bars = cells.chords + BASS_WEIGHT * cells.bass.mean(axis=1), 4 * cells.bar
    sums = np.array([one.sum(axis=0) for one in (chords, chords[:bars], chords[-bars:])])
    return int((PROFILES @ (ENDS_WEIGHTS @ unit(sums))).argmax())


def section_keys(cells: Cells, cuts: Ints) -> tuple[str, ...]:
    """Return the key, such as "Eb major", of the cells from each cut to the next."""
    if not cells.tonal:
        return ("",) * len(cuts)
    chords = (cells.harmony + BASS_WEIGHT * cells.bass).mean(axis=1)
    own = unit(np.add.reduceat(chords, cuts))
    fits = own @ PROFILES.T
    context = OPENING_WEIGHT * unit(window_means(chords, cells.bar)[1][cuts])
    # A recording tells less of a passing key, and so leans twice as much on the whole.
    context += PIECE_WEIGHT * (1 + cells.recorded) * unit(chords.sum(axis=0))
    best = (fits + context @ PROFILES.T).argmax(axis=1)
    clear = fits.max(axis=1) >= LEAST_FIT
    return tuple(NAMES[key] if sure else "" for key, sure in zip(best, clear, strict=True))
