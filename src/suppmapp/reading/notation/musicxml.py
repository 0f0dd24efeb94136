"""MusicXML: the signs are read from the XML, and music21 is given the notes.

music21 drops the `<sound>` marks of jumps and merges endings whose brackets are left open.
"""

import re
import zipfile
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from music21.musicxml.xmlToM21 import MusicXMLImporter
from music21.stream import Score

from suppmapp.errors import InputError
from suppmapp.reading.notation.unfolding import Signs, ending_numbers, mark_direction
from suppmapp.reading.notation.written import check_size

# All else is layout, text or ornament, on which music21 spends time and sometimes fails.
_KEPT = {
    "measure": {"note", "backup", "forward", "attributes"},
    "attributes": {"divisions", "time", "staves", "clef", "transpose"},
    "note": {"grace", "chord", "pitch", "unpitched", "rest", "duration", "voice", "staff", "type"}
    | {"dot", "time-modification"},
}


def load(path: Path) -> Element:
    """Return the root element of an XML file, or of the score in a compressed MusicXML file."""
    check_size(path.stat().st_size)
    try:
        if not zipfile.is_zipfile(path):
            return ElementTree.parse(path).getroot()
        with zipfile.ZipFile(path) as archive:
            check_size(sum(member.file_size for member in archive.infolist()))
            container = ElementTree.fromstring(archive.read("META-INF/container.xml"))
            name = next(e.attrib["full-path"] for e in container.iterfind(".//{*}rootfile"))
            return ElementTree.fromstring(archive.read(name))
    except ElementTree.ParseError as error:
        kind = "a complete zip archive" if path.suffix.lower() == ".mxl" else "well-formed XML"
        raise InputError(f"this is not {kind}: {error}", path, error.position[0]) from error
    except (KeyError, StopIteration, zipfile.BadZipFile) as error:
        raise InputError(f"the archive holds no readable score: {error}", path) from error


def parse(path: Path) -> tuple[Score, list[Signs]]:
    """Return the notes, and the signs on each bar."""
    root = load(path)
    if root.tag == "score-timewise":
        raise InputError("timewise MusicXML is not read; export the score again as partwise")
    if root.tag != "score-partwise":
        raise InputError(f"this is not a MusicXML score: its root element is <{root.tag}>")
    parts = root.findall("part")
    signs = [Signs() for _ in range(max(map(len, parts), default=0) + 1)]
    listed = {entry.get("id") for entry in root.iter("score-part")}
    for part in parts:
        if part.get("id") not in listed | {None}:
            raise InputError(f"part {part.get('id')!r} is missing from the <part-list>")
        _mark_signs(part, signs)
    for tag, kept in _KEPT.items():
        for element in root.iter(tag):
            element[:] = [child for child in element if child.tag in kept]
    importer = MusicXMLImporter()
    importer.xmlRootToScore(root, importer.stream)
    return importer.stream, signs


def _mark_signs(part: Element, signs: list[Signs]) -> None:
    bracket: frozenset[int] = frozenset()
    for measure, here, following in zip(part.iter("measure"), signs, signs[1:], strict=False):
        starting = here
        closes = False
        for element in measure:
            if element.tag == "note":
                starting = following
            elif element.tag in ("direction", "sound", "barline"):
                _mark_jumps(element, here, starting)
            for ending in element.iterfind("ending"):
                if ending.get("type") != "start":
                    closes = True
                elif re.fullmatch(r"[\d\s.,-]*\d[\s.]*", ending.text or ""):
                    # The printed number is the one that a musician follows.
                    bracket = ending_numbers(ending.text or "")
                else:
                    bracket = ending_numbers(ending.get("number", ""))
            for sign in element.iterfind("repeat"):
                if sign.get("direction") == "forward":
                    (following if element.get("location") == "right" else here).opens = True
                else:
                    here.times, closes = max(int(sign.get("times") or 2), 1), True
        here.ending = here.ending or bracket
        if closes:
            bracket = frozenset()


def _mark_jumps(element: Element, here: Signs, starting: Signs) -> None:
    """Note what a direction says in words and symbols, and what it tells a player program."""
    told = {name for sound in element.iter("sound") for name, v in sound.items() if v != "no"}
    words = " ".join(child.text or "" for child in element.iter("words"))
    mark_direction(words, ending=here, starting=starting)
    if "dalsegno" in told or "dacapo" in told:
        here.jump = "segno" if "dalsegno" in told else "capo"
    here.fine |= "fine" in told
    here.to_coda |= "tocoda" in told
    # In "D.S. al Coda" and "To Coda", a symbol is part of the wording and marks no place.
    if not ((words or told) and (here.jump or here.to_coda)):
        told |= {child.tag for child in element.iter()}
    (starting if element.tag == "barline" else here).segno |= "segno" in told
    starting.coda |= "coda" in told
