"""The music lines of an ABC tune, as bars for each voice (ABC standard 2.1)."""

import re
from dataclasses import dataclass, field

from suppmapp.errors import InputError
from suppmapp.piece import Mark
from suppmapp.reading.notation.abc.pitches import PITCH, Pitches, natural
from suppmapp.reading.notation.directions import ending_numbers, mark_direction
from suppmapp.reading.notation.parts import Bar
from suppmapp.reading.notation.unfolding import Signs, check_passage_count

_LENGTH = r"\d*/*\d*"
_NOTE = re.compile(rf"{PITCH}({_LENGTH})(\s*\.?-)?")
TOKEN = re.compile(
    rf"""\[(?P<field>[A-Za-z]:[^\]]*)\]
    |"(?P<text>(?:\\"|[^"])*)"
    |\+(?!f+\+)(?P<old_chord>(?:{PITCH}{_LENGTH}\ ?){{2,}})\+
    |(?P<delimiter>[!+])(?P<decoration>[^\s!+|"]+|D\.\ ?[CS]\.[a-zA-Z ]*)(?P=delimiter)
    |(?P<barline>:*\[?\|[|\]]*(?:(?<=\])(?=:+\|)|:*)|::+)(?P<number>\d(?:[,-]?\d)*)?
    |\[(?P<ending>\d(?:[,-]?\d)*)
    |\{{[^}}|]*\}}
    |\[(?P<chord>[^\[\]|]*)\](?P<chord_length>{_LENGTH})
    |(?P<note>{PITCH}{_LENGTH})
    |[zx](?P<rest>{_LENGTH})
    |\((?P<tuplet>[1-9]\d?(?::\d{{0,2}}){{0,2}})
    |(?P<broken>>{{1,3}}|<{{1,3}})
    |[ZX](?P<rests>\d{{0,9}})
    |(?P<symbol>[-&H-Wh-w~])""",
    re.VERBOSE,
)
_METER = re.compile(r"\(?([\d+]{1,20})\)?/([1-9]\d{0,3})")
_DECORATIONS = re.compile(r'".*?"|!.*?!|\{.*?\}')


@dataclass(slots=True)
class _Event:
    """A note, chord or rest. Each tone is its MIDI pitch and whether a tie leads to it."""

    length: float
    tones: list[tuple[int, bool]]


@dataclass
class Voice:
    """Collects one voice. Lengths are in quarter notes."""

    unit: float = 0.5
    meter: float = 0.0
    compound: bool = False
    pitches: Pitches = field(default_factory=Pitches)
    symbols: dict[str, str] = field(default_factory=lambda: {"S": "segno", "O": "coda"})
    bars: list[Bar] = field(default_factory=list)
    parts: dict[str, int] = field(default_factory=dict)
    bracket: frozenset[int] = frozenset()
    # The bar under way, which voice overlay (&) gives several lines of events.
    signs: Signs = field(default_factory=Signs)
    lines: list[list[_Event]] = field(default_factory=lambda: [[]])
    # The alteration of each natural pitch in the last event, and of those among them with a tie.
    last: dict[int, int] = field(default_factory=dict)
    tied: dict[int, int] = field(default_factory=dict)
    tuplets: list[tuple[float, int]] = field(default_factory=list)  # ratio, events to come
    broken: float = 1.0

    @property
    def has_notes(self) -> bool:
        return any(self.lines)

    def set_field(self, name: str, value: str) -> None:
        """Apply a field such as `K:D`."""
        under_way = bool(self.bars)
        if name == "K":
            earlier = dict(self.pitches.signature)
            self.pitches.set_key(value)
            self.signs.marks |= Mark.KEY if under_way and earlier != self.pitches.signature else 0
        elif name == "V":
            self.pitches.set_voice(" ".join(value.split()[1:]))
        elif name == "I":
            self.pitches.instruct(value)
        elif name == "L":
            if not (found := re.match(r"[1-9]\d*(/[1-9]\d*)?", value.replace(" ", ""))):
                raise InputError(f"L:{value[:40]} is not a note length such as 1/8")
            self.unit = 4 * _multiple(found[0])
        elif name == "M":
            beats, unit = read_meter(value)
            self.meter, self.compound = 4 * beats / unit, beats in (6, 9, 12)
        elif name == "Q" and under_way:
            self.signs.marks |= Mark.TEMPO
        elif name == "U":
            symbol, _, meaning = value.partition("=")
            self.symbols[symbol.strip()] = meaning.strip(' !+"')
        elif name == "P" and re.fullmatch("[A-Z]", value):
            self._close_bar()
            self.parts.setdefault(value, len(self.bars))
        elif name == "P":
            self._direct(value)

    def add(self, token: re.Match[str]) -> None:
        """Take in a token of a music line, other than a field."""
        if notes := token["note"] or token["chord"] or token["old_chord"]:
            self._add_notes(notes, _multiple(token["chord_length"] or ""))
        elif token["rest"] is not None:
            self.last, self.tied = {}, {}
            self._add_event(self.unit * _multiple(token["rest"]), [])
        elif token["barline"]:
            self._barline(token["barline"])
        elif tuplet := token["tuplet"]:
            count, time, notes = [*tuplet.split(":"), "", ""][:3]
            usual = {"2": 3, "4": 3, "8": 3, "3": 2, "6": 2}.get(count, 3 if self.compound else 2)
            self.tuplets.append(((int(time or 0) or usual) / int(count), int(notes or count)))
        elif (broken := token["broken"]) and self.lines[-1]:
            short = 0.5 ** len(broken)
            earlier, self.broken = (2 - short, short) if broken[0] == ">" else (short, 2 - short)
            self.lines[-1][-1].length *= earlier
        elif token["rests"] is not None:
            check_passage_count(len(self.bars) + int(token["rests"] or 1))
            for _ in range(int(token["rests"] or 1)):
                self._close_bar()
                self.lines[-1].append(_Event(self.meter or 4.0, []))
        elif token["symbol"] == "-":
            self.tied = self.last
        elif token["symbol"] == "&":
            self.lines.append([])
        elif words := token["text"] or token["decoration"] or self.symbols.get(token[0]):
            self._direct(words.lstrip("^_<>@"))
        if numbers := token["number"] or token["ending"]:
            self._close_bar()
            self.bracket = ending_numbers(numbers)

    def _add_notes(self, text: str, multiple: float) -> None:
        """Add a note or a chord, which is as long as its first note."""
        notes = _NOTE.findall(_DECORATIONS.sub("", text))
        if not notes:
            return
        pitches, held = self.pitches, self.tied
        self.last, self.tied = {}, {}
        shift = sum(pitches.shifts.values())
        tones = []
        for sign, letter, octaves, _, tie in notes:
            plain = natural(letter, octaves)
            alteration = pitches.alteration(sign, letter.upper(), plain)
            if not sign:
                alteration = held.get(plain, alteration)
            self.last[plain] = alteration
            if tie:
                self.tied[plain] = alteration
            tones.append((plain + alteration + shift, plain in held))
        silent = pitches.drum_clef or pitches.drum_channel
        self._add_event(self.unit * multiple * _multiple(notes[0][3]), [] if silent else tones)

    def _add_event(self, length: float, tones: list[tuple[int, bool]]) -> None:
        for ratio, _ in self.tuplets:
            length *= ratio
        self.tuplets = [(ratio, left - 1) for ratio, left in self.tuplets if left > 1]
        self.lines[-1].append(_Event(length * self.broken, tones))
        self.broken = 1.0

    def _barline(self, barline: str) -> None:
        self._close_bar()
        if barline.startswith(":") and self.bars:
            colons = len(barline) - len(barline.lstrip(":"))
            self.bars[-1].signs.times = colons + 1 if "|" in barline else 2
        self.signs.opens |= barline.endswith(":")
        if barline not in ("|", "[|]"):
            self.bracket = frozenset()
            self.signs.marks |= 0 if ":" in barline else Mark.DOUBLE_BAR

    def _direct(self, words: str) -> None:
        here, starting = self.signs, Signs()
        # "Fine" on the first note of a bar still means the end of that bar.
        after_repeat = not self.has_notes and self.bars and self.bars[-1].signs.times
        mark_direction(
            words, ending=self.bars[-1].signs if after_repeat else here, starting=starting
        )
        here.segno |= starting.segno
        here.marks |= starting.marks
        if starting.coda:
            here.to_coda, here.coda = self.has_notes, here.coda or not self.has_notes

    def _close_bar(self) -> None:
        if not self.has_notes:
            return
        self.signs.ending = self.bracket
        bar = Bar(meter=self.meter, signs=self.signs)
        for events in self.lines:
            time = 0.0
            for event in events:
                bar.notes += [(time, event.length, pitch, tied) for pitch, tied in event.tones]
                time += event.length
            bar.length = max(bar.length, time)
        self.bars.append(bar)
        self.signs, self.lines, self.pitches.accidentals = Signs(), [[]], {}

    def finish(self) -> list[Bar]:
        """Return the bars."""
        self._close_bar()
        if self.bars:
            # A direction after the last barline.
            self.bars[-1].signs.jump = self.bars[-1].signs.jump or self.signs.jump
        return self.bars


def read_meter(value: str) -> tuple[int, int]:
    """Return the upper and lower number of an `M:` field; 0 beats where there is no meter."""
    value = value.replace(" ", "")
    found = _METER.match({"C": "4/4", "C|": "2/2"}.get(value.upper(), value))
    return (sum(map(int, re.findall(r"\d+", found[1]))), int(found[2])) if found else (0, 4)


def _multiple(length: str) -> float:
    """Return the units that a length such as `3`, `/`, `//` or `3/2` stands for."""
    if not length:
        return 1.0
    upper, lower = length.partition("/")[0], length.rpartition("/")[2] if "/" in length else ""
    if len(length) > 12 or (lower and not int(lower)):
        raise InputError(f"{length[:40]} is not a note length")
    halvings = length.count("/") - bool(lower)
    return float(int(upper or 1) / int(lower or 1) / 2**halvings)
