"""What an ABC note sounds like, given the key, the bar's accidentals and any transposition."""

import re
from dataclasses import dataclass, field

from suppmapp.errors import InputError
from suppmapp.reading.notation.written import PITCH_CLASSES, key_signature

# An accidental, which may be a fraction of a semitone; the letter; its octave marks.
PITCH = r"(\^\^|__|[\^_](?:\d*/\d*)?|=)?([A-Ga-g])([,']*)"

# How many fifths each mode's signature lies from the major's.
_MODES = {"lyd": 1, "maj": 0, "ion": 0, "mix": -1, "dor": -2, "min": -3, "aeo": -3, "m": -3}
_MODES |= {"phr": -4, "loc": -5}
_KEY = re.compile(
    r"([A-G]|[a-g](?=[#b]?(?:\W|$|m)))([#b♯♭]?)\s*"
    r"(?i:(maj|min|ion|dor|phr|lyd|mix|aeo|loc)[a-z]*|(m)(?![a-z]))?"
)
_CLEF = re.compile(
    r"(?:^|\s)(?:clef\s*=\s*([A-Za-z]+)|(treble|bass|bari\w*|alto|tenor|mezzo|soprano|perc|none))"
    r"\d?([+-](?:8|15))?(?!\w)"
)
_SETTING = re.compile(r"([a-z]{1,12})\s*=\s*(\S+)")


@dataclass
class Pitches:
    """One voice's settings. Accidentals are in semitones, by letter or by natural MIDI pitch."""

    signature: dict[str, int] = field(default_factory=dict)
    accidentals: dict[str | int, int] = field(default_factory=dict)
    propagation: str = "pitch"
    # Each of clef, octave, transpose and the like replaces its own earlier value, and all add up.
    shifts: dict[str, int] = field(default_factory=dict)
    drum_clef: bool = False
    drum_channel: bool = False

    def alteration(self, sign: str, letter: str, natural: int) -> int:
        """Return the semitones by which a note is raised, and remember a written accidental."""
        scope = natural if self.propagation == "octave" else letter
        if not sign:
            return self.accidentals.get(scope, self.signature.get(letter, 0))
        if self.propagation != "not":
            self.accidentals[scope] = _semitones(sign)
        return _semitones(sign)

    def set_key(self, value: str) -> None:
        """Apply a `K:` field, which may also hold what a `V:` field does."""
        signature = None
        rest = value
        if value[:2] in ("HP", "Hp"):
            signature, rest = key_signature(2), value[2:]
        elif value.lower().startswith("none"):
            signature, rest = {}, value[4:]
        elif not _CLEF.match(value) and (key := _KEY.match(value)):
            fifths = (
                "FCGDAEB".index(key[1].upper()) - 1 + _MODES[(key[3] or key[4] or "maj").lower()]
            )
            fifths += 7 if key[2] in ("#", "♯") else -7 if key[2] else 0
            signature, rest = key_signature(fifths), value[key.end() :]
        elif value and not (_CLEF.match(value) or _SETTING.match(value) or value[0] in "^_="):
            raise InputError(f"K:{value[:40]} is not a key")
        if re.search(r"\bexp\b", rest):
            signature, rest = {}, rest.replace("exp", " ")
        if signature is not None:
            self.signature, self.accidentals = signature, {}
        self.set_voice(rest)
        written = re.findall(PITCH, re.sub(r'[a-z]{2,}=("[^"]*"|\S*)', " ", rest))
        self.signature |= {letter.upper(): _semitones(sign) for sign, letter, _ in written if sign}

    def set_voice(self, value: str) -> None:
        """Apply the clef and transposition in a field, from which names in quotes are dropped."""
        value = re.sub(r'"[^"]*"', '""', value)
        if clef := _CLEF.search(value):
            self.drum_clef = (clef[1] or clef[2]) in ("perc", "P")
            self.shifts["clef"] = {"+8": 12, "-8": -12, "+15": 24, "-15": -24}.get(clef[3], 0)
        for name, setting in _SETTING.findall(value):
            notes = [
                natural(*note[1:]) + _semitones(note[0]) for note in re.findall(PITCH, setting)
            ]
            if name in ("transpose", "t", "octave") and re.fullmatch(r"[+-]?\d{1,3}", setting):
                self.shifts[name[0]] = int(setting) * (12 if name == "octave" else 1)
            elif name in ("sound", "shift") and notes:
                self.shifts[name] = [*notes, 72][1] - notes[0]
            elif name == "instrument" and re.fullmatch(rf"{PITCH}(/{PITCH})?", setting):
                self.shifts["sound"] = notes[-1] - 72

    def instruct(self, value: str) -> None:
        """Apply an `I:` field or `%%` directive."""
        match value.replace("=", " ").split():
            case ["propagate-accidentals", "not" | "octave" | "pitch" as scope, *_]:
                self.propagation = scope
            case ["MIDI", name, amount, *_] if re.fullmatch(r"[+-]?\d{1,3}", amount):
                if name == "channel":
                    self.drum_channel = int(amount) == 10
                elif name in ("transpose", "rtranspose"):
                    earlier = self.shifts.get("MIDI", 0) if name == "rtranspose" else 0
                    self.shifts["MIDI"] = earlier + int(amount)
            case ["clef" | "octave", *_]:
                self.set_voice(re.sub(r"[ =]+", "=", value, count=1))


def natural(letter: str, octaves: str) -> int:
    """Return the MIDI pitch of a letter with its commas and apostrophes. C is middle C."""
    octave = 5 + letter.islower() + octaves.count("'") - octaves.count(",")
    return 12 * octave + PITCH_CLASSES[letter.upper()]


def _semitones(sign: str) -> int:
    if "/" in sign:
        upper, lower = sign[1:].split("/")
        return round(int(upper[:9] or 1) / (int(lower[:9] or 2) or 1)) * _semitones(sign[0])
    return sign.count("^") - sign.count("_")
