"""The key of a passage, by its likeness to a profile of each major and minor key."""

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.boundaries.form.cells import Cells, unit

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
NAMES = np.array(
    [
        f"{tonic} {mode}"
        for tonics, mode in zip(_TONICS, ("major", "minor"), strict=True)
        for tonic in tonics.split()
    ]
)
BASS_WEIGHT = 0.3
# What the key of the whole piece gains in a section, in the first and the last, and in a recording,
# which tells less of a passing key.
HOME_GAIN, OUTER_HOME_GAIN, RECORDED_HOME_GAIN = 0.05, 0.2, 0.4
# What the first and last bars each add to the whole.
END_BARS, END_WEIGHT = 4, 0.5
# Below this correlation with every profile, a section has no key.
LEAST_FIT = 0.5


def key_tones(cells: Cells) -> Floats:
    """Return (cells, 12). Whether a note sounds tells more of the key than for how long it does."""
    tones = np.sqrt(np.sqrt(cells.harmony - cells.harmony.min(axis=2, keepdims=True)).sum(axis=1))
    tones = unit(tones - tones.mean(axis=1, keepdims=True))
    return tones + BASS_WEIGHT * cells.bass.mean(axis=1)


def home_key(cells: Cells, tones: Floats) -> int:
    """Return the key of a whole piece, as a row of `PROFILES`."""
    span = END_BARS * cells.bar
    whole, first, last = (unit(one.sum(axis=0)) for one in (tones, tones[:span], tones[-span:]))
    return int((PROFILES @ (whole + END_WEIGHT * (first + last))).argmax())


def section_keys(cells: Cells, *levels: Ints) -> list[tuple[str, ...]]:
    """Return for each level the key, such as "Eb major", from each of its cuts to the next."""
    if not cells.tonal:
        return [("",) * len(cuts) for cuts in levels]
    tones, keys = key_tones(cells), []
    home = home_key(cells, tones)
    for cuts in levels:
        fits = unit(np.add.reduceat(tones, cuts)) @ PROFILES.T
        clear, gains = fits.max(axis=1) >= LEAST_FIT, np.full(len(cuts), HOME_GAIN)
        gains[[0, -1]] = OUTER_HOME_GAIN
        fits[:, home] += RECORDED_HOME_GAIN if cells.recorded else gains
        keys.append(tuple(np.where(clear, NAMES[fits.argmax(axis=1)], "").tolist()))
    return keys
