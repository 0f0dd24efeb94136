"""What the names of a table's columns, or rows, say about them. Names are in lower case."""

import re

TIME = re.compile(r"(t|times?|timestamp|start|sec|seconds)([ _(\[]+(s|sec|seconds|time)\W*)?")
_PLACE = re.compile(
    r"(end|duration|(down)?beats?|bars?|measure|frames?|index|step)"
    r"([ _(\[]+(s|sec|seconds|time|number|no|index|in[ _]bar|position)\W*)?"
)
_PITCH = re.compile(r"(?:\w+[ _.:-])?([a-g])[ _-]?(#|♯|s|sharp|b|♭|flat)?(?: ?/ ?[a-g][#♯b♭])?")
_NUMBERED = re.compile(r"(chroma|hpcp|pcp?|cens|crema)\D*\d+\W?")
_NATURALS = dict(zip("cdefgab", (0, 2, 4, 5, 7, 9, 11), strict=True))


def chroma_places(names: list[str]) -> list[int]:
    """Return where the twelve pitch classes stand, from C; empty unless each is named once."""
    found = []
    for place, name in enumerate(names):
        if pitch := _PITCH.fullmatch(name):
            shift = -1 if pitch[2] in ("b", "♭", "flat") else bool(pitch[2])
            found.append(((_NATURALS[pitch[1]] + shift) % 12, place))
    if sorted(pitch_class for pitch_class, _ in found) == list(range(12)):
        return [place for _, place in sorted(found)]
    numbered = [place for place, name in enumerate(names) if _NUMBERED.fullmatch(name)]
    return numbered if len(numbered) == 12 else []


def name_features(names: list[str]) -> bool:
    """Tell whether these names include a time or the twelve pitch classes."""
    return bool(chroma_places(names)) or any(map(TIME.fullmatch, names))


def useful_places(names: list[str]) -> list[int]:
    """Return where the times stand, and then the chroma or else all that may be features."""
    times = [place for place, name in enumerate(names) if TIME.fullmatch(name)]
    others = [i for i, name in enumerate(names) if i not in times and not _PLACE.fullmatch(name)]
    chroma = chroma_places(names)
    # A first column without a name, as pandas writes its index, may hold the times.
    unnamed = [0] if chroma and not times and not names[0] else []
    return times + unnamed + (chroma or others)
