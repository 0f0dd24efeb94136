"""Which sections are the same music, and which are varied returns. Cuts are cells, from 0."""

from collections.abc import Sequence
from string import ascii_uppercase

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.boundaries.form.cells import Cells, unit
from suppmapp.boundaries.form.cuts import first_models
from suppmapp.boundaries.form.diagonals import overlaid, peaks
from suppmapp.boundaries.form.network import chances, fitted, judge_pairs
from suppmapp.boundaries.form.returns import Return
from suppmapp.boundaries.form.similarity import Likeness, likeness
from suppmapp.jit import jit

# The mean chance of sharing a letter from which two groups of sections are joined.
SAME_LETTER = 0.45
# A return is literal if its length agrees this well, and its likeness is this share of the best.
LITERAL_LENGTH, LITERAL_LIKENESS = 0.85, 0.75
MOST_PRIMES = 3
# In a movement, it is enough that the strongest returns join this share of two sections.
COMPARED_RETURNS, RETURNING_SHARE = 30, 0.4
# A lead sheet's sections all use the same few progressions, so they must match bar for bar, or
# open with the same four bars.
SHEET_LIKENESS, SHEET_OPENING = 0.75, 0.95
# In a long piece: how much of a section is compared, and how many cells are taken at a time.
OPENING_BARS, TURN_CELLS = 12, 320


class Comparison:
    """A window's likeness, made ready for comparing the sections of any level."""

    def __init__(
        self,
        cells: Cells,
        alike: Likeness,
        names: Floats,
        returns: Sequence[Return] = (),
        sheet: bool = False,
    ) -> None:
        self.cells, self.names, self.returns, self.sheet = cells, names, returns, sheet
        self.alike, self.passages = alike, alike.passages(2 * cells.bar, cells.bar)
        # How exactly this piece repeats itself when it does: 1 in a score, less in a recording.
        self.best = float(np.sort(self.passages.max(axis=0))[int(0.8 * len(cells))])
        layers = cells.chords, cells.bass.mean(axis=1), cells.melody.mean(axis=1), cells.sound
        self.layers = np.concatenate(layers, axis=1)
        widths = [one.shape[1] for one in layers]
        self.layers[:, : -widths[-1]] -= self.layers[:, : -widths[-1]].mean(axis=0)
        self.owners = np.eye(len(layers), dtype=np.float32).repeat(widths, axis=1)[:, None]

    def aligned(self, cuts: Ints, lengths: Ints) -> Floats:
        return overlaid(self.alike.any_key, self.alike.in_key, cuts, lengths, self.cells.bar)

    def cues(self, cuts: Ints, lengths: Ints, aligned: Floats) -> Floats:
        """Return (sections, sections, cues), the same either way round."""
        cells, count = self.cells, len(cuts)
        shares = 1 / lengths[:, None].astype(np.float32)
        covered = np.add.reduceat(peaks(self.passages, cuts), cuts, axis=1).T * shares
        names = np.add.reduceat(self.names, cuts) * shares
        order = np.arange(count)
        rivals = (covered * (order != order[:, None])).max(axis=1, keepdims=True)
        own = np.array([np.log(lengths / cells.bar), order == 0, order == count - 1, *names.T])
        sided = np.concatenate([[covered, covered - rivals], own[..., None].repeat(count, 2)])
        shapes = unit(np.add.reduceat(self.layers, cuts) * self.owners)
        echoes = unit(np.maximum(covered, 0))
        facts = self.best, cells.barred, cells.recorded, cells.notated, np.log(count)
        cues = [
            (aligned + aligned.mT) / 2,
            np.minimum(sided, sided.mT),
            np.maximum(sided, sided.mT),
            shapes @ shapes.mT,
            [names @ names.T, echoes @ echoes.T, np.abs(order - order[:, None]) == 1],
            np.full((count, count, len(facts)), facts).T,
        ]
        return np.concatenate(cues, dtype=np.float32).T

    def returning(self, cuts: Ints, lengths: Ints) -> Floats:
        """Return (sections, sections): the share of their bars that the returns join."""
        owners = np.repeat(np.arange(len(cuts)), lengths)
        joined = np.zeros((len(owners), len(cuts)))
        for one in self.returns[:COMPARED_RETURNS]:
            joined[range(one.start, one.end), owners[one.source : one.source_end]] = 1
        shared = np.add.reduceat(joined, cuts)
        shared *= shared > 2
        return np.maximum(shared, shared.T) / np.sqrt(np.outer(lengths, lengths))

    def kinds(self, cuts: Ints) -> tuple[Ints, Ints]:
        """Return for each section the first that has its letter, and the first that it repeats."""
        lengths = np.append(cuts[1:], len(self.cells)) - cuts
        aligned = self.aligned(cuts, lengths)
        if self.sheet:
            same = SAME_LETTER / SHEET_LIKENESS * (aligned[0] + aligned[3]) / 2
            same[aligned[3] > SHEET_OPENING] = 1
        else:
            same = chances(judge_pairs(fitted("letters"), self.cues(cuts, lengths, aligned)))
        if self.returns:
            returning = SAME_LETTER / RETURNING_SHARE * self.returning(cuts, lengths)
            same = np.maximum(same, np.minimum(returning, 1))
        even = np.minimum.outer(lengths, lengths) / np.maximum.outer(lengths, lengths)
        exact = np.where(even >= LITERAL_LENGTH, aligned[2], -1)
        kinds = _join(
            np.where(np.maximum(exact, exact.T) > 0.9, 1, same).astype(float), np.sqrt(lengths)
        )
        literal = (exact >= LITERAL_LIKENESS * self.best) & (kinds == kinds[:, None])
        np.fill_diagonal(literal, True)
        return kinds, first_models(literal.argmax(axis=1))


@jit()
def _join(same: Floats, sizes: Floats) -> Ints:
    """Cluster by average linkage, using up both arrays. Return each section's first companion."""
    count = len(same)
    kinds = np.arange(count)
    while True:
        best, first, second = SAME_LETTER, 0, 0
        for one in range(count):
            for other in range(one + 1, count * (kinds[one] == one)):
                if kinds[other] == other and same[one, other] > best:
                    best, first, second = same[one, other], one, other
        if not second:
            return kinds
        share = sizes[first] / (sizes[first] + sizes[second])
        for one in range(count):
            mean = share * same[first, one] + (1 - share) * same[second, one]
            same[first, one] = same[one, first] = mean
            kinds[one] = first if kinds[one] == second else kinds[one]
        sizes[first] += sizes[second]


def letter(number: int) -> str:
    """Count A to Z, and then A2 to Z2."""
    turn, place = divmod(number, len(ascii_uppercase))
    return ascii_uppercase[place] + (str(turn + 1) if turn else "")


def letters(kinds: Ints, models: Ints) -> tuple[str, ...]:
    """Letter kinds as they appear. Each further model adds a prime."""
    seen: dict[int, tuple[int, dict[int, int]]] = {}
    labels = []
    for kind, model in zip(kinds.tolist(), models.tolist(), strict=True):
        number, variants = seen.setdefault(kind, (len(seen), {}))
        primes = min(variants.setdefault(model, len(variants)), MOST_PRIMES)
        labels.append(letter(number) + "'" * primes)
    return tuple(labels)


def kinds_in_turns(cells: Cells, names: Floats, cuts: Ints) -> tuple[Ints, Ints]:
    """Do as `Comparison.kinds` for a long piece, in time that grows with its length.

    The openings of a few sections at a time are compared with those of the kinds heard last.
    """
    ends = np.minimum(np.append(cuts[1:], len(cells)), cuts + OPENING_BARS * cells.bar)
    lengths = ends - cuts
    kinds, models = np.arange(len(cuts)), np.arange(len(cuts))
    turns = np.flatnonzero(np.diff(lengths.cumsum() // TURN_CELLS)) + 1
    for new in np.split(np.arange(len(cuts)), turns):
        recent = np.array([*dict.fromkeys(kinds[: new[0]][::-1].tolist())], np.int64)
        chosen = np.append(np.sort(recent[lengths[recent].cumsum() <= TURN_CELLS]), new)
        places = np.concatenate([np.arange(cuts[one], ends[one]) for one in chosen])
        some = cells[places]
        starts = lengths[chosen].cumsum() - lengths[chosen]
        found = Comparison(some, likeness(some), names[places]).kinds(starts)
        kinds[new], models[new] = (chosen[one[-len(new) :]] for one in found)
        kinds[new] = kinds[kinds[new]]
    return kinds, models
