"""The compiled core of the index: summaries in all keys, and a rough alignment of codes.

The alignment multiplies nothing. One window becomes a table of what each code would gain at each
of its slots, as a protein does in a sequence search, so it takes microseconds.
"""

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.jit import jit
from suppmapp.versions.alignment.lines import PITCH_CLASSES
from suppmapp.versions.archive.windows import (
    CLASSES_PER_CODE,
    CODES_PER_VOICE,
    LEVELS,
    SPREAD,
    WAVES,
)

CODES = LEVELS**CLASSES_PER_CODE
# Slots are padded to a multiple of this, so that the inner loops are whole vectors.
LANES = 32
_HELD_AT_ONCE = 1024  # With 256, OpenBLAS takes over twice as long.

_WEIGHTS = LEVELS ** np.arange(CLASSES_PER_CODE)
_DIGITS = np.arange(CODES)[:, None] // _WEIGHTS % LEVELS
_LEVELS = (_DIGITS - LEVELS // 2).astype(np.int8)
# [key, group, code]: the row of a voice's table for that code, once it is lowered by the key.
_LOWERED = np.array(
    [
        [
            (group - key) % CODES_PER_VOICE * CODES
            + np.roll(_DIGITS, (group - key) // CODES_PER_VOICE, axis=1) @ _WEIGHTS
            for group in range(CODES_PER_VOICE)
        ]
        for key in range(PITCH_CLASSES)
    ],
    np.uint16,
)


def by_summaries(
    asked: Ints | Floats, summaries: Ints | Floats, held: Ints, least: Floats
) -> tuple[Floats, Ints, Floats]:
    """Compare some summaries with `summaries[held]`, in all keys.

    Returns:
        The (asked, held) cosines in the best key, or 0; the (tries, 3) asked, held and key wherever
        a cosine reaches the asker's `least`, by asker; and those cosines. The held lies higher.
    """
    real, imaginary = asked.astype(np.float32).transpose(2, 1, 0, 3)
    rows = np.stack([real, imaginary, -imaginary, real], axis=2).reshape(6, 2 * len(asked), -1)
    blocks = []
    for first in range(0, len(held), _HELD_AT_ONCE):
        some = summaries[held[first : first + _HELD_AT_ONCE]].astype(np.float32)
        products = rows @ some.reshape(len(some), 6, -1).transpose(1, 2, 0)
        blocks.append(_in_keys(products.reshape(6, len(asked), 2, -1), asked[0].size, least))
        blocks[-1][1][:, 1] += first
    best, tries, cosines = zip(*blocks, strict=True)
    order = np.argsort(np.concatenate([one[:, 0] for one in tries]), kind="stable")
    return np.hstack(best), np.vstack(tries)[order], np.concatenate(cosines)[order]


@jit()
def _in_keys(products: Floats, size: int, least: Floats) -> tuple[Floats, Ints, Floats]:
    """`products` is (6, asked, 2, held): real and imaginary parts, of summaries of this size."""
    _, askers, _, count = products.shape
    waves = (WAVES / (SPREAD**2 * size)).astype(np.float32)
    best, half = np.empty((askers, count), np.float32), PITCH_CLASSES // 2
    # A tritone further on, the even frequencies are the same and the odd ones change their sign.
    lines = np.empty((2, half, count), np.float32)
    tries = np.empty((askers * count * PITCH_CLASSES, 3), np.int32)
    cosines, found = np.empty(len(tries), np.float32), 0
    for asker in range(askers):
        for parity in range(2):
            x0, y0 = products[parity, asker, 0], products[parity, asker, 1]
            x1, y1 = products[parity + 2, asker, 0], products[parity + 2, asker, 1]
            x2, y2 = products[parity + 4, asker, 0], products[parity + 4, asker, 1]
            for key in range(half):
                line, own = lines[parity, key], waves[key, 2 * parity :]
                a0, b0, a1, b1, a2, b2 = own[0], own[1], own[4], own[5], own[8], own[9]
                for at in range(count):
                    real = a0 * x0[at] + a1 * x1[at] + a2 * x2[at]
                    line[at] = real + (b0 * y0[at] + b1 * y1[at] + b2 * y2[at])
        odd, even = lines[0], lines[1]
        for at in range(count):
            top = np.float32(0)
            for key in range(half):
                top = max(top, even[key, at] + abs(odd[key, at]))
            best[asker, at] = top
        for held in range(count):
            for key in range(PITCH_CLASSES if best[asker, held] >= least[asker] else 0):
                sign = np.float32(1 if key < half else -1)
                cosine = even[key % half, held] + sign * odd[key % half, held]
                if cosine >= least[asker]:
                    tries[found, 0], tries[found, 1], tries[found, 2] = asker, held, key
                    cosines[found] = cosine
                    found += 1
    return best, tries[:found].copy(), cosines[:found].copy()


@jit()
def rough_gains(
    asked: Ints, codes: Ints, starts: Ints, held: Ints, keys: Ints, cell: int, bend: int
) -> Ints:
    """Return the gain of the best passage that `asked` shares with each held window in its key."""
    table = _table(asked)
    size, voices = np.uint64(table.shape[1]), np.uint64(asked.shape[1] // CODES_PER_VOICE)
    one, two, three = np.uint64(1), np.uint64(2), np.uint64(3)
    found = np.zeros(len(held), np.int32)
    scores, tops = np.zeros((3, size + two), np.int16), np.zeros(size, np.int16)
    gains = np.zeros(size, np.int8)
    for place in range(len(held)):
        key = keys[place]
        scores[:] = 0
        tops[:] = 0
        now, last, before = np.uint64(0), one, two
        for slot in range(np.uint64(starts[held[place]]), np.uint64(starts[held[place] + 1])):
            for j in range(size):
                gains[j] = -cell
            for voice in range(voices):
                first = voice * np.uint64(CODES_PER_VOICE * CODES)
                a = first + _LOWERED[key, 0, codes[slot, three * voice]]
                b = first + _LOWERED[key, 1, codes[slot, three * voice + one]]
                c = first + _LOWERED[key, 2, codes[slot, three * voice + two]]
                for j in range(size):
                    gains[j] += table[a, j] + table[b, j] + table[c, j]
            for j in range(size):
                bent = np.int16(max(scores[last, j], scores[before, j + one]) - bend)
                score = max(np.int16(max(scores[last, j + one], bent) + gains[j]), np.int16(0))
                scores[now, j + two] = score
                tops[j] = max(tops[j], score)
            now, last, before = before, now, last
        top = np.int16(0)
        for j in range(size):
            top = max(top, tops[j])
        found[place] = top
    return found


@jit()
def _table(asked: Ints) -> Ints:
    """Return int8 (groups * CODES, padded slots): the product of each code with each slot."""
    slots, groups = asked.shape
    size = -(-slots // LANES) * LANES
    table = np.zeros((groups * CODES, size), np.int8)
    levels = np.zeros((CLASSES_PER_CODE, size), np.int8)
    for group in range(groups):
        for slot in range(slots):
            for k in range(CLASSES_PER_CODE):
                levels[k, slot] = _LEVELS[asked[slot, group], k]
        for code in range(CODES):
            a, b, c, d = _LEVELS[code]
            row = table[group * CODES + code]
            for j in range(size):
                row[j] = a * levels[0, j] + b * levels[1, j] + c * levels[2, j] + d * levels[3, j]
    return table
