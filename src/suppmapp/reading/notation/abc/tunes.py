"""ABC files: one tune among many, its header, its voices and the order of its parts."""

import re
from copy import deepcopy
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from suppmapp.errors import InputError
from suppmapp.piece import Piece
from suppmapp.reading.formats import tune_names
from suppmapp.reading.notation.abc.voices import Voice, read_meter, tokens
from suppmapp.reading.notation.parts import assemble
from suppmapp.reading.notation.unfolding import Repeats, check_passage_count, unfold
from suppmapp.reading.notation.written import Score, load_text, perform

# A line such as "A:|" is a note before a repeat sign, not a field.
_FIELD = re.compile(r"([A-Zh-w+]):(?!(?<=[A-GZ]:)[|:])(.*)")
_Lines = list[tuple[int, str]]


def read(path: Path, *, repeats: Repeats, tune: str | None) -> Piece:
    """Read the tune whose `X:` value is `tune`, or the only tune."""
    header, body = _split(_select(load_text(path), tune))
    fields = {name: value for _, name, value in header}
    # Without L:, the unit is a sixteenth in meters shorter than 3/4 and an eighth in the others.
    beats, unit = read_meter(fields.get("M", ""))
    first = Voice()
    first.set_field("L", "1/16" if 0 < beats / unit < 0.75 else "1/8")
    steps = [(line, f"{name}:{value}") for line, name, value in header if name in "LMK"]
    declared = [(line, f"V:{value}") for line, name, value in header if name == "V"]
    voices = _Voices(first)
    for line, text in [*steps, *declared, *declared[:1], *body]:
        try:
            voices.read(text)
        except InputError as error:
            raise type(error)(str(error), path, line) from error

    title = next((value for _, name, value in header if name == "T"), "")
    sung = [voice for voice in voices.by_name.values() if voice.bars or voice.has_notes]
    score = assemble([voice.finish() for voice in sung], title=title)
    parts = max((voice.parts for voice in sung), key=len, default={})
    order = _part_order(fields.get("P", ""))
    if order and parts and repeats == "play":
        if set(order) <= set(parts):
            return perform(score, _play_parts(score, parts, order))
        score = replace(score, remarks=[f"P:{fields['P']} names a missing part and is ignored"])
    return perform(score, unfold([passage.signs for passage in score.passages], repeats=repeats))


def _select(text: str, tune: str | None) -> _Lines:
    """Return the numbered lines of the file's header and of one tune, without comments."""
    lines = [(i, line.strip()) for i, line in enumerate(text.split("\n"), 1)]
    starts = [i for i, (_, line) in enumerate(lines) if line.startswith("X:")]
    names = tune_names("".join(lines[i][1][2:].split("%")[0].split()[:1]) for i in starts)
    if tune is None and len(starts) > 1:
        raise InputError(f"the file holds {len(starts)} tunes; choose one by its X: number")
    if tune is not None and tune not in names:
        raise InputError(f"the file has no tunes with X:{tune}")
    if starts:
        chosen = 0 if tune is None else names.index(tune)
        shared = [(i, line) for i, line in lines[: starts[0]] if line[:2] in ("L:", "M:")]
        lines = shared + lines[starts[chosen] : [*starts, None][chosen + 1]]
    # An empty line ends a tune, and prose may follow. Music after a stray empty line is kept.
    kept = []
    ended = False
    for i, line in lines:
        content = re.split(r"(?<!\\)%", line)[0].strip()
        ended = not line or (ended and "|" not in content and not _FIELD.match(content))
        if content and not ended:
            kept.append((i, content))
    return kept


def _split(lines: _Lines) -> tuple[list[tuple[int, str, str]], _Lines]:
    """Return the line, name and value of each field up to `K:`, and the lines after it."""
    header = []
    for i, (line, text) in enumerate(lines):
        if found := _FIELD.match(text):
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
        if found := _FIELD.match(line):
            self._set_field(found[1], found[2].strip())
            return
        for token in tokens(line):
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
