"""MusicXML, MEI and ABC, whose notes music21 parses. Repeats and jumps are unfolded here."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from music21 import bar, chord, clef, expressions, harmony, instrument, meter, note, repeat, spanner
from music21.stream import Measure, Opus, Part, Stream

from suppmapp.errors import InputError, SuppmappError, require
from suppmapp.piece import Piece
from suppmapp.reading.notation import mei, musicxml
from suppmapp.reading.notation.abc import tunes as abc_tunes
from suppmapp.reading.notation.grid import TOLERANCE
from suppmapp.reading.notation.parts import Bar, assemble
from suppmapp.reading.notation.unfolding import Repeats, Signs, mark_direction, unfold
from suppmapp.reading.notation.written import naming, perform

_DRUM_CHANNEL = 9


def read(path: Path, *, repeats: Repeats = "play", tune: str | None = None) -> Piece:
    """Read a score at sounding pitch. `tune` is the `X:` value of one tune in an ABC file."""
    suffix = path.suffix.lower()
    with naming(path):
        with _parsing():
            if suffix == ".abc":
                return abc_tunes.read(path, repeats=repeats, tune=tune)
            stream, signs = mei.parse(path) if suffix == ".mei" else musicxml.parse(path)
        return _play(stream, signs, repeats)


def from_stream(stream: Stream[Any], *, repeats: Repeats = "play") -> Piece:
    """Read a music21 score, part or plain stream of notes, which is left as it is."""
    require(not isinstance(stream, Opus), "an Opus holds several scores; pass one of them")
    require(repeats in ("play", "skip"), f"repeats must be 'play' or 'skip', not {repeats!r}")
    return _play(stream, [], repeats)


@contextmanager
def _parsing() -> Iterator[None]:
    """On a faulty file, music21 raises errors of every kind and warns about layout."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (SuppmappError, OSError):
        raise
    except Exception as error:
        raise InputError(f"music21 cannot read this score: {error}") from error


def _play(stream: Stream[Any], signs: Sequence[Signs], repeats: Repeats) -> Piece:
    brackets = list(stream[spanner.RepeatBracket])
    staves: list[Stream[Any]] = list(stream[Part])
    parts = [_bars(part, brackets) for part in staves or [stream]]
    title = stream.metadata.bestTitle if stream.metadata else None
    remarks = _cut_overfull(parts)
    score = replace(assemble(parts, title=title or ""), remarks=remarks)
    for passage, written in zip(score.passages, signs, strict=False):
        passage.signs.add(written)
    return perform(score, unfold([passage.signs for passage in score.passages], repeats=repeats))


def _cut_overfull(parts: Sequence[Sequence[Bar]]) -> list[str]:
    """Cut bars that rounded tuplets have overfilled, lest all later music fall between beats."""
    cut = set()
    for part in parts:
        for i, written in enumerate(part[:-1]):
            if written.meter and TOLERANCE < written.length - written.meter < 1 - TOLERANCE:
                written.length = written.meter
                cut.add(i + 1 if written.number is None else written.number)
    numbers = ", ".join(map(str, sorted(cut)))
    return (
        [f"bars cut to their meter, being overfull by less than a beat: {numbers}"] if cut else []
    )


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
                    pitches = (round(pitch.ps) + self.transposition for pitch in element.pitches)
                    result.notes += [(offset, length, pitch) for pitch in pitches]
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
