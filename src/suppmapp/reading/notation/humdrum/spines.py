"""Humdrum syntax: spines, time, barlines and labels. What a token sounds like is left to others."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from operator import attrgetter
from pathlib import Path

import numpy as np

from suppmapp.errors import InputError, LimitError
from suppmapp.piece import Mark, Piece
from suppmapp.reading.notation.directions import mark_direction
from suppmapp.reading.notation.grid import TOLERANCE, Passage
from suppmapp.reading.notation.humdrum.expansion import ExpansionList, playing_order
from suppmapp.reading.notation.humdrum.tokens import Notes, TokenReader, duration
from suppmapp.reading.notation.unfolding import Repeats
from suppmapp.reading.notation.written import MAX_NOTES, Score, perform
from suppmapp.reading.text import read_text

MAX_SPINES = 1_000

_METER = re.compile(r"\*>?M(\d{1,3}(?:\+\d{1,3})*)/(\d[\d%.]*)")
_BAR_NUMBER = re.compile(r"\d{1,9}")
_EXPANSION_LIST = re.compile(r"\*>([^\[]*)\[(.*)")
_READING = re.compile(r"\*>?(X?)S/(.+)")
_TITLE = re.compile(r"^!!!OTL[^:\n]*:(.*)", re.MULTILINE)
# The commonest interpretations, which change nothing here.
_IDLE = re.compile(r"(?:\*(?:X?(?:ped|tuplet|brackettup|8[vb]a))?(?:\t|$))+")
_DIRECTION = re.compile(r"!LO:TX[^\t]*?:t=([^:\t]*)")


def parse(
    text: str,
    readers: Mapping[str, TokenReader],
    *,
    repeats: Repeats,
    path: Path,
    default: str | None = None,
) -> Piece:
    """Play the spines for which there is a reader, keyed by a heading such as `**kern`.

    A file without headings is taken as one spine of the `default` kind, if that is given.
    """
    score, lists = _parsed(text, tuple(readers.items()), path, default)
    order, remarks = playing_order(score, lists, repeats=repeats, path=path)
    return perform(replace(score, remarks=[*score.remarks, *remarks]), order)


@lru_cache(maxsize=1)
def _parsed(
    text: str, readers: tuple[tuple[str, TokenReader], ...], path: Path, default: str | None
) -> tuple[Score, dict[str, ExpansionList]]:
    """A score is often read twice running, with its repeats played and skipped."""
    parser = _Parser(dict(readers), path, default)
    return parser.read(text), parser.lists


def written_score(
    path: Path, readers: Mapping[str, TokenReader], default: str | None = None
) -> Score:
    """Return the notes and passages as they stand in the file, with nothing repeated."""
    return _Parser(readers, path, default).read(read_text(path, errors="replace"))


@dataclass(slots=True)
class _Spine:
    """One column. `track` is shared by the columns that were split from one spine."""

    track: int
    reader: TokenReader | None = None
    free_at: float = 0.0
    alternative: bool = False
    drums: bool = False
    # What a spine added by `*+` has played before its first note in step with another spine.
    adrift: tuple[tuple[float, Notes], ...] = ()


_FIELDS = attrgetter(*_Spine.__slots__)


class _Parser:
    """Goes through the records once, keeping the time at which each spine's last note ends."""

    def __init__(self, readers: Mapping[str, TokenReader], path: Path, default: str | None) -> None:
        self.readers, self.path, self.default = readers, path, default
        self.line = 0
        self.spines: list[_Spine] = []
        self.sounding: list[tuple[int, _Spine, TokenReader]] = []
        self.tracks = 0
        self.has_music = False
        self.onset = -1.0  # Of the latest record that took time.
        self.adrift: dict[int, int] = {}  # The line of each such track's first note.
        self.meter = 0.0
        self.settings: dict[tuple[int, int], str] = {}  # Each track's key signature and tempo.
        self.due = 0  # Marks for the next barline.
        self.notes: list[float] = []
        self.passages = [Passage(0.0)]
        self.labels: list[str] = []
        self.lists: dict[str, ExpansionList] = {}
        self.directions: list[str] = []
        self.remarks: dict[str, int] = {}

    def read(self, text: str) -> Score:
        last = ""
        for self.line, raw in enumerate(text.split("\n"), 1):
            record = raw.strip()
            if not record:
                continue
            kind = record[0]
            if kind == "!":
                if ":t=" in record:
                    self.directions += _DIRECTION.findall(record)
                elif record.startswith("!!!OMD") and self.notes and self.spines:
                    self._mark(Mark.TEMPO)
                continue
            last = record
            tokens = record.split("\t")
            if len(tokens) != len(self.spines):
                tokens = self._fit(raw)
            if kind == "*":
                if not _IDLE.fullmatch(record):
                    self._interpret(tokens)
            elif kind == "=":
                self._barline(tokens)
            else:
                self._sound(tokens)
        if not self.has_music:
            raise InputError(f"the file has no {' or '.join(self.readers)} spine", self.path)
        if self.spines:
            if not last.startswith("="):
                raise self._error("the file ends without `*-`, so it seems to be cut short")
            self._cut(max(spine.free_at for spine in self.spines))
        if self.adrift:
            self.line = min(self.adrift.values())
            raise self._error("nothing shows when this spine starts; begin it with a rest")
        title = _TITLE.search(text)
        notes = np.fromiter(self.notes, float, len(self.notes)).reshape(-1, 4)
        return Score(
            notes[notes[:, 0].argsort(kind="stable")],
            self.passages[:-1],
            self.labels,
            title[1].strip() if title else "",
            [f"line {line}: {remark}" for remark, line in self.remarks.items()],
        )

    def _error(self, cause: str) -> InputError:
        return InputError(cause, self.path, self.line)

    def _fit(self, record: str) -> list[str]:
        """Open the spines at their headings, and allow for empty fields and extra tabs."""
        tokens = record.split("\t")
        if len(tokens) == len(self.spines):
            return tokens
        tokens = [token for token in tokens if token.strip()]
        if not self.spines:
            if self.tracks:
                raise self._error("music follows the closing `*-`; put each score in its own file")
            headed = tokens[0].startswith("**")
            tokens = record.split() if headed else tokens
            if not headed and not (self.default and len(tokens) == 1):
                raise self._error(f"expected a heading such as {next(iter(self.readers))}")
            self.spines = [self._new_spine() for _ in tokens]
            if not headed:
                self._interpret([str(self.default)])
                self.remarks[f"no heading; read as {self.default}"] = self.line
        if len(tokens) != len(self.spines):
            count = len(self.spines)
            raise self._error(f"expected {count} tab-separated fields and found {len(tokens)}")
        return tokens

    def _new_spine(self) -> _Spine:
        self.tracks += 1
        return _Spine(self.tracks)

    def _now(self) -> float:
        """Return the time at which the next record starts, if no spine leaves a gap."""
        after = self.onset + TOLERANCE
        ends = [spine.free_at for _, spine, _ in self.sounding if spine.free_at > after]
        return _snap(min(ends)) if ends else max(self.onset, self.passages[-1].start)

    def _sound(self, tokens: list[str]) -> None:
        starting = []
        onset = None
        after = self.onset + TOLERANCE
        for column, spine, reader in self.sounding:
            token = tokens[column]
            if token == ".":
                continue
            try:
                length, notes, remark = reader(token)
            except ValueError as error:
                raise self._error(f"the token {token[:40]!r} {error}") from None
            if remark:
                self.remarks.setdefault(remark, self.line)
            if length is None:
                length = self.meter or 4.0
            if not length:
                continue
            starting.append((spine, length, notes))
            if spine.free_at > after:
                if onset is None:
                    onset = spine.free_at
                elif abs(spine.free_at - onset) > TOLERANCE:
                    raise self._error(
                        "the spines disagree on when this line starts, by "
                        f"{abs(spine.free_at - onset):.3g} beats; a duration above it is wrong"
                    )
        if not starting:
            return
        if onset is None:
            onset = self._now()
            if onset > max(after, self.passages[-1].start) and not starting[0][0].free_at:
                for spine, length, notes in starting:
                    spine.adrift += ((length, notes),)
                    self.adrift.setdefault(spine.track, self.line)
                return
        self.onset = onset = _snap(onset) if onset % 0.25 else onset
        if self.directions:
            self._direct(self.passages[-1])
        for spine, length, notes in starting:
            spine.free_at = onset + length
            if spine.adrift:
                self._anchor(spine, onset)
            if not (spine.alternative or spine.drums):
                for held, pitch, tied in notes:
                    self.notes += (onset, held or length, pitch, tied)
        if len(self.notes) > 4 * MAX_NOTES:
            raise LimitError(f"the score has more notes than the limit of {MAX_NOTES:,}", self.path)

    def _anchor(self, spine: _Spine, time: float) -> None:
        """Place a spine's first notes so that they end at this time."""
        for length, notes in reversed(spine.adrift):
            time -= length
            for held, pitch, tied in notes:
                self.notes += (time, held or length, pitch, tied)
        spine.adrift = ()
        self.adrift.pop(spine.track, None)

    def _direct(self, ending: Passage) -> None:
        for text in self.directions:
            mark_direction(text, ending=ending.signs, starting=self.passages[-1].signs)
        self.directions.clear()

    def _cut(self, time: float) -> Passage:
        """Return the passage that starts at this time, ending the one before it."""
        passage = self.passages[-1]
        if time > passage.start + TOLERANCE:
            passage.end, passage.meter = time, passage.meter or self.meter
            self.passages.append(Passage(time, barline=False, section=passage.section))
        return self.passages[-1]

    def _mark(self, mark: int) -> None:
        if self._now() > self.passages[-1].start + TOLERANCE:
            self.due |= mark
        else:
            self.passages[-1].signs.marks |= mark

    def _barline(self, tokens: list[str]) -> None:
        token = tokens[self.sounding[0][0] if self.sounding else 0]
        passage = self._cut(self._now())
        passage.barline, passage.line = True, self.line
        if self.due or "||" in token or "==" in token or "|!" in token:
            double = ":" not in token and ("||" in token or "==" in token or "|!" in token)
            passage.signs.marks |= self.due | (Mark.DOUBLE_BAR if double else 0)
            self.due = 0
        if number := _BAR_NUMBER.search(token):
            passage.number = int(number[0])
        if "|:" in token or "!:" in token:
            passage.signs.opens = True
        if len(self.passages) > 1:
            if ":|" in token or ":!" in token:
                self.passages[-2].signs.times = 2
            if self.directions:
                self._direct(self.passages[-2])

    def _interpret(self, tokens: list[str]) -> None:
        tokens = [token.strip() for token in tokens]
        label = None
        # A label that only some inner spine has does not divide the score.
        leading = self.sounding[0][1] if self.sounding else None
        chosen: dict[int, str] = {}
        for token, spine in zip(tokens, self.spines, strict=True):
            if token in ("*", "", "*^", "*v"):
                continue
            if not token.startswith("*"):
                raise self._error(f"{token[:40]!r} stands on a line of interpretations")
            if token.startswith("**"):
                spine.reader = self.readers.get(token)
                self.has_music |= spine.reader is not None
            elif token.startswith("*clef"):
                spine.drums = token.startswith("*clefX")
            elif token.startswith(("*k[", "*MM")):
                mark = Mark.KEY if token[1] == "k" else Mark.TEMPO
                if self.settings.get((spine.track, mark), token) != token and self.notes:
                    self._mark(mark)
                self.settings[spine.track, mark] = token
            elif meter := _meter(token):
                self.meter = meter
            elif reading := _READING.fullmatch(token):
                # Of the readings in one track, the first that is not an ossia counts.
                ends, name = reading[1] or reading[2] == "fin", reading[2]
                spine.alternative = not ends and (
                    name == "ossia" or chosen.setdefault(spine.track, name) != name
                )
            elif token in ("*Xstrophe", "*S-"):
                spine.alternative = False
            elif listed := _EXPANSION_LIST.match(token):
                names = [name.strip() for name in listed[2].rstrip("]").split(",")]
                self.lists.setdefault(listed[1], ExpansionList(names, self.line))
            elif token.startswith("*>") and spine is leading:
                label = token[2:].strip()
        if label:
            self._cut(self._now()).section = len(self.labels)
            self.labels.append(label)
        if not {"*^", "*v", "*x", "*+", "*-"}.isdisjoint(tokens):
            self._rearrange(tokens)
        self.sounding = [(i, s, s.reader) for i, s in enumerate(self.spines) if s.reader]

    def _rearrange(self, tokens: list[str]) -> None:
        """Split, merge, exchange, add and end spines."""
        old = list(self.spines)
        exchanged = [i for i, token in enumerate(tokens) if token == "*x"]
        if len(exchanged) % 2:
            raise self._error("`*x` has no partner to change places with")
        for i, j in zip(exchanged[::2], exchanged[1::2], strict=True):
            old[i], old[j] = old[j], old[i]
        new: list[_Spine] = []
        for i, (token, spine) in enumerate(zip(tokens, old, strict=True)):
            if token == "*v" and i and tokens[i - 1] == "*v":
                new[-1].free_at = max(new[-1].free_at, spine.free_at)
                new[-1].alternative &= spine.alternative
            elif token != "*-":
                new.append(spine)
            if token == "*^":
                new.append(_Spine(*_FIELDS(spine)))
            elif token == "*+":
                new.append(self._new_spine())
        if len(new) > MAX_SPINES:
            raise LimitError(f"more spines than the limit of {MAX_SPINES:,}", self.path, self.line)
        if not any(spine.reader for spine in new):
            self._cut(_snap(max(spine.free_at for spine in old)))
        self.spines = new


@lru_cache(maxsize=1024)
def _meter(token: str) -> float:
    """Return the quarter notes in a bar if the token is a meter, else 0."""
    found = _METER.fullmatch(token)
    if not found:
        return 0.0
    try:
        return sum(map(int, found[1].split("+"))) * (duration(found[2]) or 0.0)
    except ValueError:
        return 0.0


def _snap(time: float) -> float:
    """Put a time that is all but on a beat on it, so that tuplets cause no drift."""
    beat = round(time)
    return beat if abs(time - beat) < TOLERANCE else time
