"""An MEI file's movements, and the order in which their bars are played."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, islice, zip_longest
from pathlib import Path

from suppmapp.errors import InputError
from suppmapp.piece import Mark, Piece
from suppmapp.reading.notation.directions import ending_numbers, mark_direction
from suppmapp.reading.notation.mei import markup, rhythm
from suppmapp.reading.notation.mei.notes import fill_bars
from suppmapp.reading.notation.mei.staves import staves_by_bar
from suppmapp.reading.notation.parts import Bar, assemble, cut_overfull
from suppmapp.reading.notation.unfolding import (
    MAX_PASSAGES,
    Repeats,
    Signs,
    check_passage_count,
    unfold,
)
from suppmapp.reading.notation.written import perform
from suppmapp.reading.notation.xmltree import Element, element_error, load

_DOUBLE_BARS = ("dbl", "end", "dblheavy")


def read(path: Path, *, repeats: Repeats = "play", tune: str | None = None) -> Piece:
    """Read a score at sounding pitch. Its movements follow one another."""
    root = load(path)
    markup.drop_namespaces(root)
    markup.fill_copies(root)
    lines: list[list[Bar]] = []
    order: list[int] = []
    for parts in movements(root):
        done = len(lines[0]) if lines else 0
        bars = [bars_of(part) for part in parts]
        count = max(map(len, bars))
        leading = next(i for i, own in enumerate(bars) if len(own) == count)
        order += [done + i for i in _order(parts[leading], bars[leading], repeats)]
        check_passage_count(len(order))
        lines = [
            [
                *(line or [Bar() for _ in range(done)]),
                *own,
                *(Bar() for _ in range(count - len(own))),
            ]
            for line, own in zip_longest(lines, bars, fillvalue=list[Bar]())
        ]
    titles = root.xpath("meiHead/fileDesc/titleStmt/title[1]//text()[not(ancestor::titlePart)]")
    title = " ".join("".join(titles).split())
    remarks = cut_overfull(lines)
    if root.xpath("//body//space[not(@dur or @dur.ppq)]") and not root.xpath("//@dur.default"):
        remarks.append("spaces without a length are taken to fill their bars")
    return perform(assemble(lines, title=title, remarks=remarks), order)


def movements(root: Element) -> Iterator[list[Element]]:
    """Yield each movement's score, or its parts if it has no score."""
    for body in list(root.iter("body")):
        markup.choose_readings(body)
    divisions = root.xpath("//music//mdiv[score or parts/part]")
    if not divisions:
        raise InputError("this is not an MEI score: it has no <music> with a <score>")
    for division in divisions:
        parts = division.findall("score") or division.findall("parts/part")
        for i, part in enumerate(parts):
            if part.find(".//measure") is None and part.find(".//note") is not None:
                parts[i] = rhythm.with_bars(part)
                markup.drop_namespaces(parts[i])
        yield parts


def bars_of(score: Element) -> list[Bar]:
    markup.write_out_bars(score)
    measures, staves = list(score.iter("measure")), staves_by_bar(score)
    signs = [Signs() for _ in range(len(measures) + 2)]
    bars = []
    for i, measure in enumerate(measures):
        _mark(measure, *signs[i : i + 3])
        top = next(iter(staves[i]), "1")
        if i and staves[i][top].signature != staves[i - 1][top].signature:
            signs[i + 1].marks |= Mark.KEY
        digits = re.match(r"\d{1,9}", measure.get("n", ""))
        meter = staves[i][top].meter
        number = int(digits[0]) if digits else None
        bars.append(Bar(meter=meter, number=number, signs=signs[i + 1], rest=meter or 4.0))
    fill_bars(bars, measures, staves)
    return bars


def _mark(measure: Element, earlier: Signs, here: Signs, following: Signs) -> None:
    for side, ended, started in (("left", earlier, here), ("right", here, following)):
        barline = measure.get(side)
        ended.times = 2 if barline in ("rptend", "rptboth") else ended.times
        started.opens |= barline in ("rptstart", "rptboth")
        started.marks |= Mark.DOUBLE_BAR if barline in _DOUBLE_BARS else 0
    for ending in measure.iterancestors("ending"):
        place = 1 + sum(1 for _ in _endings_before(ending))
        numbers = ending_numbers(ending.get("label", "")) or ending_numbers(ending.get("n", ""))
        here.ending = numbers or frozenset([place])
    for mark in measure.iterchildren("dir", "repeatMark", "tempo"):
        for text in ("".join(mark.itertext()), mark.get("func", "")):
            mark_direction(text, ending=here, starting=here)
        here.marks |= Mark.TEMPO if mark.tag == "tempo" and "mm" in mark.attrib else 0


def _endings_before(ending: Element) -> Iterator[Element]:
    for sibling in ending.itersiblings("ending", "measure", "section", preceding=True):
        if sibling.tag != "ending":
            return
        yield sibling


def _order(score: Element, bars: Sequence[Bar], repeats: Repeats) -> list[int]:
    """Follow an `<expansion>` where there is one, and the signs elsewhere."""
    places = {measure: i for i, measure in enumerate(score.iter("measure"))}
    named = {element.get(markup.ID): element for element in score.iter("section", "ending")}

    def expansion_in(section: Element) -> Element | None:
        lists = section.iterfind("expansion")
        return next((e for e in lists if (e.get("type") == "norep") == (repeats == "skip")), None)

    def walk(element: Element, within: tuple[Element, ...]) -> Iterator[tuple[bool, int]]:
        """Yield each bar, and whether an expansion has placed it."""
        if element.tag == "measure":
            yield bool(within), places[element]
        elif (expansion := expansion_in(element)) is None or element in within:
            for child in element.iterchildren("section", "ending", "measure"):
                yield from walk(child, within)
        else:
            for reference in expansion.get("plist", "").split():
                if (section := named.get(markup.target(reference))) is None:
                    cause = f"the expansion names {reference[:40]!r}, which is no section"
                    raise element_error(cause, expansion)
                yield from walk(section, (*within, element))

    order: list[int] = []
    for expanded, run in groupby(walk(score, ()), key=lambda bar: bar[0]):
        written = [i for _, i in islice(run, MAX_PASSAGES + 1)]
        check_passage_count(len(order) + len(written))
        turns = (
            range(len(written))
            if expanded
            else unfold([bars[i].signs for i in written], repeats=repeats)
        )
        order += [written[turn] for turn in turns]
    return order
