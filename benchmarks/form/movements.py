"""Form in scores: against experts' analyses of sonatas, and with repeats played and skipped."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.form.analyses import lay_out
from suppmapp import Form, InputError, Mark, Piece, Sections, carry_form, find_form, read, time_map
from suppmapp.boundaries.scores import hit_rates
from suppmapp.reading.collection.entries import list_entries


@dataclass(frozen=True)
class Analysed:
    """A movement with its repeats played. `units` are (bar, level, label); `key` is as in kern."""

    name: str
    piece: Piece
    units: list[tuple[int, int, str]]
    key: str
    renumbered: bool = False

    def bars(self, deepest: int) -> list[int]:
        return sorted({bar for bar, level, _ in self.units if level <= deepest and bar > 1})


def sonatas(
    folder: Path, clones: Path | None = None, *, renumbered: bool = False
) -> Iterator[Analysed]:
    """Read a folder of analysed movements. Given `clones`, lay it out if it is missing."""
    if clones and not folder.exists():
        lay_out(clones, folder, renumbered=renumbered)
    for path in sorted(folder.glob("*.krn")):
        with path.with_suffix(".form.csv").open(newline="") as file:
            units = [(int(bar), int(level), name) for bar, level, name in [*csv.reader(file)][1:]]
        key = re.findall(r"^\*([A-Ga-g][#-]?):", path.read_text(errors="replace"), re.MULTILINE)
        yield Analysed(path.stem, read(path), units, key[0], renumbered)


def first_bars(sections: Sections, piece: Piece, function: str | None = None) -> list[int]:
    """Return the written bars after the first with which sections, or those so named, start."""
    rows = [one for one in sections.rows() if function in (None, one.function)]
    return sorted({int(piece.bars[one.start]) for one in rows} - {0, 1})


def measure(movement: Analysed, form: Form) -> dict[str, float]:
    """Return F within one bar, and whether a recapitulation is named within two."""
    piece = movement.piece
    signs = Mark.REPEAT_START | Mark.REPEAT_END | Mark.DOUBLE_BAR
    marked = sorted(set(piece.bars[piece.marks & signs > 0].tolist()) - {0, 1})
    scores = {}
    for name, level, deepest in (("parts", form.top, 1), ("sections", form.coarse, 2)):
        for method, bars in (
            ("", first_bars(level, piece)),
            (", every 8 bars", range(9, piece.bars.max(), 8)),
            (", the score's signs", marked),
        ):
            scores[name + method] = hit_rates(bars, movement.bars(deepest), 1)[2]
    tonic, _, mode = form.coarse.keys[0].partition(" ")
    tonic = tonic[:1] + tonic[1:].replace("b", "-")
    scores["opening key"] = (tonic.lower() if mode == "minor" else tonic) == movement.key
    true = [bar for bar, _, label in movement.units if "recap" in label.lower()]
    named = first_bars(form.top, piece, "recapitulation")
    if true:
        scores["recapitulation"] = bool(named) and abs(named[0] - true[0]) <= 2
    else:
        scores["recapitulation where the analysts name none"] = bool(named)
    return scores


def cut_alike(path: Path) -> dict[str, float]:
    """Tell for each level whether a score is cut at the same bars, repeats played or skipped."""
    pieces = [read(path, repeats=repeats) for repeats in ("play", "skip")]
    played, skipped = (
        {name: first_bars(level, piece) for name, level in find_form(piece).levels().items()}
        for piece in pieces
    )
    same = {name: played[name] == skipped[name] for name in played}
    return same | {"all levels": np.all([*same.values()])}


def editions_alike(folder: Path) -> Iterator[dict[str, float]]:
    """Tell whether two editions with as many bars have the same sections, by bar and letter."""
    works = defaultdict(list)
    for entry in list_entries(folder):
        works[entry.work].append(entry.path)

    def spelt(form: Form, piece: Piece) -> set[tuple[int, str]]:
        return {(piece.span(*span).first_bar, label) for label, span in form.coarse.spans()}

    for paths in (paths for paths in works.values() if len(paths) > 1):
        with suppress(InputError):
            model, piece = map(read, paths[:2])
            if model.bars.max() == piece.bars.max():
                form, own = find_form(model), find_form(piece)
                carried = carry_form(form, piece, time_map(piece, model)) or own
                ways = {"each alone": own, "carried": carried}
                yield {way: spelt(one, piece) == spelt(form, model) for way, one in ways.items()}
