"""MEI: the document is reduced to what music21 reads, and the signs are taken from the XML.

music21 drops endings with all their bars, and any note inside editorial markup or a tremolo.
"""

from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, tostring

from music21.mei.base import MeiToM21Converter
from music21.stream import Stream

from suppmapp.errors import InputError
from suppmapp.reading.notation.musicxml import load
from suppmapp.reading.notation.unfolding import Signs, ending_numbers, mark_direction

_MEI = "{http://www.music-encoding.org/ns/mei}"
_WRAPPERS = {"add", "bTrem", "corr", "damage", "ending", "lem", "orig", "rdg", "reg", "section"}
_WRAPPERS |= {"sic", "supplied", "unclear", "graceGrp", "beam", "tuplet"}
# Of no use here, and music21 fails on some of them.
_DROPPED = {"beamSpan", "slur", "tie"}
_SHORTHAND = ("beatRpt", "fTrem", "halfmRpt", "mRpt", "mRpt2", "multiRest", "multiRpt")


def parse(path: Path) -> tuple[Stream[Any], list[Signs]]:
    """Return the notes, and the signs on each bar. Movements follow one another."""
    root = load(path)
    scores = root.findall(f".//{_MEI}music//{_MEI}score")
    if not scores:
        raise InputError("this is not an MEI score: it has no <music> with a <score>")
    for tag in _SHORTHAND:
        if any(score.find(f".//{_MEI}{tag}") is not None for score in scores):
            raise InputError(f"music21 does not read <{tag}>; export the score as MusicXML")
    for group in root.iter(f"{_MEI}graceGrp"):
        for note in group.iter():
            note.set("grace", "unacc")
    # music21 fails on a <tuplet> of rests or long notes, so each member is given its ratio.
    for tuplet in root.iter(f"{_MEI}tuplet"):
        for member in (element for element in tuplet.iter() if "dur" in element.attrib):
            for name, music21_name in (("num", "m21TupletNum"), ("numbase", "m21TupletNumbase")):
                factor = int(member.get(music21_name, 1)) * int(tuplet.attrib[name])
                member.set(music21_name, str(factor))
    endings = {
        measure: ending_numbers(ending.get("n") or ending.get("label", ""))
        for ending in root.iter(f"{_MEI}ending")
        for measure in ending.iter(f"{_MEI}measure")
    }
    opening, *rest = [child for score in scores for child in _unwrapped(score)]
    section = Element(f"{_MEI}section")
    section.extend(rest)
    scores[0][:] = [opening, section]

    if not any("accid.ges" in element.attrib for element in scores[0].iter()):
        _spell_out_accidentals(scores[0])

    measures = section.findall(f"{_MEI}measure")
    signs = [Signs(ending=endings.get(measure, frozenset())) for measure in measures]
    for measure, here in zip(measures, signs, strict=True):
        for mark in measure:
            if mark.tag in (f"{_MEI}dir", f"{_MEI}repeatMark"):
                for text in ("".join(mark.itertext()), mark.get("func", "")):
                    mark_direction(text, ending=here, starting=here)
    return MeiToM21Converter(tostring(root, encoding="unicode")).run(), signs


def _spell_out_accidentals(score: Element) -> None:
    """Apply key signatures and earlier accidentals in the bar, which music21 leaves to the file."""
    keys: dict[str | None, str] = {}
    in_bar: dict[tuple[str | None, str | None], str] = {}
    staff = None
    for element in score.iter():
        tag = element.tag.removeprefix(_MEI)
        if tag in ("scoreDef", "staffDef", "staff"):
            staff, in_bar = None if tag == "scoreDef" else element.get("n"), {}
        signature = element.get("sig") if tag == "keySig" else element.get("keysig")
        if signature := signature or element.get("key.sig"):
            keys = (keys if staff else {}) | {staff: signature}
        if tag != "note":
            continue
        pitch = letter, _ = element.get("pname", "?"), element.get("oct")
        written = next(filter(None, (part.get("accid") for part in element.iter())), None)
        key = keys.get(staff, keys.get(None, "0"))
        altered = ("fcgdaeb" if key[-1] == "s" else "beadgcf")[
            : int(key[0]) if key[0].isdigit() else 0
        ]
        if written:
            in_bar[pitch] = written
        elif pitch in in_bar or letter in altered:
            element.set("accid", in_bar.get(pitch, key[-1]))


def _unwrapped(parent: Element) -> list[Element]:
    """Return the children without the markup around them, and one reading of each variant."""
    children = []
    for child in parent:
        tag = child.tag.removeprefix(_MEI)
        if tag in _DROPPED:
            continue
        if tag in ("app", "choice"):
            preferred = [c for c in child if c.tag.removeprefix(_MEI) in ("lem", "corr", "reg")]
            child[:] = (preferred or list(child))[:1]
        child[:] = _unwrapped(child)
        children += list(child) if tag in _WRAPPERS or tag in ("app", "choice") else [child]
    return children
