"""The colours of sections and genres, shared by the report and the library's plots."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import count
from string import ascii_uppercase

import numpy as np

# Paul Tol's light scheme, which colour-blind readers can tell apart and black letters stand out on.
_FIRST = "#77aadd", "#eedd88", "#ee8866", "#99ddff", "#44bb99", "#ffaabb", "#bbcc33"
_LEAST_LIGHT, _MOST_LIGHT = 135, 232  # of 255: legible under black text, and visible on white
_MOST_VIVID = 132  # between the strongest channel and the weakest
_LUMA = 0.299, 0.587, 0.114
_SALIENCE = 2, 4, 3  # how much the eye makes of a difference in red, green and blue


def colours(number: int) -> tuple[str, ...]:
    """Return light colours, each as unlike those before it as possible. None of 1,024 recurs."""
    palette = _palette(min(1024, 1 << max(number - 1, 31).bit_length()))
    return tuple(palette[place % len(palette)] for place in range(number))


def label_colours(labels: Iterable[str]) -> dict[str, str]:
    """Colour all the labels of one piece, from every level at once.

    A capital letter has the same colour in every piece. Variants such as A' and "verse 2" have the
    colour of A and "verse". Any other label, a small letter too, has one of its own.
    """
    stems = {label: _stem(label) for label in labels}
    places = {stem: ascii_uppercase.index(stem) for stem in stems.values() if _is_capital(stem)}
    taken = set(places.values())
    free = (place for place in count() if place not in taken)
    places |= {stem: next(free) for stem in dict.fromkeys(stems.values()) if stem not in places}
    palette = colours(max(places.values(), default=0) + 1)
    return {label: palette[places[stem]] for label, stem in stems.items()}


def _stem(label: str) -> str:
    """A2 is not a variant: it is the letter after Z."""
    return re.sub(r"(?<=[^\W\d]{2})[ _]?\d+$", "", label.rstrip("'\u2032\u2033"))


def _is_capital(stem: str) -> bool:
    return len(stem) == 1 and stem in ascii_uppercase


@cache
def _palette(size: int) -> tuple[str, ...]:
    candidates = np.mgrid[68:256:11, 68:256:11, 68:256:11].reshape(3, -1).T
    light = candidates @ _LUMA
    calm = np.ptp(candidates, axis=1) <= _MOST_VIVID
    candidates = candidates[calm & (light >= _LEAST_LIGHT) & (light <= _MOST_LIGHT)]
    palette, apart = list(_FIRST), np.full(len(candidates), np.inf)
    for place in range(size):
        if place == len(palette):
            palette.append("#" + bytes(candidates[apart.argmax()].tolist()).hex())
        channels = list(bytes.fromhex(palette[place][1:]))
        apart = np.minimum(apart, (candidates - channels) ** 2 @ _SALIENCE)
    return tuple(palette)
