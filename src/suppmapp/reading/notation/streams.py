"""Scores that music21 holds. Their repeats and jumps are unfolded here."""

from collections.abc import Sequence
from typing import Any

from music21 import (
    bar,
    chord,
    clef,
    expressions,
    harmony,
    instrument,
    key,
    meter,
    note,
    repeat,
    spanner,
)
from music21.stream import Measure, Opus, Part, Stream

from suppmapp.errors import require
from suppmapp.piece import Mark, Piece
from suppmapp.reading.notation.directions import mark_direction
from suppmapp.reading.notation.parts import Bar, assemble, cut_overfull
from suppmapp.reading.notation.unfolding import Repeats, Signs
from suppmapp.reading.notation.written import play

_DRUM_CHANNEL = 9


def from_stream(stream: Stream[Any], *, repeats: Repeats = "play") -> Piece:
    """Read a music21 score, part or plain stream of notes, which is left as it is."""
    require(not isinstance(stream, Opus), "an Opus holds several scores; pass one of them")
    require(repeats in ("play", "skip"), f"repeats must be 'play' or 'skip', not {repeats!r}")
    brackets = list(stream[spanner.RepeatBracket])
    staves: list[Stream[Any]] = list(stream[Part])
    parts = [_bars(part, brackets) for part in staves or [stream]]
    title = stream.metadata.bestTitle if stream.metadata else None
    return play(assemble(parts, title=title or "", remarks=cut_overfull(parts)), repeats)


def _bars(part: Stream[Any], brackets: Sequence[spanner.RepeatBracket]) -> list[Bar]:
    measures = list(part.getElementsByClass(Measure))
    if not measures:
        return [_Staff(part).read(part, Signs())]
    staff = _Staff(part)
    instruments = list(part.getElementsByClass(instrument.Instrument))
    starts = [float(part.elementOffset(measure)) for measure in measures]
    bars = []
    following = Signs()
    for measure, start, end in zip(measures, starts, [*starts[1:], 0.0], strict=True):
        while instruments and part.elementOffset(instruments[0]) <= start:
            staff.take_up(instruments.pop(0))
        carried, following = following, Signs()
        bars.append(staff.read(measure, following))
        bars[-1].signs.add(carried)
        bars[-1].number = measure.number if measures[-1].number else None
        if end > start:
            bars[-1].length = end - start
    place = {id(measure): i for i, measure in enumerate(measures)}
    for bracket in brackets:
        if under := [place[id(m)] for m in bracket.getSpannedElements() if id(m) in place]:
            for i in range(min(under), max(under) + 1):
                bars[i].signs.ending = frozenset(bracket.numberRange) - {0}
    return bars


class _Staff:
    """Reads one part's bars in order, keeping the meter, clef and instrument in force."""

    def __init__(self, part: Stream[Any]) -> None:
        self.written_pitch = part.atSoundingPitch is False
        self.meter = 0.0
        self.transposition = 0
        self.sharps: int | None = None
        self.drum_clef = self.drum_kit = False

    def take_up(self, played: instrument.Instrument) -> None:
        interval = played.transposition if self.written_pitch else None
        self.transposition = round(interval.semitones) if interval else 0
        pitched = isinstance(played, instrument.PitchedPercussion)
        self.drum_kit = played.midiChannel == _DRUM_CHANNEL and not pitched

    def read(self, measure: Stream[Any], following: Signs) -> Bar:
        """Return the bar. Signs at its end that belong to the next bar go to `following`."""
        result = Bar()
        elements = measure.recurse()
        for element in elements:
            offset = float(elements.currentHierarchyOffset() or 0)
            starting = following if offset else result.signs
            if isinstance(element, harmony.Harmony):
                continue
            if isinstance(element, note.GeneralNote):
                length = float(element.duration.quarterLength)
                result.length = max(result.length, offset + length)
                pitched = isinstance(element, note.Note | chord.Chord)
                if length and pitched and not (self.drum_clef or self.drum_kit):
                    for tone in element.notes if isinstance(element, chord.Chord) else [element]:
                        tied = tone.tie is not None and tone.tie.type in ("stop", "continue")
                        pitch = round(tone.pitches[0].ps) + self.transposition
                        result.notes.append((offset, length, pitch, tied))
            elif isinstance(element, meter.TimeSignature):
                self.meter = float(element.barDuration.quarterLength)
            elif isinstance(element, clef.Clef):
                self.drum_clef = isinstance(element, clef.PercussionClef)
            elif isinstance(element, instrument.Instrument):
                self.take_up(element)
            elif isinstance(element, bar.Repeat):
                if element.direction == "start":
                    starting.opens = True
                else:
                    result.signs.times = element.times or 2
            elif isinstance(element, bar.Barline) and element.type in ("double", "final"):
                starting.marks |= Mark.DOUBLE_BAR
            elif isinstance(element, key.KeySignature):
                starting.marks |= 0 if self.sharps in (None, element.sharps) else Mark.KEY
                self.sharps = element.sharps
            elif isinstance(element, repeat.Segno):
                result.signs.segno = True
            elif isinstance(element, repeat.Coda):
                mark_direction(element.getText() or "coda", ending=result.signs, starting=starting)
            elif isinstance(element, repeat.RepeatExpression):
                mark_direction(element.getText(), ending=result.signs, starting=starting)
            elif isinstance(element, expressions.TextExpression):
                mark_direction(element.content, ending=result.signs, starting=starting)
        result.meter = self.meter
        return result
