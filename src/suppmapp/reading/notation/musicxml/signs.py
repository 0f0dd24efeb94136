"""MusicXML's repeat signs, endings and jumps, from what is printed and from `<sound>`."""

import re

from suppmapp.piece import Mark
from suppmapp.reading.notation.directions import ending_numbers, mark_direction
from suppmapp.reading.notation.unfolding import Signs
from suppmapp.reading.notation.xmltree import Element, number

_DOUBLE_BARS = ("light-light", "light-heavy", "heavy-light", "heavy-heavy")


class SignReader:
    """Follows one part. A sign may belong to the bar before or after the one that holds it."""

    def __init__(self) -> None:
        self.earlier, self.here, self.following = Signs(), Signs(), Signs()
        self.bracket: frozenset[int] = frozenset()
        self.closes = False

    def start_bar(self) -> Signs:
        self.earlier, self.here, self.following = self.here, self.following, Signs()
        return self.here

    def end_bar(self) -> None:
        self.here.ending = self.bracket
        if self.closes:
            self.bracket, self.closes = frozenset(), False

    def read(self, element: Element, *, at_start: bool) -> None:
        """Take in a `<direction>`, `<sound>` or `<barline>`."""
        if element.tag == "barline":
            at_start = element.get("location", "left" if at_start else "right") == "left"
            self._barline(element, at_start)
        self._jumps(element, self.here if at_start else self.following)

    def _barline(self, barline: Element, on_left: bool) -> None:
        starting = self.here if on_left else self.following
        signs = barline.findall("repeat")
        if not signs and barline.findtext("bar-style", "").strip() in _DOUBLE_BARS:
            starting.marks |= Mark.DOUBLE_BAR
        for sign in signs:
            if sign.get("direction") == "forward":
                (self.following if barline.get("location") == "right" else self.here).opens = True
                continue
            ended = self.earlier if barline.get("location") == "left" else self.here
            ended.times = max(int(number(sign.get("times") or "2", sign, "times")), 1)
            ended.after_jump = sign.get("after-jump", "")
            self.closes |= ended is self.here
        for ending in barline.iterfind("ending"):
            if ending.get("type") != "start":
                self.closes = True
            elif re.fullmatch(r"[\d\s.,-]*\d[\s.]*", ending.text or ""):
                # The printed number is the one that a musician follows.
                self.bracket = ending_numbers(ending.text)
            else:
                self.bracket = ending_numbers(ending.get("number", ""))

    def _jumps(self, element: Element, starting: Signs) -> None:
        """Note what a direction says in words and symbols, and what it tells a player program."""
        here = self.here
        told: dict[str, str] = {}
        printed, texts = set(), []
        for child in element.iter("sound", "words", "segno", "coda", "metronome"):
            if child.tag == "sound":
                told |= {name: value for name, value in child.items() if value != "no"}
            elif child.tag == "words":
                texts.append(child.text or "")
            else:
                printed.add(child.tag)
        if element.tag == "barline":
            told |= {name: element.get(name) for name in ("segno", "coda") if element.get(name)}
        if texts:
            mark_direction(" ".join(texts), ending=here, starting=starting)
        if "metronome" in printed:
            starting.marks |= Mark.TEMPO
        if "dalsegno" in told or "dacapo" in told:
            here.jump = "segno" if "dalsegno" in told else "capo"
            here.jump_name = told.get("dalsegno", "")
        if "tocoda" in told:
            here.to_coda, here.to_coda_name = True, told["tocoda"]
        here.fine |= "fine" in told
        starting.opens |= "forward-repeat" in told
        # In "D.S. al Coda" and "To Coda", a symbol is part of the wording and marks no place.
        if (texts or told) and (here.jump or here.to_coda):
            printed.clear()
        if "segno" in printed or "segno" in told:
            marked = starting if element.tag == "barline" else here
            marked.segno, marked.segno_name = True, told.get("segno", marked.segno_name)
        if "coda" in printed or "coda" in told:
            starting.coda, starting.coda_name = True, told.get("coda", starting.coda_name)
