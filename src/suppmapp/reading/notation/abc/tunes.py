"""ABC files: one tune among many, its header, its voices and the order of its parts."""

import re
from copy import deepcopy
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from suppmapp.errors import InputError, LimitError
from suppmapp.piece import Piece
from suppmapp.reading.notation.abc.book import FIELD, Lines, read_tune, unescape
from suppmapp.reading.notation.abc.voices import TOKEN, Voice, read_meter
from suppmapp.reading.notation.parts import assemble
from suppmapp.reading.notation.unfolding import Repeats, check_passage_count, unfold
from suppmapp.reading.notation.written import Score, perform, play

MAX_CHARACTERS = 2_000_000


def read(path: Path, *, repeats: Repeats = "play", tune: str | None = None) -> Piece:
    """Read the tune whose `X:` value is `tune`, or the only tune."""
    lines = read_tune(path, tune)
    if sum(len(text) for _, text in lines) > MAX_CHARACTERS:
        raise LimitError(f"the tune has more than the limit of {MAX_CHARACTERS:,} characters")
    return _read(*_split(lines), repeats)


def _read(header: list[tuple[int, str, str]], body: Lines, repeats: Repeats) -> Piece:
    fields = {name: value for _, name, value in header}
    # Without L:, the unit is a sixteenth in meters shorter than 3/4 and an eighth in the others.
    beats, unit = read_meter(fields.get("M", ""))
    voices = _Voices(Voice(unit=0.25 if 0 < beats / unit < 0.75 else 0.5))
    # What follows a V: in the header is that voice's, but for the key, meter and unit.
    named = next((line for line, name, _ in header if name == "V"), header[-1][0] + 1)
    shared, own = [], []
    for line, name, value in header:
        if name in "LMKU" or (name == "I" and (line < named or not value.startswith("MIDI"))):
            shared.append((line, f"{name}:{value}"))
        elif name in "VI":
            own.append((line, f"{name}:{value}"))
    for line, text in [*shared, *own, *own[:1], *body]:
        try:
            voices.read(text)
        except InputError as error:
            raise type(error)(error.cause, line=line) from error

    title = unescape(next((value for _, name, value in header if name == "T"), ""))
    sung = [voice for voice in voices.by_name.values() if voice.bars or voice.has_notes]
    score = assemble([voice.finish() for voice in sung], title=title)
    parts = max((voice.parts for voice in sung), key=len, default={})
    order = _part_order(fields.get("P", ""))
    if order and parts and repeats == "play":
        if set(order) <= set(parts):
            return perform(score, _play_parts(score, parts, order))
        score = replace(score, remarks=[f"P:{fields['P']} names a missing part and is ignored"])
    return play(score, repeats)


def _split(lines: Lines) -> tuple[list[tuple[int, str, str]], Lines]:
    """Return the line, name and value of each field up to `K:`, and the lines after it."""
    header = []
    for i, (line, text) in enumerate(lines):
        if found := FIELD.match(text):
            header.append((line, found[1], found[2].strip()))
            if found[1] == "K":
                return header, lines[i + 1 :]
    raise InputError("the tune has no K: line, which must end its header")


class _Voices:
    """Sends each field and token to the voice in force."""

    def __init__(self, first: Voice) -> None:
        self.current = self.template = first
        self.by_name = {"": first}

    def read(self, line: str) -> None:
        if found := FIELD.match(line):
            self._set_field(found[1], found[2].strip())
            return
        for token in TOKEN.finditer(line):
            if field := token["field"]:
                self._set_field(field[0], field[2:].strip())
            else:
                if self.current is self.template:
                    self.template = deepcopy(self.template)
                self.current.add(token)

    def _set_field(self, name: str, value: str) -> None:
        if name == "V":
            voice = "".join(value.split()[:1])
            if voice not in self.by_name:
                # Music before any V: line belongs to voice 1.
                unnamed = voice == "1" and self.by_name[""] is not self.template
                fresh = deepcopy(self.template)
                # A MIDI channel that is set before any voice is the first voice's.
                self.template.pitches.drum_channel = False
                self.by_name[voice] = self.by_name[""] if unnamed else fresh
                if unnamed:
                    self.by_name[""] = self.template
            self.current = self.by_name[voice]
        self.current.set_field(name, value)


def _part_order(text: str) -> str:
    """Write out a `P:` field such as `A(BC)2`; empty if it is something else."""
    order = re.sub(r"[\s.]", "", text)
    while found := re.search(r"\(([A-Z]*)\)(\d{0,9})|([A-Z])(\d{1,9})", order):
        names, times = found[3] or found[1], int(found[4] or found[2] or 1)
        check_passage_count(len(order) + len(names) * times)
        order = order[: found.start()] + names * times + order[found.end() :]
    return order if re.fullmatch("[A-Z]+", order) else ""


def _play_parts(score: Score, parts: dict[str, int], order: str) -> list[int]:
    """Play what comes before the first part, then the parts in order, each with its repeats."""
    # The order of parts already says what any jump would.
    signs = [replace(passage.signs, jump=None) for passage in score.passages]
    spans = pairwise([0, *parts.values(), len(signs)])
    played = {
        name: [start + i for i in unfold(signs[start:stop], repeats="play")]
        for name, (start, stop) in zip(["", *parts], spans, strict=True)
    }
    check_passage_count(sum(len(played[name]) for name in order))
    return [i for name in ["", *order] for i in played[name]]
