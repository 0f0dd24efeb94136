"""Compare the notes of the **kern reader with Verovio's, as written and with no repeats.

Usage: python -m benchmarks.readers.kern FILE...
"""

import re
import sys
from collections import Counter, defaultdict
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
MODES = {"tremolo": r"\*(X?)tremolo", "rep": r"\*(X?)rep\b"}
CAUSES = {
    "notes under *tremolo or *rep": r"\*(tremolo|rep\b)",
    "an ossia": r"\*>?S/",
    "a chord of unequal notes": r"(?:^|\t)[^\d\s]*(\d+\.*)[^\d\s.][^\t\n]* [^\d\s]*(?!\1[^\d.])\d",
    "no note on a line by a barline": r"^=.*\n(\*.*\n)*[^\d\n*=]*$|^[^\d\n*=]+\n(\*.*\n)*=|qq?r",
    "a mistyped token": r"[A-G]\d+[a-g]|\d[a-gA-G][^\s]*\.|^r\t|816",
    "a voice that enters in mid-bar": r"^[^=*].*\n(\*.*\n)*.*\*\^",
    "invisible notes": r"[a-gA-G][#n-]*[^\s]*yy",
    "a short bar or an odd tuplet": r"\d%\d|\*M\d|^=-",
    "a grace note beside it": r"\dq",
}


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


def differing_lines(ours: Counter[Note], theirs: Counter[Note]) -> list[tuple[int, int]]:
    """Return the lines whose notes differ, and the stretches in which the times drift apart."""
    own, other = defaultdict(list), defaultdict(list)
    for notes, lines in ((ours, own), (theirs, other)):
        for note in sorted(notes.elements()):
            lines[int(note.line)].append(note)
    found, lag, previous = [], 0.0, 1
    for line in sorted(own.keys() | other.keys()):
        lags = [b.onset - a.onset for a, b in zip(own[line], other[line], strict=False)]
        if sorted(note[2:] for note in own[line]) != sorted(note[2:] for note in other[line]):
            found.append((line, line))
        elif any(abs(one - lag) > 0.005 for one in lags):
            found.append((previous, line))
        if lags:
            lag, previous = lags[0], line
    return found


def causes(path: Path, ours: Counter[Note], theirs: Counter[Note]) -> dict[str, list[int]]:
    """Put each difference down to the first cause that is seen in its bars or the bar before."""
    lines = ["", *path.read_text(encoding="utf-8", errors="replace").split("\n")]
    barlines = np.array([0, *(i for i, line in enumerate(lines) if line[:1] == "="), len(lines)])
    broken = {note.line for note in theirs if note.length < 0}
    found = defaultdict(list)
    for first, last in differing_lines(ours, theirs):
        start = barlines[max(barlines.searchsorted(first) - 2, 0)]
        stop = barlines[min(barlines.searchsorted(last), len(barlines) - 1)]
        text = "\n".join(line for line in lines[start : stop + 8] if line[:1] != "!")
        for name, sign in MODES.items():
            switches = re.findall(sign, "\n".join(lines[:start]))
            text += f"\n*{name}" * (bool(switches) and not switches[-1])
        seen = (cause for cause, sign in CAUSES.items() if re.search(sign, text, re.MULTILINE))
        is_broken = any(start <= line <= stop for line in broken)
        found[next(seen, "a negative length in Verovio" if is_broken else "unexplained")].append(
            last
        )
    return found


def main(paths: list[Path]) -> None:
    files: Counter[str] = Counter()
    for path in paths:
        found = causes(path, our_notes(path), verovio_notes(path))
        files.update(list(found) or ["identical"])
        if found:
            print(path.name, {cause: lines[:3] for cause, lines in found.items()}, flush=True)
    print(dict(files.most_common()))


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
