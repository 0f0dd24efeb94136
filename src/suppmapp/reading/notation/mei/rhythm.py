"""When each note and rest of an MEI score starts and ends, as Verovio times them.

Verovio is given the layers alone, with every length that a file may leave unsaid written out.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from copy import deepcopy
from fractions import Fraction
from typing import Any

import verovio
from lxml import etree

from suppmapp.errors import InputError
from suppmapp.reading.notation.mei.markup import ID, layers, target
from suppmapp.reading.notation.mei.staves import Staff
from suppmapp.reading.notation.xmltree import Element, element_error, number

_EVENTS = ("note", "chord", "rest", "space", "beatRpt", "halfmRpt")
_DURATIONS = {"maxima", "long", "breve", *(str(2**power) for power in range(12))}
_TIMED = ("dur", "dots", "dur.ges", "dots.ges")
# Events that take time: no grace notes, and a chord in place of its notes.
_TIMED_EVENTS = etree.XPath(
    f".//*[{' or '.join(f'self::{tag}' for tag in _EVENTS)}]"
    "[not(@grace or parent::chord or ancestor::graceGrp or note[1]/@grace)]"
)
_DOCUMENT = (
    '<mei xmlns="http://www.music-encoding.org/ns/mei" meiversion="5.0">'
    "<music><body><mdiv>{}</mdiv></body></music></mei>"
)

Times = dict[Element, tuple[float, float]]


def time_events(measures: Sequence[Element], staves: Sequence[dict[str, Staff]]) -> Times:
    """Return the onset in its bar and the length of each note and rest, in quarter notes."""
    lines: dict[tuple[str, str], list[tuple[int, Element]]] = defaultdict(list)
    for i, measure in enumerate(measures):
        for key, layer in layers(measure).items():
            lines[key] += [(i, event) for event in _TIMED_EVENTS(layer)]
    ratios = _span_ratios(measures, [[event for _, event in line] for line in lines.values()])

    # Each layer is a staff to Verovio, so that nothing depends on the file's definitions.
    score = etree.Element("score")
    group = etree.SubElement(etree.SubElement(score, "scoreDef"), "staffGrp")
    section = etree.SubElement(score, "section")
    bars = [etree.SubElement(section, "measure", {ID: f"m{i}"}) for i in range(len(measures))]
    named: list[tuple[int, Element]] = []
    for n, ((staff, _), line) in enumerate(lines.items(), 1):
        etree.SubElement(group, "staffDef", n=str(n), lines="5")
        current, earlier = -1, "4"
        for i, event in line:
            if _is_unsized(event, staves[i][staff]):
                continue
            if i != current:
                layer = etree.SubElement(etree.SubElement(bars[i], "staff", n=str(n)), "layer")
                current = i
            length, ratio = _length(event, staves[i][staff], earlier)
            earlier = length["dur"]
            parent = layer
            if (ratio := ratio * ratios.get(event, 1) * _nested_ratio(event)) != 1:
                shares = {"num": str(ratio.denominator), "numbase": str(ratio.numerator)}
                parent = etree.SubElement(layer, "tuplet", shares)
            kind = event.tag if event.tag in ("note", "chord") else "rest"
            written = etree.SubElement(parent, kind, length)
            for part in event.iter("note") if kind == "chord" and len(event) else [event]:
                own = written if part is event else etree.SubElement(written, "note", _own(part))
                own.attrib.update({ID: f"e{len(named)}", "pname": "c", "oct": "4"})
                named.append((i, part))
    if not named:
        return {}

    onsets, ends = {}, {}
    for moment in _toolkit(score).renderToTimemap({"includeMeasures": True, "includeRests": True}):
        for name in (*moment.get("on", ()), *moment.get("restsOn", ()), moment.get("measureOn")):
            onsets[name] = moment["qstamp"]
        for name in (*moment.get("off", ()), *moment.get("restsOff", ())):
            ends[name] = moment["qstamp"]
    starts: dict[int, float] = {}
    times = {}
    for index, (i, event) in enumerate(named):
        if (onset := onsets.get(f"e{index}")) is not None:
            times[event] = onset - starts.setdefault(i, onset), ends[f"e{index}"] - onset
    for measure, settings in zip(measures, staves, strict=True):
        if measure.find(".//space") is not None:
            _fill_spaces(measure, settings, times, is_first=measure is measures[0])
    return times


def _is_unsized(event: Element, staff: Staff) -> bool:
    if event.tag != "space" or staff.duration or "dur" in event.attrib:
        return False
    return not (staff.ppq and "dur.ppq" in event.attrib)


def _fill_spaces(
    measure: Element, staves: dict[str, Staff], times: Times, *, is_first: bool
) -> None:
    """Share what a layer lacks of its bar among its spaces without a length."""
    open_layers, full = [], 0.0
    for (n, _), layer in layers(measure).items():
        events = [e for e in layer.iter(*_EVENTS) if e in times or _is_unsized(e, staves[n])]
        end = max((sum(times[event]) for event in events if event in times), default=0.0)
        if count := sum(event not in times for event in events):
            open_layers.append((events, end, count, staves[n].meter))
        else:
            full = max(full, end)
    for events, end, count, meter in open_layers:
        # The other layers may make a short bar, or may merely stop early.
        is_short = full and (is_first or measure.get("metcon") == "false" or not meter)
        length = max(full if is_short else meter, end)
        share = (length - end) / count
        if share and count > 1 and events[-1] not in times:
            share = 2.0 ** round(math.log2(share))  # The last space takes up the difference.
        delay = 0.0
        for event in events:
            if event in times:
                times[event] = times[event][0] + delay, times[event][1]
            else:
                delay += share
        times.setdefault(events[-1], (0.0, length))


def with_bars(score: Element) -> Element:
    """Return a score in mensural notation as Verovio transcribes it."""
    toolkit = _toolkit(deepcopy(score), mensuralToCmn=True)
    return etree.fromstring(toolkit.getMEI().encode()).find(".//{*}score")


def _toolkit(score: Element, **options: bool) -> Any:
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit()
    toolkit.setOptions({"breaks": "none", "expandNever": True, "inputFrom": "mei", **options})
    if not toolkit.loadData(_DOCUMENT.format(etree.tostring(score, encoding="unicode"))):
        raise InputError("its notes are in no notation that can be read")
    return toolkit


def _own(event: Element) -> dict[str, str]:
    length = {name: event.get(name).strip() for name in _TIMED if name in event.attrib}
    if length.get("dur", "4") not in _DURATIONS:
        raise element_error(f"dur={length['dur'][:20]!r} is not a note value such as 4", event)
    if length.get("dur.ges", "4") not in _DURATIONS:
        del length["dur.ges"]  # Older files count ticks here.
    return length


def _length(event: Element, staff: Staff, earlier: str) -> tuple[dict[str, str], Fraction]:
    """Return an event's note value, and the share of it that the event lasts."""
    length = _own(event)
    if "dur" not in length and event.tag == "chord":
        length = next((_own(note) for note in event.iterfind("note[@dur]")), {}) | length
    quarters = 0.0
    if event.tag == "beatRpt":
        quarters = number(event.get("beatdef", "1"), event, "beatdef") * 4 / staff.unit
    elif event.tag == "halfmRpt" and "dur" not in length:
        quarters = staff.meter / 2
    elif "dur" not in length and "dur.ppq" in event.attrib and staff.ppq:
        quarters = number(event.get("dur.ppq"), event, "dur.ppq") / staff.ppq
    if quarters > 0:
        return {"dur": "4"}, Fraction(quarters).limit_denominator(960)
    length.setdefault("dur", staff.duration if staff.duration in _DURATIONS else earlier)
    return length, Fraction(1)


def _ratio(tuplet: Element) -> Fraction:
    count = int(number(tuplet.get("num", "3"), tuplet, "num"))
    # Without `numbase`, 2 and 4 stand for 3, and the others for the power of two below them.
    usual = 3 if count in (2, 4) else 2 ** max((count - 1).bit_length() - 1, 0)
    base = int(number(tuplet.get("numbase", str(usual)), tuplet, "numbase"))
    if not (0 < count < 1000 and 0 < base < 1000):
        raise element_error(f"a tuplet of {count} in the time of {base} is impossible", tuplet)
    return Fraction(base, count)


def _nested_ratio(event: Element) -> Fraction | int:
    ratio: Fraction | int = 1
    for group in event.iterancestors("tuplet", "fTrem"):
        # Both notes of a tremolo are written with the length of the whole.
        ratio *= Fraction(1, 2) if group.tag == "fTrem" else _ratio(group)
    return ratio


def _span_ratios(
    measures: Sequence[Element], lines: list[list[Element]]
) -> dict[Element, Fraction]:
    """Return the ratios of the tuplets that are marked at their ends, and enclose nothing."""
    places: dict[str, tuple[list[Element], int]] = {}
    for line in lines:
        for i, event in enumerate(line):
            places |= {part.get(ID, ""): (line, i) for part in event.iter(*_EVENTS)}
    places.pop("", None)
    ratios: dict[Element, Fraction] = {}
    for span in (span for measure in measures for span in measure.iter("tupletSpan")):
        listed = span.get("plist", "").split() or [""]
        first = places.get(target(span.get("startid", listed[0])))
        last = places.get(target(span.get("endid", listed[-1])))
        if first and last and first[0] is last[0]:
            members = first[0][first[1] : last[1] + 1]
            bars = {next(event.iterancestors("measure")) for event in members}
            # A tuplet may cross a barline, but one over several names the wrong last note.
            for event in members if len(bars) <= 2 else ():
                if _nested_ratio(event) != _ratio(span):
                    ratios[event] = ratios.get(event, 1) * _ratio(span)
    # What remains has only `tuplet="i1"` to `"t1"` on its notes, and is taken as a triplet.
    for event in (event for line in lines for event in line if "tuplet" in event.attrib):
        if _nested_ratio(event) == 1:
            ratios.setdefault(event, Fraction(2, 3))
    return ratios
