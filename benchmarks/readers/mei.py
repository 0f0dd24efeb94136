"""Compare the MEI reader with Verovio on the file as it stands, bar by bar and as written.

Usage: python -m benchmarks.readers.mei FILE...
"""

import sys
from collections import Counter
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from pathlib import Path

import verovio
from lxml import etree

from suppmapp.reading.notation.mei import markup, score
from suppmapp.reading.notation.xmltree import load

# What Verovio, given the file as it stands, times otherwise than the guidelines say.
CAUSES = {
    "a copy": ".//*[@copyof or @sameas] | self::*[@copyof]",
    "a tuplet marked at its ends": ".//tupletSpan | .//*[@tuplet] | .//tuplet[not(@numbase)]",
    "an unsaid length": ".//layer//*[self::note or self::chord or self::space or self::rest]"
    "[not(@dur or @grace or parent::chord)]",
    "a bar rest among notes": ".//layer[mRest or mSpace][count(*) > 1]",
    "a variant or deletion": ".//app | .//del",
    "a note with no written pitch": ".//note[@pname.ges and not(@pname)]",
    "drums": "preceding::*[@shape='perc' or @clef.shape='perc']",
}
SPELLING = etree.XPath(
    "descendant-or-self::*/@*[contains('pname.ges accid.ges pnum', name())]",
    smart_strings=False,
)


def verovio_bars(path: Path) -> list[Counter]:
    """Return each bar's notes as onset, length and pitch class, without grace notes."""
    root = load(path)
    etree.strip_elements(root, "{*}arpeg", "{*}expansion", "{*}incip")
    for grace in root.xpath("//*[@grace]"):
        grace.getparent().remove(grace)
    for i, element in enumerate(root.iter("{*}note", "{*}measure")):
        element.set(markup.ID, element.get(markup.ID, f"unnamed{i}"))
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit()
    toolkit.setOptions({"breaks": "none", "mdivAll": True, "expandNever": True})
    toolkit.loadData(etree.tostring(root, encoding="unicode"))
    timemap = toolkit.renderToTimemap({"includeMeasures": True})
    starts = {n: m["qstamp"] for m in timemap for n in (*m.get("on", ()), m.get("measureOn"))}
    ends = {name: moment["qstamp"] for moment in timemap for name in moment.get("off", ())}
    bars, pitches = [], {}
    # Verovio answers with the written pitch.
    transposing = root.iterfind(".//{*}staffDef[@trans.semi]")
    shifts = {staff.get("n"): int(staff.get("trans.semi")) for staff in transposing}
    for measure in root.iterfind(".//{*}body//{*}measure"):
        bars.append(Counter())
        for note in measure.xpath(".//*[@pname or @pnum]"):
            if (name := note.get(markup.ID)) in ends:
                # Verovio searches the whole score for each note, so equal ones are asked for once.
                if (spelling := tuple(SPELLING(note))) not in pitches:
                    pitches[spelling] = toolkit.getMIDIValuesForElement(name)["pitch"]
                pitch = pitches[spelling] + shifts.get(
                    next(note.iterancestors("{*}staff")).get("n"), 0
                )
                onset = starts[name] - starts.get(measure.get(markup.ID), 0)
                bars[-1][rounded(onset, ends[name] - starts[name], pitch)] += 1
    return bars


def rounded(onset: float, length: float, pitch: int) -> tuple[float, float, int]:
    return round(onset + 1e-5, 2), round(length + 1e-5, 2), pitch % 12


def causes(path: Path) -> Counter[str]:
    """Count the bars that agree, and the others by their cause."""
    with ProcessPoolExecutor(1) as pool:
        try:
            theirs = pool.submit(verovio_bars, path).result()
        except BrokenExecutor:
            return Counter({"Verovio crashes on the file": 1})
    written, root = load(path), load(path)
    markup.drop_namespaces(written)
    markup.drop_namespaces(root)
    markup.fill_copies(root)
    ours = [bar for parts in score.movements(root) for part in parts for bar in score.bars_of(part)]
    if not any(theirs) and any(bar.notes for bar in ours):
        return Counter({"Verovio finds no notes": 1})
    if len(ours) != len(theirs):
        return Counter({"variants with bars of their own": 1})
    found: Counter[str] = Counter()
    for bar, other, measure in zip(ours, theirs, written.iterfind(".//body//measure"), strict=True):
        own = Counter(rounded(*note[:3]) for note in bar.notes)
        if own == other:
            found["agree"] += 1
        elif own.total() == other.total() and all(
            any((*note[:2], (note[2] + step) % 12) in own for step in (-2, -1, 1, 2))
            for note in other - own
        ):
            found["an accidental left to the key or bar"] += 1
        else:
            known = (cause for cause, xpath in CAUSES.items() if measure.xpath(xpath))
            found[next(known, f"bar {measure.get('n')}")] += 1
    return found


if __name__ == "__main__":
    total: Counter[str] = Counter()
    for name in sys.argv[1:]:
        found = causes(Path(name))
        total.update(set(found) - {"agree"} or ["identical"])
        if set(found) != {"agree"}:
            print(Path(name).name, dict(found.most_common(8)), flush=True)
    print("Files:", dict(total.most_common()))
