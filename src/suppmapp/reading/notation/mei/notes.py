"""The sounding pitch of MEI notes, for which Verovio applies no key and no earlier accidental."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from suppmapp.reading.notation.grid import TOLERANCE
from suppmapp.reading.notation.mei.markup import ID, layers, target
from suppmapp.reading.notation.mei.rhythm import Times, time_events
from suppmapp.reading.notation.mei.staves import Staff, semitones
from suppmapp.reading.notation.parts import Bar, Note
from suppmapp.reading.notation.written import PITCH_CLASSES
from suppmapp.reading.notation.xmltree import Element, number


class _OctaveLine(NamedTuple):
    """Its ends are a bar's index and a time in that bar."""

    staves: list[str]
    first: tuple[int, float]
    last: tuple[int, float]
    semitones: int


def fill_bars(
    bars: Sequence[Bar], measures: Sequence[Element], staves: Sequence[dict[str, Staff]]
) -> None:
    """Give the bars their lengths and notes."""
    times = time_events(measures, staves)
    ties = {target(tie.get("endid", "")) for measure in measures for tie in measure.iter("tie")}
    lines = _octave_lines(measures, staves, times)
    readers: dict[str, _StaffReader] = defaultdict(lambda: _StaffReader(ties))
    for i, (bar, measure) in enumerate(zip(bars, measures, strict=True)):
        events = defaultdict(list)
        for (n, voice), layer in layers(measure).items():
            onset = 0.0
            for event in layer.iter("note", "rest", "space", "beatRpt", "halfmRpt"):
                # A grace note takes no time, but its accidental holds.
                onset, length = times.get(event, (onset, 0.0))
                events[n].append((onset, length, voice, event))
                if length and onset + length > bar.length and not _is_bar_rest(event, layer):
                    bar.length = onset + length
        for n, written in events.items():
            written.sort(key=lambda event: round(event[0], 6))
            notes = readers[n].read(written, staves[i][n])
            for line in lines:
                if n in line.staves and line.first[0] <= i <= line.last[0]:
                    notes = [
                        (
                            onset,
                            length,
                            pitch + line.semitones * (line.first <= (i, onset) <= line.last),
                            tied,
                        )
                        for onset, length, pitch, tied in notes
                    ]
            bar.notes += notes


def _is_bar_rest(event: Element, layer: Element) -> bool:
    return bool(event.tag != "note" and event.get("dur") == "1" and len(layer) == 1)


class _StaffReader:
    """Reads one staff's bars in order."""

    def __init__(self, ties: set[str]) -> None:
        self.ties = ties
        self.octave = "4"
        self.latest: dict[int, int] = {}  # The last alteration of each natural pitch.

    def read(self, events: list[tuple[float, float, str, Element]], staff: Staff) -> list[Note]:
        in_bar: dict[int, int] = {}
        voices: dict[str, list[Note]] = defaultdict(list)
        for onset, length, voice, event in events:
            if event.tag in ("beatRpt", "halfmRpt"):
                model = [note for note in voices[voice] if note[0] > onset - length - TOLERANCE]
                voices[voice] += [
                    (time + length, held, pitch, False) for time, held, pitch, _ in model
                ]
            elif event.tag == "note" and not staff.drums:
                signs = event.get("tie") or event.getparent().get("tie", "")
                tied = "t" in signs or "m" in signs or event.get(ID) in self.ties
                pitch = self._pitch(event, staff, in_bar, tied)
                if pitch is not None and length:
                    voices[voice].append((onset, length, pitch + staff.transposition, tied))
        return [note for notes in voices.values() for note in notes]

    def _pitch(self, note: Element, staff: Staff, in_bar: dict[int, int], tied: bool) -> int | None:
        marks = {name: value for part in note.iter("note", "accid") for name, value in part.items()}
        letter = marks.get("pname.ges", marks.get("pname", "")).upper()
        if letter not in PITCH_CLASSES:
            return int(number(marks["pnum"], note, "pnum")) if "pnum" in marks else None
        self.octave = marks.get("oct") or staff.octave or self.octave
        natural = 12 * int(number(self.octave, note, "oct")) + 12 + PITCH_CLASSES[letter]
        if "accid" in marks:
            in_bar[natural] = semitones(marks["accid"])
        alteration = in_bar.get(natural, staff.signature.get(letter, 0))
        if "accid.ges" in marks:
            alteration = semitones(marks["accid.ges"])
        elif tied and "accid" not in marks:
            alteration = self.latest.get(natural, alteration)
        self.latest[natural] = alteration
        if "oct.ges" in marks:
            natural = 12 * int(number(marks["oct.ges"], note, "oct.ges")) + 12 + natural % 12
        return natural + alteration


def _octave_lines(
    measures: Sequence[Element], staves: Sequence[dict[str, Staff]], times: Times
) -> list[_OctaveLine]:
    """Return the octave lines, unless the notes give their own sounding octaves."""
    signs = [(i, sign) for i, measure in enumerate(measures) for sign in measure.iter("octave")]
    if not signs or any("oct.ges" in event.attrib for event in times):
        return []
    places = {
        holder.get(ID): (i, times[note][0], staff.get("n", "1"))
        for i, measure in enumerate(measures)
        for staff in measure.iterfind("staff")
        for note in staff.iter("note", "rest")
        if note in times
        for holder in (note, note.getparent())
    }
    lines = []
    for i, sign in signs:
        ends, numbers = [], sign.get("staff", "").split()
        for by_id, by_beat in (("startid", "tstamp"), ("endid", "tstamp2")):
            if place := places.get(target(sign.get(by_id, ""))):
                ends.append(place[:2])
                numbers = numbers or [place[2]]
            elif beat := re.fullmatch(r"(?:(\d+)m *\+ *)?(\d+\.?\d*)", sign.get(by_beat, "")):
                unit = staves[i][[*numbers, "1"][0]].unit
                ends.append((i + int(beat[1] or 0), (float(beat[2]) - 1) * 4 / unit))
        if len(ends) == 2:
            (first, start), (last, end) = ends
            size = {"15": 24, "22": 36}.get(sign.get("dis"), 12)
            size *= -1 if sign.get("dis.place") == "below" else 1
            lines.append(_OctaveLine(numbers, (first, start - 0.01), (last, end + 0.01), size))
    return lines
