"""The tones of chord symbols as lead sheets spell them. Standard library only."""

import re

_WORD = re.compile(r"maj|min|dim|aug|alt|sus[24]?|(?:add[b#]?|no|[b#])?(?:1[13]|[2-79])|[m^ho+]")
# Semitones above the root.
_DEGREES = {2: 2, 3: 4, 4: 5, 5: 7, 6: 9, 7: 10, 9: 2, 11: 5, 13: 9}


def chord_intervals(quality: str) -> tuple[set[int], str]:
    """Return the semitones above the root for what follows it, and any text that is not known."""
    return _intervals(_WORD.findall(quality)), re.sub(r"[:()]", "", _WORD.sub("", quality))


def _intervals(words: list[str]) -> set[int]:
    tones = {1: 0, 3: 4, 5: 7}  # By degree, so that an alteration replaces the plain tone.
    altered = set()
    seventh = 10
    for word in words:
        if word in ("min", "m"):
            tones[3] = 3
        elif word in ("maj", "^"):
            seventh = 11
            if word == "^":
                tones[7] = seventh
        elif word in ("o", "dim"):
            tones[3], tones[5], seventh = 3, 6, 9
        elif word == "h":
            tones |= {3: 3, 5: 6, 7: 10}
        elif word in ("+", "aug"):
            tones[5] = 8
        elif word == "alt":
            tones |= {5: 8, 7: 10}
            altered |= {1, 3, 6}
        elif word.startswith("sus"):
            tones[3] = 2 if word == "sus2" else 5
        elif word.startswith("add"):
            altered.add(_DEGREES[int(word[3:].lstrip("b#"))] + word.count("#") - word.count("b"))
        elif word.startswith("no"):
            tones.pop(int(word[2:]), None)
        elif word[0] in "b#":
            degree = int(word[1:])
            tones.pop(degree, None)
            altered.add(_DEGREES[degree] + (1 if word[0] == "#" else -1))
        elif words == ["5"]:
            del tones[3]
        else:
            degree = int(word)
            # An extension brings the seventh and ninth with it, except in a six-nine chord.
            if degree >= 7 and 6 not in tones:
                tones[7] = seventh
            if degree > 9:
                tones[9] = 2
            if degree != 7:
                tones[degree] = _DEGREES[degree]
    return {*tones.values(), *altered}
