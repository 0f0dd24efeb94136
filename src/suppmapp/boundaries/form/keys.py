"""The key of a passage, by its likeness to a profile of each major and minor key."""

from functools import cache

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.boundaries.form.cells import PITCH_CLASSES, Cells, unit

# How much each degree of the scale is used: Sapp's (2011) simple weights.
_MAJOR = [2, 0, 1, 0, 1, 1, 0, 2, 0, 1, 0, 1]
_MINOR = [2, 0, 1, 1, 0, 1, 0, 2, 1, 0, 0.5, 0.5]
# (24, 12): the major keys from C, and then the minor keys.
PROFILES: Floats = unit(
    np.array(
        [np.roll(mode, tonic) - np.mean(mode) for mode in (_MAJOR, _MINOR) for tonic in range(12)]
    )
).astype(np.float32)
# The line of fifths, from the major key with eight flats.
_FIFTHS = [note + sign for sign in ("b", "", "#") for note in "FCGDAEB"]
MOST_ACCIDENTALS = 8
# In audio, each note also sounds about this much of its fifth. NNLS chroma is rid of that.
OVERTONE = 0.2
BASS_WEIGHT = 0.3
# What the key of the whole piece gains in a section, in the first and the last, and in a recording,
# which tells less of a passing key.
HOME_GAIN, OUTER_HOME_GAIN, RECORDED_HOME_GAIN = 0.05, 0.2, 0.4
# What the first and last bars each add to the whole. The last bass note only breaks a tie.
END_BARS, END_WEIGHT, LAST_BASS = 4, 0.5, 0.03
# Below this correlation with every profile, a section has no key.
LEAST_FIT = 0.5


def key_tones(cells: Cells) -> Floats:
    """Return (cells, 12). Whether a note sounds tells more of the key than for how long it does."""
    tones = np.sqrt(np.sqrt(cells.harmony - cells.harmony.min(axis=2, keepdims=True)).sum(axis=1))
    tones = unit(tones - tones.mean(axis=1, keepdims=True))
    tones += BASS_WEIGHT * cells.bass.mean(axis=1)
    if cells.recorded and cells.colour.any():
        tones -= OVERTONE * np.roll(tones, 7, axis=1)
    return tones


def home_key(cells: Cells, tones: Floats) -> int:
    """Return the key of a whole piece, as a row of `PROFILES`."""
    span = END_BARS * cells.bar
    whole, first, last = (unit(one.sum(axis=0)) for one in (tones, tones[:span], tones[-span:]))
    bass = np.tile(unit(cells.bass[-cells.bar :].sum(axis=(0, 1))), 2)
    return int((PROFILES @ (whole + END_WEIGHT * (first + last)) + LAST_BASS * bass).argmax())


def _sharps(key: int, near: float) -> int:
    """Return the signature of a key, with flats below 0, that is nearest to another."""
    minor, tonic = divmod(key, PITCH_CLASSES)
    sharps = (7 * tonic - 3 * minor) % PITCH_CLASSES
    usable = (one for one in (sharps, sharps - PITCH_CLASSES) if abs(one) <= MOST_ACCIDENTALS)
    # Six accidentals are F# major, but Eb minor.
    return min(usable, key=lambda one: (abs(one - near), one if minor else -one))


@cache
def key_names(home: int) -> list[str]:
    """Spell the rows of `PROFILES` as in this home key: C# minor goes to G# major, not Ab major."""
    # A minor key has the dominant of its major.
    near = _sharps(home, 0) + 1.5 * (home // PITCH_CLASSES)
    return [
        f"{_FIFTHS[_sharps(key, near) + MOST_ACCIDENTALS + 3 * minor]} {mode}"
        for minor, mode in enumerate(("major", "minor"))
        for key in range(PITCH_CLASSES * minor, PITCH_CLASSES * (minor + 1))
    ]


def section_keys(cells: Cells, parts: Ints, *levels: Ints) -> list[tuple[str, ...]]:
    """Return for the parts and each finer level the key, such as "Eb major", from each cut on.

    A part is in the home key if that holds longest in it, and else in the key in which it opens.
    """
    if not cells.tonal:
        return [("",) * len(cuts) for cuts in (parts, *levels)]
    tones, keys = key_tones(cells), []
    home = home_key(cells, tones)
    for cuts in levels:
        fits = unit(np.add.reduceat(tones, cuts)) @ PROFILES.T
        clear, gains = fits.max(axis=1) >= LEAST_FIT, np.full(len(cuts), HOME_GAIN)
        gains[[0, -1]] = OUTER_HOME_GAIN
        fits[:, home] += RECORDED_HOME_GAIN if cells.recorded else gains
        keys.append(np.where(clear, fits.argmax(axis=1), len(PROFILES)))
    firsts, lengths = levels[0].searchsorted(parts), np.diff(levels[0], append=len(cells))
    held = np.add.reduceat(np.eye(len(PROFILES) + 1)[keys[0]] * lengths[:, None], firsts)
    keys.insert(0, np.where(held[:, home] == held.max(axis=1), home, keys[0][firsts]))
    names = [*key_names(home), ""]
    return [tuple(names[key] for key in level.tolist()) for level in keys]
