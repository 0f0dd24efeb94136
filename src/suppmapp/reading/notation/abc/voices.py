"""The music lines of an ABC tune, as bars for each voice.

music21 works out keys, pitches and lengths. It is given plain notes only, because it drops a note
with a fermata, takes `[K:D]` for a chord, knows two endings and lets no accidental last a bar.
"""

import re
from dataclasses import dataclass, field

from music21 import abcFormat
from music21.pitch import Pitch

from suppmapp.errors import InputError
from suppmapp.reading.notation.parts import Bar
from suppmapp.reading.notation.unfolding import (
    Signs,
    check_passage_count,
    ending_numbers,
    mark_direction,
)

_NOTE = r"(\^{1,2}|_{1,2}|=)?([A-Ga-g])[,']*(\d*/*\d*)(-?)"
_TOKEN = re.compile(
    rf"""\[(?P<field>[A-Za-z]:[^\]]*)\]
    |"[\^_<>@]?(?P<text>[^"]*)"
    |(?P<delimiter>[!+])(?P<decoration>[^\s!+|"]+)(?P=delimiter)
    |(?P<barline>:*\[?\|[|\]]*:*|::+)(?P<number>\d[\d,-]*)?
    |\[(?P<ending>\d[\d,-]*)
    |\{{[^}}|]*\}}
    |(?P<notes>\[[^\[\]|]*\]\d*/*\d*-?|{_NOTE})
    |(?P<rhythm>\(\d(?::\d?){{0,2}}|>+|<+|[zx]\d*/*\d*)
    |[ZX](?P<rests>\d*)
    |(?P<symbol>[&SO])""",
    re.VERBOSE,
)
_KEY = re.compile(r"([A-G][#b]?)\s*(?i:(maj|min|ion|dor|phr|lyd|mix|aeo|loc)[a-z]*|(m)\b)?")
_METER = re.compile(r"\(?([\d+]+)\)?/([1-9]\d*)")


@dataclass
class Voice:
    """Collects one voice. `plain` is what music21 reads, with a barline for each of `stretches`."""

    plain: list[str] = field(default_factory=list)
    # The bar that each stretch belongs to. Voice overlay (&) gives a bar several.
    stretches: list[Bar] = field(default_factory=lambda: [Bar()])
    bars: list[Bar] = field(default_factory=list)
    parts: dict[str, int] = field(default_factory=dict)
    meter: float = 0.0
    transposition: int = 0
    drums: bool = False
    has_notes: bool = False
    bracket: frozenset[int] = frozenset()
    signature: dict[str, str] = field(default_factory=dict)
    accidentals: dict[str, str] = field(default_factory=dict)
    tied: dict[str, str] = field(default_factory=dict)

    def set_field(self, name: str, value: str) -> None:
        """Apply a field such as `K:D`."""
        if name in "KV":
            if found := re.search(r"\btranspose=(-?\d+)", value):
                self.transposition = int(found[1])
            self.drums |= bool(re.search(r"(^|clef=|\s)perc\b", value))
        if name == "K":
            self._set_key(value)
        elif name == "L":
            if not re.fullmatch(r"[1-9]\d*(/[1-9]\d*)?", value):
                raise InputError(f"L:{value} is not a note length such as 1/8")
            self.plain.append(f"\nL:{value if '/' in value else value + '/1'}\n")
        elif name == "M":
            beats, unit = read_meter(value)
            self.meter = 4 * beats / unit
            # All that music21 needs the meter for is whether (5, (7 and (9 are in compound time.
            self.plain.append(f"\nM:{'6/8' if beats in (6, 9, 12) else '4/4'}\n")
        elif name == "P" and re.fullmatch("[A-Z]", value):
            self._close_bar()
            self.parts.setdefault(value, len(self.bars))
        elif name == "P":
            self._direct(value)

    def _set_key(self, value: str) -> None:
        if key := _KEY.match(value):
            mode = (key[2] or key[3] or "").lower()
            mode = {"ion": "", "aeo": "m"}.get(mode, mode)
            self.plain.append(f"\nK:{'C' if 'exp' in value.split() else key[1] + mode}\n")
        elif value[:2] in ("HP", "Hp"):
            self.plain.append("\nK:D\n")
        elif value.startswith("none"):
            self.plain.append("\nK:C\n")
        elif re.match(r"$|\w+=|treble|bass|alto|tenor|perc", value):
            return
        else:
            raise InputError(f"K:{value} is not a key")
        extra = re.findall(r"(?<![a-z]{3})(\^{1,2}|_{1,2}|=)([A-Ga-g])(?![a-z])", value)
        self.signature = {letter.upper(): sign for sign, letter in extra}

    def add(self, token: re.Match[str]) -> None:
        """Take in a token of a music line, other than a field."""
        if token["notes"]:
            self._add_notes(token["notes"])
        elif rhythm := token["rhythm"]:
            self.plain.append(rhythm.replace("x", "z"))
            self.has_notes |= rhythm[0] in "zx"
        elif barline := token["barline"]:
            self._close_bar()
            if barline.startswith(":") and self.bars:
                colons = len(barline) - len(barline.lstrip(":"))
                self.bars[-1].signs.times = colons + 1 if "|" in barline else 2
            self.stretches[-1].signs.opens |= barline.endswith(":")
            if barline != "|":
                self.bracket = frozenset()
        elif token["rests"] is not None:
            check_passage_count(len(self.bars) + int(token["rests"] or 1))
            for _ in range(int(token["rests"] or 1)):
                self._close_bar()
                self.stretches[-1].length, self.has_notes = self.meter, True
        elif token["symbol"] == "&":
            self.plain.append(" | ")
            self.stretches.append(self.stretches[-1])
        elif words := token["text"] or token["decoration"] or token["symbol"]:
            self._direct({"S": "segno", "O": "coda"}.get(token[0], words))
        if numbers := token["number"] or token["ending"]:
            self._close_bar()
            self.bracket = ending_numbers(numbers)

    def _add_notes(self, text: str) -> None:
        """Write out the accidentals that hold from earlier in the bar or across a tie."""
        chord, _, length = text.rpartition("]")
        tied, self.tied = self.tied, {}
        notes = []
        for sign, letter, own, tie in re.findall(_NOTE, re.sub(r'".*?"|!.*?!', "", chord or text)):
            step = letter.upper()
            if sign:
                self.accidentals[step] = sign
            sign = (
                sign or tied.get(step) or self.accidentals.get(step, self.signature.get(step, ""))
            )
            if tie or text.endswith("-"):
                self.tied[step] = sign
            notes.append(sign + step + own)
        if notes:
            self.plain.append(f"[{''.join(notes)}]{length.rstrip('-')}" if chord else notes[0])
            self.has_notes = True

    def _direct(self, words: str) -> None:
        here, starting = self.stretches[-1].signs, Signs()
        ending = here if self.has_notes or not self.bars else self.bars[-1].signs
        # "Fine" on the first note of a bar still means the end of that bar.
        on_note = not self.has_notes and self.bars and not self.bars[-1].signs.times
        mark_direction(words, ending=here if on_note else ending, starting=starting)
        here.segno |= starting.segno
        if starting.coda:
            here.to_coda, here.coda = self.has_notes, here.coda or not self.has_notes

    def _close_bar(self) -> None:
        if self.has_notes:
            bar = self.stretches[-1]
            bar.meter, bar.signs.ending = self.meter, self.bracket
            self.bars.append(bar)
            self.plain.append(" | ")
            self.stretches.append(Bar())
            self.has_notes = False
            self.accidentals = {}

    def finish(self) -> list[Bar]:
        """Have music21 read the notes, and return the bars."""
        self._close_bar()
        if self.bars:
            # A direction after the last barline.
            self.bars[-1].signs.jump = self.bars[-1].signs.jump or self.stretches[-1].signs.jump
        handler = abcFormat.ABCHandler()
        handler.process("".join(self.plain) + "\n")
        stretches = iter(self.stretches)
        bar, time = next(stretches), 0.0
        for token in handler.tokens:
            if isinstance(token, abcFormat.ABCBar):
                bar, time = next(stretches), 0.0
            elif isinstance(token, abcFormat.ABCNote):
                length, pitches = _sound(token)
                if not self.drums:
                    bar.notes += [(time, length, p + self.transposition) for p in pitches]
                time += length
                bar.length = max(bar.length, time)
        return self.bars


def tokens(line: str) -> list[re.Match[str]]:
    """Return what bears on pitch, time or order in a line of music."""
    return list(_TOKEN.finditer(line))


def read_meter(value: str) -> tuple[int, int]:
    """Return the upper and lower number of an `M:` field; 0 beats where there is no meter."""
    found = _METER.match({"C": "4/4", "C|": "2/2"}.get(value, value).replace(" ", ""))
    return (sum(map(int, re.findall(r"\d+", found[1]))), int(found[2])) if found else (0, 4)


def _sound(token: abcFormat.ABCNote) -> tuple[float, list[int]]:
    length = float(token.quarterLength)
    notes = token.subTokens if isinstance(token, abcFormat.ABCChord) else [token]
    if token.activeTuplet:
        length *= float(token.activeTuplet.tupletMultiplier())
    names = [note.pitchName for note in notes if isinstance(note, abcFormat.ABCNote)]
    return length, [Pitch(name).midi for name in names if name]
