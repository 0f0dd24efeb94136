"""The meter, key and transposition in force on each staff of an MEI score."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

from suppmapp.reading.notation.written import key_signature
from suppmapp.reading.notation.xmltree import Element, number

# Quarter tones, which have other names, go to the semitone nearer the natural.
_ACCIDENTALS = {"s": 1, "f": -1, "ss": 2, "x": 2, "ff": -2, "xs": 3, "sx": 3, "ts": 3, "tf": -3}
_ACCIDENTALS |= {"nf": -1, "ns": 1, "su": 1, "fd": -1, "3qs": 1, "3qf": -1}
_SYMBOLS: dict[Any, tuple[Any, Any]] = {"common": ("4", "4"), "cut": ("2", "2")}


@dataclass(frozen=True)
class Staff:
    """`meter` is in quarter notes, and `signature` in semitones by letter."""

    meter: float = 0.0
    unit: float = 4.0
    signature: dict[str, int] = field(default_factory=dict)
    transposition: int = 0
    drums: bool = False
    ppq: float = 0.0
    duration: str = ""
    octave: str = ""


def semitones(accidental: str) -> int:
    return _ACCIDENTALS.get(accidental, 0)


def staves_by_bar(score: Element) -> list[dict[str, Staff]]:
    """Return for each bar the settings of its staves, by number."""
    common = Staff()
    staves: dict[str, Staff] = {}
    bars: list[dict[str, Staff]] = []
    for element in score.iter("scoreDef", "staffDef", "measure"):
        if element.tag == "scoreDef":
            changes = _changes(element)
            common = replace(common, **changes)
            staves = {n: replace(staff, **changes) for n, staff in staves.items()}
        elif element.tag == "staffDef":
            n = element.get("n") or element.getparent().get("n", "1")
            staves[n] = replace(staves.get(n, common), **_changes(element))
        else:
            for layer in element.xpath("staff/layer[keySig or meterSig or meterSigGrp or clef]"):
                n = layer.getparent().get("n", "1")
                staves[n] = replace(staves.get(n, common), **_changes(layer))
            bars.append(defaultdict(lambda staff=common: staff, staves))  # type: ignore[misc]
            continue
        if bars and next(element.iterancestors("measure"), None) is not None:
            bars[-1].update(staves)
    return bars


def _changes(element: Element) -> dict[str, Any]:
    """Return what a definition sets, in attributes or in children, in any version of MEI."""
    changes: dict[str, Any] = {}
    written = dict(element.attrib)
    for child in element.iterchildren("clef", "meterSig", "keySig", "instrDef", "layerDef"):
        prefix = {"clef": "clef.", "meterSig": "meter.", "keySig": "key."}.get(child.tag, "")
        written |= {prefix + name: value for name, value in child.items()}

    meters = [(s.get("count"), s.get("unit"), s.get("sym")) for s in element.iterfind("*/meterSig")]
    for count, unit, symbol in (
        meters
        if element.find("meterSigGrp") is not None
        else [(written.get("meter.count"), written.get("meter.unit"), written.get("meter.sym"))]
    ):
        count, unit = (count, unit) if count else _SYMBOLS.get(symbol, (None, None))
        if count:
            changes["unit"] = number(unit or "4", element, "meter.unit") or 4
            beats = sum(map(float, re.findall(r"\d{1,4}(?:\.\d+)?", count)))
            changes["meter"] = changes.get("meter", 0) + 4 * beats / changes["unit"]

    if key := re.fullmatch(r"0|(\d+)([sf])", written.get("keysig") or written.get("key.sig", "")):
        changes["signature"] = key_signature(int(key[1] or 0) * (1 if key[2] == "s" else -1))
    if listed := element.findall("keySig/keyAccid"):
        changes["signature"] = {
            sign.get("pname", "").upper(): semitones(sign.get("accid", "")) for sign in listed
        }
    if "trans.semi" in written:
        changes["transposition"] = round(number(written["trans.semi"], element, "trans.semi"))
    if "clef.shape" in written:
        changes["drums"] = written["clef.shape"] == "perc"
    if "ppq" in written:
        changes["ppq"] = number(written["ppq"], element, "ppq")
    if "dur.default" in written:
        changes["duration"] = written["dur.default"]
    if octave := written.get("oct.default") or written.get("octave.default"):
        changes["octave"] = octave
    return changes
