"""Fit the few weights that find the plan and the sections of a movement."""

from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, compress
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.form.movements import Analysed, measure, sonatas
from benchmarks.form.sets import songs
from suppmapp import Piece, find_form
from suppmapp.arrays import Floats
from suppmapp.boundaries.form.analysis import Movement, Table
from suppmapp.boundaries.form.cells import into_cells
from suppmapp.boundaries.form.folding import fold
from suppmapp.boundaries.form.hearing import hear
from suppmapp.boundaries.form.movements import signs_of
from suppmapp.boundaries.form.network import fitted
from suppmapp.boundaries.form.refrains import Refrains
from suppmapp.boundaries.form.sonata import Choice, Sonata

# How firmly each model's weights are drawn to zero, with its cues at unit spread.
RIDGES = {"section": 10, "part": 10, "recapitulation": 1, "close": 1, "coda": 2, "sonata": 0.5}
# What a piece that is known to be no sonata counts for, beside an analysed movement.
OTHER_WEIGHT = 0.2
FOLDS = 5
# Chopin's sonatas and concertos, and his trio.
SONATA_OPUSES = 4, 8, 11, 21, 35, 58, 65


class Marked(NamedTuple):
    """A movement with the analysts' units, as (cell, level, label)."""

    movement: Movement
    units: list[tuple[int, int, str]]
    source: Analysed

    def starts(self, deepest: int) -> list[int]:
        return sorted({cell for cell, level, _ in self.units if level <= deepest and cell})

    def named(self, word: str) -> list[int]:
        return [cell for cell, level, label in self.units if level == 1 and word in label.lower()]

    @property
    def recapitulation(self) -> int:
        return next(iter(self.named("recap") or self.named("exposition")[1:]), 0)

    @property
    def is_sonata(self) -> bool:
        """A sonata-rondo is not: its refrain has a letter."""
        refrains = sum(level == 2 and label == "A" for _, level, label in self.units)
        return bool(self.named("exposition")) and not refrains


def as_movement(piece: Piece) -> Movement:
    once = fold(replace(piece, seconds=None)).piece
    cells = into_cells(once)
    signs = signs_of(once.marks[cells.starts], once.bars[cells.starts])
    return Movement(cells, hear(cells), signs, once.notes)


def marked(analysed: Analysed) -> Marked:
    movement = as_movement(analysed.piece)
    numbers = fold(analysed.piece).piece.bars[movement.cells.starts]
    units = [(int(numbers.searchsorted(bar)), *rest) for bar, *rest in analysed.units]
    return Marked(movement, [unit for unit in units if unit[0] < len(movement) - 1], analysed)


def lessons(arguments: Namespace) -> tuple[list[Marked], list[Movement]]:
    """Return the analysed movements, and each of Chopin's works that is no sonata, once."""
    others = {}
    for song in songs("editions", arguments):
        opus, *_, last = song.id.split("-")
        if int(opus[:3]) not in SONATA_OPUSES and 24 < song.piece.bars.max() < 300:
            others.setdefault((opus, last * last.isdecimal()), song.piece)
    analysed = chain(
        sonatas(arguments.collections / "sonatas", arguments.clones),
        sonatas(arguments.clones / "renumbered", arguments.clones, renumbered=True),
    )
    return [*map(marked, analysed)], [*map(as_movement, others.values())]


Loss = Callable[[Floats], tuple[float, Floats]]


def _fit(model: str, tables: Sequence[Table], losses: Sequence[Loss]) -> None:
    """Each loss turns a table's scores into their cost and its gradient."""
    names = list(tables[0])
    matrices = [np.column_stack([table[name] for name in names]) for table in tables]
    cues = np.vstack(matrices)
    # A rare cue, such as a sign, is not held back for being rare.
    spreads = np.maximum(cues.std(axis=0), np.ptp(cues, axis=0) / 8)
    scales = 1 / np.where(spreads > 0, spreads, 0.1)

    def total(weights: Floats) -> tuple[float, Floats]:
        cost, slope = RIDGES[model] * weights @ weights / 2, RIDGES[model] * weights
        for matrix, loss in zip(matrices, losses, strict=True):
            own, slopes = loss(matrix @ (weights * scales))
            cost, slope = cost + own, slope + slopes @ matrix * scales
        return cost, slope

    found = minimize(total, np.zeros(len(names)), jac=True, method="L-BFGS-B", tol=1e-6).x
    fitted(model).clear()
    fitted(model).update(zip(names, found * scales, strict=True))


def _boundaries(starts: list[int], count: int) -> Loss:
    """Each true boundary is one of the three bars around it: analysts differ over upbeats."""
    near = np.clip(np.array(starts, int)[:, None] + [-1, 0, 1], 0, count - 1)

    def loss(scores: Floats) -> tuple[float, Floats]:
        within = scores[near] + [-1, 0, 0]
        totals = np.logaddexp.reduce(within, axis=1)
        found = np.bincount(near.ravel(), np.exp(within - totals[:, None]).ravel(), count)
        slopes = expit(scores) - found
        slopes[0] -= expit(scores[0])
        return np.logaddexp(0, scores[1:]).sum() - totals.sum(), slopes

    return loss


def _one_of(bars: range, truth: int) -> Loss:
    cells = np.arange(bars.stop)

    def loss(scores: Floats) -> tuple[float, Floats]:
        slopes = np.zeros(len(scores))
        among = np.where(cells >= bars.start, scores[: bars.stop], -np.inf)
        right = among - np.where(np.abs(cells - truth) <= 1, 0, 12)
        whole, part = np.logaddexp.reduce(among), np.logaddexp.reduce(right)
        slopes[: bars.stop] = np.exp(among - whole) - np.exp(right - part)
        return whole - part, slopes

    return loss


def _yes_or_no(truth: bool, weight: float) -> Loss:
    return lambda score: (
        weight * (np.logaddexp(0, score) - truth * score).sum(),
        weight * (expit(score) - truth),
    )


def _choose(choices: Sequence[tuple[Choice, int]]) -> None:
    losses = [_one_of(choice.bars, truth) for choice, truth in choices]
    _fit(choices[0][0].model, [choice.cues for choice, _ in choices], losses)


def fit_movements(analysed: Sequence[Marked], others: Sequence[Movement]) -> None:
    """Put new weights in the place of the loaded ones. None of the `others` is a sonata."""
    tables = [one.movement.section_cues for one in analysed]
    _fit("section", tables, [_boundaries(one.starts(2), len(one.movement)) for one in analysed])
    for movement in (*(one.movement for one in analysed), *others):
        vars(movement).pop("evidence", None)
    rest = [one for one in analysed if not one.is_sonata]
    tables = [Refrains(one.movement).cues() for one in rest]
    _fit("part", tables, [_boundaries(one.starts(1), len(one.movement)) for one in rest])

    returning = [one for one in analysed if one.recapitulation]
    _choose([(Sonata(one.movement).recapitulation(), one.recapitulation) for one in returning])
    closes, codas = [], []
    for one in (one for one in analysed if one.is_sonata and one.named("development")):
        sonata, again, close = Sonata(one.movement), one.recapitulation, one.named("development")[0]
        # Without its sign, a repeated exposition also teaches where the others close.
        unsigned = replace(one.movement, signs=np.zeros_like(one.movement.signs))
        vars(unsigned)["returns"] = one.movement.returns
        closes.append((Sonata(unsigned).close(again), close))
        codas.append((sonata.coda(close, again), [*one.named("coda"), len(one.movement) - 1][0]))
    _choose(closes)
    _choose(codas)

    tables, losses = [], []
    known = [(one.movement, one.is_sonata, 1.0) for one in analysed]
    for movement, truth, weight in (*known, *((one, False, OTHER_WEIGHT) for one in others)):
        sonata = Sonata(movement)
        if sonata.possible:
            tables.append(sonata.signs(*sonata.turns()))
            losses.append(_yes_or_no(truth, weight))
    _fit("sonata", tables, losses)


def cross_validated(arguments: Namespace) -> Iterator[tuple[Analysed, dict[str, float]]]:
    """Score each movement with weights from other sonatas. It leaves such weights loaded."""
    analysed, others = lessons(arguments)
    sonata_names = [one.source.name.partition("-")[0] for one in analysed]
    folds = np.unique(sonata_names, return_inverse=True)[1] % FOLDS
    for left_out in range(FOLDS):
        fit_movements([*compress(analysed, folds != left_out)], others)
        for one in compress(analysed, folds == left_out):
            yield one.source, measure(one.source, find_form(one.source.piece))
