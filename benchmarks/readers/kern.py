"""Compare the notes of the **kern reader with Verovio's, as written and with no repeats.

Usage: python -m benchmarks.readers.kern FILE...
"""

import re
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
import verovio

from suppmapp.reading.notation.humdrum import kern
from suppmapp.reading.notation.humdrum import spines as humdrum

MEI = "{http://www.music-encoding.org/ns/mei}"
ID = "{http://www.w3.org/XML/1998/namespace}id"
NATURALS = dict(zip("cdefgab", (0, 2, 4, 5, 7, 9, 11), strict=True))


class Note(NamedTuple):
    """Times are in quarter notes, to three places."""

    line: int
    onset: float
    length: float
    pitch_class: int


def verovio_notes(path: Path) -> Counter[Note]:
    """Return Verovio's notes. Grace notes and arpeggio signs, which shift onsets, are removed."""
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit()
    toolkit.setOptions({"breaks": "none", "expandNever": True})
    toolkit.loadData(path.read_text(encoding="utf-8", errors="replace"))
    root = ElementTree.fromstring(toolkit.getMEI())
    for parent in root.iter():
        parent[:] = [child for child in parent if not _shifts_time(child)]
        for name in ("dur.ges", "dots.ges") if parent.get("type") == "straddle" else ():
            parent.attrib.pop(name, None)
    pitches = {note.get(ID): _pitch_class(note) for note in root.iterfind(f".//{MEI}note[@pname]")}
    ElementTree.register_namespace("", MEI.strip("{}"))
    toolkit.loadData(ElementTree.tostring(root, encoding="unicode"))
    timemap = toolkit.renderToTimemap()
    onsets = {name: event["qstamp"] for event in timemap for name in event.get("on", [])}
    ends = {name: event["qstamp"] for event in timemap for name in event.get("off", [])}
    names = onsets.keys() & pitches.keys()
    return _count(
        [(_line(name), onsets[name], ends[name] - onsets[name], pitches[name]) for name in names]
    )


def _line(name: str) -> int:
    """Verovio names a note after its line and field, as in `note-L12F2`."""
    return int(re.search(r"L(\d+)|$", name)[1] or 0)


def _shifts_time(element: ElementTree.Element) -> bool:
    # Verovio gives a line of null tokens next to a barline some time, and pads the bar for it.
    padding = element.tag == f"{MEI}space" and element.get("type") == "straddle"
    return padding or element.tag == f"{MEI}arpeg" or "grace" in element.attrib


def _pitch_class(note: ElementTree.Element) -> int:
    marks = {name: value for part in note.iter() for name, value in part.items()}
    accidental = marks.get("accid.ges") or marks.get("accid", "")
    shift = accidental.count("s") + 2 * accidental.count("x") - accidental.count("f")
    return (NATURALS[marks["pname"]] + shift) % 12


class _Tracing(humdrum._Parser):
    """Keeps the line on which each note stands."""

    found: list[tuple]

    def _sound(self, tokens: list[str]) -> None:
        before = len(self.notes)
        super()._sound(tokens)
        for onset, length, pitch, _ in np.reshape(self.notes[before:], (-1, 4)):
            self.found.append((self.line, onset, length, pitch % 12))


def our_notes(path: Path) -> Counter[Note]:
    """Return the notes that the **kern reader finds."""
    parser = _Tracing({"**kern": kern.read_token}, path, None)
    parser.found = []
    parser.read(path.read_text(encoding="utf-8-sig", errors="replace"))
    return _count(parser.found)


def _count(notes) -> Counter[Note]:
    return Counter(Note(*row) for row in (np.asarray(notes) + 1e-5).round(3).tolist())


def main(paths: list[Path]) -> None:
    print(sum(our_notes(path) == verovio_notes(path) for path in paths), "identical")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
