"""The parts, bars and notes of a MusicXML file, at sounding pitch."""

import re
from collections import defaultdict
from pathlib import Path

from suppmapp.errors import InputError
from suppmapp.piece import Mark, Piece
from suppmapp.reading.notation.musicxml.signs import SignReader
from suppmapp.reading.notation.parts import Bar, assemble, cut_overfull
from suppmapp.reading.notation.unfolding import Repeats
from suppmapp.reading.notation.written import PITCH_CLASSES, play
from suppmapp.reading.notation.xmltree import Element, element_error, load, number

# Such staves show music that another staff has, or that is not played.
_SILENT_STAVES = ("ossia", "cue", "alternate")
_TITLES = ("work/work-title", "movement-title", "credit[credit-type='title']/credit-words")


def read(path: Path, *, repeats: Repeats = "play", tune: str | None = None) -> Piece:
    """Read a partwise or timewise score, plain or compressed."""
    root = load(path)
    listed = {entry.get("id"): entry for entry in root.iterfind("part-list/score-part")}
    parts = []
    for name, measures in _measures(root):
        if name is not None and name not in listed:
            raise InputError(f"part {name!r} is missing from the <part-list>")
        parts.append(_Part(listed.get(name)).read(measures))
    titles = (" ".join(root.findtext(place, "").split()) for place in _TITLES)
    title = next(filter(None, titles), "")
    return play(assemble(parts, title=title, remarks=cut_overfull(parts)), repeats)


def _measures(root: Element) -> list[tuple[str | None, list[tuple[str, Element]]]]:
    """Return each part's id, and the number and content of each of its bars."""
    if root.tag.rpartition("}")[2] == "mei":
        raise InputError("this is MEI; give the file the suffix .mei")
    if root.tag not in ("score-partwise", "score-timewise"):
        raise InputError(f"this is not a MusicXML score: its root element is <{root.tag}>")
    parts = [
        (part.get("id"), [(bar.get("number", ""), bar) for bar in part.iterfind("measure")])
        for part in root.iterfind("part")
    ]
    timewise = defaultdict(list)
    for part in root.iterfind("measure/part"):
        timewise[part.get("id")].append((part.getparent().get("number", ""), part))
    if not parts and not timewise:
        raise InputError("the score holds no music, either partwise or timewise")
    return parts or list(timewise.items())


def _is_drum_kit(entry: Element) -> bool:
    instruments = entry.findall("midi-instrument")
    return bool(instruments) and all(
        instrument.findtext("midi-channel", "").strip() == "10"
        and instrument.findtext("midi-program", "1").strip() == "1"
        for instrument in instruments
    )


class _Part:
    """Reads one part's bars in order. Settings are kept by staff number; None is every staff."""

    def __init__(self, entry: Element | None) -> None:
        self.drum_kit = entry is not None and _is_drum_kit(entry)
        self.divisions = 1.0
        self.meter = 0.0
        self.keys: dict[str | None, str | None] = {}
        self.transpositions: dict[str | None, float] = {None: 0}
        self.drum_staves: set[str] = set()
        self.silent_staves: set[str] = set()
        self.repeated_bars = 0  # Under a simile sign, how far back the music is.
        self.signs = SignReader()

    def read(self, measures: list[tuple[str, Element]]) -> list[Bar]:
        bars: list[Bar] = []
        for label, measure in measures:
            bar = self._bar(measure)
            if digits := re.match(r"\s*(\d{1,9})", label):
                bar.number = int(digits[1])
            if not bar.notes and 0 < self.repeated_bars <= len(bars):
                bar.notes = bars[-self.repeated_bars].notes
            bars.append(bar)
        if not any(bar.number for bar in bars):
            for bar in bars:
                bar.number = None
        return bars

    def _bar(self, measure: Element) -> Bar:
        bar = Bar(signs=self.signs.start_bar())
        # Times are kept in quarter notes, because the divisions may change within a bar.
        time = onset = skipped_to = 0.0
        for element in measure:
            tag = element.tag
            if tag == "note":
                onset, time = self._note(element, bar, onset, time)
            elif tag == "backup":
                time = max(time - self._length(element.find("duration")), 0.0)
            elif tag == "forward":
                time += self._length(element.find("duration"))
                skipped_to = max(skipped_to, time)
            elif tag == "attributes":
                self._set(element, bar)
            elif tag in ("direction", "sound", "barline"):
                self.signs.read(element, at_start=time < 1e-6)
        self.signs.end_bar()
        bar.meter = self.meter
        bar.length = max(bar.length, min(skipped_to, self.meter or skipped_to))
        bar.rest = min(bar.rest, self.meter) if bar.rest and self.meter else bar.rest or self.meter
        return bar

    def _length(self, duration: Element | None) -> float:
        if duration is None:
            return 0.0
        return max(number(duration.text, duration), 0) / self.divisions

    def _note(self, note: Element, bar: Bar, onset: float, time: float) -> tuple[float, float]:
        """Add a note or rest. Return its onset, and the time at which the next one starts."""
        children = {child.tag: child for child in note}
        if "grace" in children:
            return onset, time
        if "duration" not in children:
            raise element_error("this <note> has no <duration>", note)
        length = self._length(children["duration"])
        if "chord" not in children:
            onset, time = time, time + length
        pitch = children.get("pitch")
        if pitch is None and not onset and _is_bar_rest(children, length, self.meter):
            bar.rest = max(bar.rest, length)
        elif time > bar.length:
            bar.length = time
        if pitch is None or "cue" in children or self.drum_kit or not length:
            return onset, time
        staff = (children["staff"].text or "").strip() if "staff" in children else "1"
        if staff not in self.drum_staves and staff not in self.silent_staves:
            height = _height(pitch) + self.transpositions.get(staff, self.transpositions[None])
            tied = "tie" in children and note.find("tie[@type='stop']") is not None
            bar.notes.append((onset, length, round(height), tied))
        return onset, time

    def _set(self, attributes: Element, bar: Bar) -> None:
        for element in attributes:
            tag, staff = element.tag, element.get("number")
            if tag == "divisions":
                self.divisions = number(element.text, element)
                if self.divisions <= 0:
                    raise element_error("<divisions> must be above 0", element)
            elif tag == "time":
                self.meter = _meter(element)
            elif tag == "key":
                fifths = element.findtext("fifths")
                if self.keys.get(staff, fifths) != fifths:
                    bar.signs.marks |= Mark.KEY
                self.keys[staff] = fifths
            elif tag == "transpose":
                semitones = sum(
                    factor * number(child.text, child)
                    for name, factor in (("chromatic", 1), ("octave-change", 12))
                    for child in element.iterfind(name)
                )
                self.transpositions = (self.transpositions if staff else {}) | {staff: semitones}
            elif tag == "clef":
                drums = element.findtext("sign", "").strip() == "percussion"
                (self.drum_staves.add if drums else self.drum_staves.discard)(staff or "1")
            elif tag == "staff-details" and (kind := element.findtext("staff-type")):
                silent = kind.strip() in _SILENT_STAVES
                (self.silent_staves.add if silent else self.silent_staves.discard)(staff or "1")
            elif tag == "measure-style":
                for sign in element.iterfind("measure-repeat"):
                    starts = sign.get("type") == "start"
                    self.repeated_bars = int(number(sign.text or "1", sign)) if starts else 0


def _is_bar_rest(children: dict[str, Element], length: float, meter: float) -> bool:
    """Tell a rest that stands for the whole bar, however long the other parts make that."""
    if "rest" not in children:
        return False
    if children["rest"].get("measure") == "yes":
        return True
    return length >= meter > 0 and ("type" not in children or children["type"].text == "whole")


def _height(pitch: Element) -> float:
    height = 12.0
    for child in pitch:
        if child.tag == "step":
            step = (child.text or "").strip().upper()
            if step not in PITCH_CLASSES:
                raise element_error(f"<step> must be a letter from A to G, not {step[:9]!r}", child)
            height += PITCH_CLASSES[step]
        elif child.tag == "octave":
            height += 12 * number(child.text, child)
        elif child.tag == "alter":
            height += number(child.text or "0", child)
    return height


def _meter(time: Element) -> float:
    """Return the quarter notes in a bar, such as 3+2/8 or 2/4 + 3/8; 0 if there is no meter."""
    meter = 0.0
    for beats, unit in zip(time.iterfind("beats"), time.iterfind("beat-type"), strict=False):
        if lower := re.search(r"[1-9]\d{0,3}", unit.text or ""):
            upper = re.findall(r"\d{1,4}(?:\.\d+)?", beats.text or "")
            meter += 4 * sum(map(float, upper)) / int(lower[0])
    return meter
