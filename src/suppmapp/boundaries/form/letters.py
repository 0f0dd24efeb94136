"""Which sections are the same music, and which are varied returns. Cuts are cells, from 0."""

from collections.abc import Sequence
from string import ascii_uppercase

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.boundaries.form.cells import Cells, unit
from suppmapp.boundaries.form.network import chances, fitted, judge_pairs
from suppmapp.boundaries.form.returns import Return
from suppmapp.boundaries.form.similarity import Likeness, along_diagonals, likeness, sounds

# The mean chance of sharing a letter from which two groups of sections are joined.
SAME_LETTER = 0.45
# A return is literal if its length agrees this well, and its likeness is this share of the best.
LITERAL_LENGTH, LITERAL_LIKENESS = 0.85, 0.75
MOST_PRIMES = 3
# In a movement, it is enough that the strongest returns join this share of two sections.
COMPARED_RETURNS, RETURNING_SHARE = 30, 0.4
# In a long piece: how much of a section is compared, and how many cells are taken at a time.
OPENING_BARS, TURN_CELLS = 12, 320


class Comparison:
    """A window's likeness, made ready for comparing the sections of any level."""

    def __init__(
        self, cells: Cells, alike: Likeness, names: Floats, returns: Sequence[Return] = ()
    ) -> None:
        self.cells, self.names, self.returns = cells, names, returns
        bar = cells.bar
        self.matrices = alike.any_key, alike.in_key
        self.passages = along_diagonals(alike.any_key, [2 * bar])[0].shifted(bar)
        elsewhere = np.triu(self.passages, 4 * bar)
        # How exactly this piece repeats itself when it does: 1 in a score, less in a recording.
        self.best = float(np.quantile(np.maximum(elsewhere.max(0), elsewhere.max(1)), 0.8))

    def aligned(self, cuts: Ints) -> Floats:
        """Return (sections, sections, 4): likeness when laid over each other.

        That is flush at their starts, at their ends, at their starts in key, and over four bars.
        """
        count, bar = len(self.cells), self.cells.bar
        ends = np.append(cuts[1:], count)
        lengths = ends - cuts
        owners, cell = np.repeat(np.arange(len(cuts)), lengths), np.arange(count)[:, None]
        since = cell - cuts[owners, None]
        from_start, from_end = cuts + since, ends + cell - ends[owners, None]
        shifts = np.arange(-(bar // 4), bar // 4 + 1)[:, None, None]
        results = []
        for matrix, others, chosen in (
            (self.matrices[0], from_start, from_start < ends),
            (self.matrices[0], from_end, from_end >= cuts),
            (self.matrices[1], from_start, from_start < ends),
            (self.matrices[0], from_start, (from_start < ends) & (since < 4 * bar)),
        ):
            values = matrix.take(cell * count + others + shifts, mode="clip") * chosen
            sums = np.add.reduceat(values, cuts, axis=1).max(axis=0)
            results.append(sums / np.add.reduceat(chosen, cuts, dtype=np.float32))
        return np.dstack(results)

    def cues(self, cuts: Ints, aligned: Floats) -> Floats:
        """Return (sections, sections, cues), the same either way round."""
        cells = self.cells
        lengths = np.diff(cuts, append=len(cells))

        def means(values: Floats) -> Floats:
            return np.add.reduceat(values, cuts) / lengths[:, None]

        covered = means(np.maximum.reduceat(self.passages, cuts, axis=1))
        names = means(self.names)
        rivals = (covered - 2 * np.eye(len(cuts))).max(axis=1, initial=0)
        order = np.arange(len(cuts))
        sided = [
            covered,
            covered - rivals[:, None],
            np.log(lengths / cells.bar)[:, None],
            *(np.isin(order, end)[:, None] for end in (0, len(cuts) - 1)),
            *(column[:, None] for column in names.T),
        ]
        stacked = np.dstack([np.broadcast_to(one, covered.shape) for one in sided])
        mirrored = stacked.swapaxes(0, 1)
        layers = (cells.harmony, cells.bass, cells.melody)
        shapes = [one.mean(axis=1) - one.mean(axis=(0, 1)) for one in layers] + [sounds(cells)]
        shapes = [unit(means(one)) for one in shapes]
        alike = [one @ one.T for one in (*shapes, names, unit(np.maximum(covered, 0)))]
        facts = self.best, cells.barred, cells.recorded, cells.notated, np.log(len(cuts))
        return np.dstack(
            [
                (aligned + aligned.swapaxes(0, 1)) / 2,
                np.minimum(stacked, mirrored),
                np.maximum(stacked, mirrored),
                *alike,
                np.abs(order - order[:, None]) == 1,
                np.broadcast_to(facts, (*covered.shape, len(facts))),
            ]
        ).astype(np.float32)

    def returning(self, cuts: Ints) -> Floats:
        """Return (sections, sections): the share of their bars that the returns join."""
        lengths = np.diff(cuts, append=len(self.cells))
        owners = np.repeat(np.arange(len(cuts)), lengths)
        joined = np.zeros((len(owners), len(cuts)))
        for one in self.returns[:COMPARED_RETURNS]:
            joined[range(one.start, one.end), owners[one.source : one.source_end]] = 1
        shared = np.add.reduceat(joined, cuts)
        shared *= shared > 2
        return np.maximum(shared, shared.T) / np.sqrt(np.outer(lengths, lengths))

    def kinds(self, cuts: Ints) -> tuple[Ints, Ints]:
        """Return for each section the first that has its letter, and the first that it repeats."""
        aligned = self.aligned(cuts)
        lengths = np.diff(cuts, append=len(self.cells))
        same = chances(judge_pairs(fitted("letters")[0], self.cues(cuts, aligned)))
        same = np.maximum(same, np.minimum(SAME_LETTER / RETURNING_SHARE * self.returning(cuts), 1))
        even = np.minimum.outer(lengths, lengths) / np.maximum.outer(lengths, lengths)
        exact = np.where(even >= LITERAL_LENGTH, aligned[..., 2], -1)
        kinds = _join(np.where(exact > 0.9, 1, same), lengths)
        literal = (exact >= LITERAL_LIKENESS * self.best) & (kinds == kinds[:, None])
        np.fill_diagonal(literal, True)
        models = literal.argmax(axis=1)
        for section, model in enumerate(models):
            models[section] = models[model]
        return kinds, models


def _join(same: Floats, lengths: Ints) -> Ints:
    """Cluster by average linkage, and return each section's first companion."""
    same, sizes = same.astype(np.float64), np.sqrt(lengths)
    np.fill_diagonal(same, -np.inf)
    kinds = np.arange(len(same))
    while same.max() >= SAME_LETTER:
        first, second = sorted(np.unravel_index(same.argmax(), same.shape))
        pair = [first, second]
        same[first] = same[:, first] = (same[pair] * sizes[pair, None]).sum(0) / sizes[pair].sum()
        same[second] = same[:, second] = -np.inf
        sizes[first] += sizes[second]
        kinds[kinds == second] = first
    return kinds


def letters(kinds: Ints, models: Ints) -> tuple[str, ...]:
    """Name kinds A to Z and then A2 to Z2, as they appear. Each further model adds a prime."""
    seen: dict[int, tuple[int, dict[int, int]]] = {}
    labels = []
    for kind, model in zip(kinds.tolist(), models.tolist(), strict=True):
        number, variants = seen.setdefault(kind, (len(seen), {}))
        turn, place = divmod(number, len(ascii_uppercase))
        primes = min(variants.setdefault(model, len(variants)), MOST_PRIMES)
        labels.append(ascii_uppercase[place] + (str(turn + 1) if turn else "") + "'" * primes)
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
