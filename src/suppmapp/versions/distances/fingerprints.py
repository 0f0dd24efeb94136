"""Distances between fingerprints, the same to the bit however they are batched.

Trying each shift of the views would take 44 products of two views. After a Fourier transform along
the views, 16 give all shifts. Spectra are rounded, so that float32 holds those products exactly.
"""

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.jit import jit
from suppmapp.representations.fingerprint import VIEW_NORM, VIEWS, WIDTH

# By shift, either way. Playing every repeat doubles the length, which moves each patch on by two
# views, and a da capo on top of that by three. That is rare and leaves few views to compare, so it
# counts for less.
_WEIGHTS = np.array([1.0, 1.0, 1.0, 0.75])
_PERIOD = VIEWS + len(_WEIGHTS) - 1  # odd, and so long that no shift wraps around
_ANGLES = 2 * np.pi / _PERIOD * np.outer(np.arange(1, _PERIOD // 2 + 1), np.arange(VIEWS))
_WAVES = np.vstack([np.full(VIEWS, 0.5**0.5), np.cos(_ANGLES), np.sin(_ANGLES)])
# The sum of a cosine and a sine part must still have a norm below 2**12.
_SCALE = 0.7
# In whole multiples of 2**-12, so that float32 is exact in the transform too.
_BASIS = (np.rint(_WAVES * (2 / _PERIOD) ** 0.5 * _SCALE * 2**12) / 2**12).astype(np.float32)
# Views that overlap have at least this squared norm, unless they are empty.
_LEAST = (_SCALE * VIEW_NORM) ** 2 / 2


def fingerprint_distances(a: Ints, b: Ints) -> Floats:
    """Return (n, m) float32 distances between (n, VIEWS, WIDTH) and (m, VIEWS, WIDTH) fingerprints.

    A distance is, to about 0.001, the cosine distance of the views that overlap at the best
    shift of one piece's views against the other's. It is from 0 to 1, or infinite if either piece
    is empty.
    """
    (left, left_scales), (right, right_scales) = _spectra(a), _spectra(b)
    cosines, sines = slice(1, len(_ANGLES) + 1), slice(len(_ANGLES) + 1, None)
    alike = left @ right.mT
    # Gauss's way to multiply complex numbers with three products.
    mixed = (left[cosines] + left[sines]) @ (right[sines] - right[cosines]).mT
    turns = _ANGLES[:, : len(_WEIGHTS)].T
    best = _best_cosines(alike, mixed, np.cos(turns), np.sin(turns), left_scales, right_scales)
    is_usable = np.outer(left.any(axis=(0, 2)), right.any(axis=(0, 2)))
    return np.where(is_usable, 1 - best.clip(max=1), np.inf)


def _spectra(prints: Ints) -> tuple[Floats, Floats]:
    """Return (waves, n, WIDTH) spectra, and (2, shifts, n) 1 / norm of the last and first views."""
    views = prints.reshape(-1, VIEWS, WIDTH).astype(np.float32)
    spectra = np.rint(_BASIS @ views).transpose(1, 0, 2)
    each = np.vecdot(views, views).T.astype(float)
    ends = np.array([each[::-1].cumsum(axis=0), each.cumsum(axis=0)]) * _SCALE**2
    squares = ends[:, : -len(_WEIGHTS) - 1 : -1].copy()
    squares[:, 0] = np.vecdot(spectra, spectra).sum(axis=0)  # so that a copy is at exactly 0
    return spectra, 1 / np.sqrt(squares.clip(min=_LEAST))


@jit()
def _best_cosines(
    alike: Floats, mixed: Floats, cosines: Floats, sines: Floats, left: Floats, right: Floats
) -> Floats:
    waves, rows, columns = mixed.shape
    best = np.zeros((rows, columns), np.float32)
    for row in range(rows):
        for shift in range(len(_WEIGHTS)):
            even, odd = alike[0, row].astype(np.float64), np.zeros(columns)
            for wave in range(waves):
                real, imaginary = alike[1 + wave, row], alike[1 + waves + wave, row]
                both, cosine, sine = mixed[wave, row], cosines[shift, wave], sines[shift, wave]
                for at in range(columns):
                    even[at] += (real[at] + imaginary[at]) * cosine
                    odd[at] += (real[at] - imaginary[at] + both[at]) * sine
            last, first = left[0, shift, row], left[1, shift, row]
            for at in range(columns):
                on = (even[at] - odd[at]) * (last * right[1, shift, at])
                back = (even[at] + odd[at]) * (first * right[0, shift, at])
                best[row, at] = max(best[row, at], max(on, back) * _WEIGHTS[shift])
    return best
