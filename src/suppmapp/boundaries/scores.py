"""How well found sections agree with true ones, in the measures of MIREX and mir_eval.

The start and end of the piece are not counted as boundaries. Each true boundary is hit at most
once. If either side has no boundary, every hit rate is 0, as in mir_eval.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from suppmapp.arrays import Floats, Ints
from suppmapp.boundaries.form.find import Form
from suppmapp.piece import Sections
from suppmapp.timeline import Timeline

WINDOW, STRICT_WINDOW = 4, 1  # steps
SECONDS, STRICT_SECONDS = 3.0, 0.5

# Times converted from seconds carry rounding errors, which must not decide a hit.
_DECIMALS = 5


@dataclass(frozen=True)
class BoundaryScores:
    """Precision, recall and F-measure within 4 steps, and the F-measure within 1."""

    precision: float
    recall: float
    f_measure: float
    strict_f_measure: float


def score_boundaries(estimated: ArrayLike, truth: Sections, steps: int) -> BoundaryScores:
    """Score boundaries, in steps and in any order, against the true sections of a piece."""
    found, wanted = inner_boundaries(estimated, steps), inner_boundaries(truth.edges, steps)
    return BoundaryScores(
        *hit_rates(found, wanted, WINDOW), hit_rates(found, wanted, STRICT_WINDOW)[2]
    )


def inner_boundaries(edges: ArrayLike, steps: int) -> Floats:
    """Return the boundaries that count, in rising order."""
    times = np.unique(np.asarray(edges, float).round(_DECIMALS))
    return times[(times >= 1) & (times <= steps - 1)]


def hit_rates(found: ArrayLike, wanted: ArrayLike, window: float) -> tuple[float, float, float]:
    """Return precision, recall and F-measure."""
    ours, theirs = (np.sort(np.asarray(times, float)) for times in (found, wanted))
    # Along a line, taking the earliest free partner gives the most hits. Importing mir_eval for
    # this would take longer than scoring a whole collection.
    reach, hits, free = window + 10**-_DECIMALS, 0, 0
    for time, earliest in zip(ours, np.searchsorted(theirs, ours - reach).tolist(), strict=True):
        free = max(free, earliest)
        if free < len(theirs) and theirs[free] <= time + reach:
            hits, free = hits + 1, free + 1
    if not hits:
        return 0.0, 0.0, 0.0
    return hits / len(ours), hits / len(theirs), 2 * hits / (len(ours) + len(theirs))


# What `score_sections` can return, in the order of a table's columns.
MEASURES = (
    *BoundaryScores.__dataclass_fields__,
    *("precision_3s", "recall_3s", "f_measure_3s", "f_measure_05s"),
    *("pairwise_precision", "pairwise_recall", "pairwise_f_measure", "v_measure"),
    "names",
)


def score_sections(found: Sections, truth: Sections, piece: Timeline) -> dict[str, float]:
    """Return those of the `MEASURES` that apply.

    Windows in seconds need a piece in real time. There the truth says where the music starts and
    ends, and a boundary within 3 s of either is not counted. Letters are compared step by step,
    without their primes. `names` is the share of the steps with a true function that are given it.
    """
    steps = int(found.edges[-1])
    scores = vars(score_boundaries(found.edges, truth, steps)).copy()
    if piece.seconds is not None:
        ours, theirs = (
            np.interp(one.edges, np.arange(steps + 1), piece.seconds) for one in (found, truth)
        )
        ours = ours[(ours > theirs[0] + SECONDS) & (ours < theirs[-1] - SECONDS)]
        loose, strict = (hit_rates(ours, theirs[1:-1], size) for size in (SECONDS, STRICT_SECONDS))
        scores |= dict(zip(MEASURES[4:8], (*loose, strict[2]), strict=True))
    middles = np.arange(steps) + 0.5
    middles = middles[(middles > truth.edges[0]) & (middles < truth.edges[-1])]
    here, there = (np.searchsorted(one.edges[1:-1], middles) for one in (found, truth))
    if len(middles) > 1 and any(found.labels) and any(truth.labels):
        agreement = _agreement(_kinds(found)[here], _kinds(truth)[there])
        scores |= dict(zip(MEASURES[8:12], agreement, strict=True))
    if found.functions and truth.functions:
        given, wanted = np.array(found.functions)[here], np.array(truth.functions)[there]
        if (wanted != "").any():
            scores["names"] = float(np.mean((given == wanted)[wanted != ""]))
    return scores


def score_levels(found: Any, truth: Form | None, piece: Timeline) -> dict[str, dict[str, float]]:
    """Score each level of a `Form` that has a true boundary.

    Any other result's `boundaries` are scored against the true sections, as the level "".
    """
    if not (found and truth):
        return {}
    wanted = truth.levels() | {"": truth.coarse}
    if isinstance(found, Form):
        levels = found.levels()
    else:
        edges = np.union1d(found.boundaries, [0.0, piece.steps])
        levels = {"": Sections(edges, ("",) * (len(edges) - 1))}
    # A song's names belong to its sections, and a movement's to its parts.
    named = "coarse" if {"verse", "chorus"} & set(truth.coarse.functions) else "top"
    return {
        name: score_sections(
            level if name == named else replace(level, functions=()), wanted[name], piece
        )
        for name, level in levels.items()
        if len(inner_boundaries(wanted[name].edges, piece.steps))
    }


def _kinds(sections: Sections) -> Ints:
    letters = [label.rstrip("'\u2032\u2019").lower() for label in sections.labels]
    return np.unique(letters, return_inverse=True)[1]


def _agreement(found: Ints, truth: Ints) -> tuple[float, float, float, float]:
    """Return mir_eval's pairwise scores and V-measure, without its matrix of all pairs."""
    joint = found * (truth.max() + 1) + truth
    counts = [np.unique(kinds, return_counts=True)[1] for kinds in (found, truth, joint)]
    ours, theirs, both = (max(int(one @ (one - 1)), 0) for one in counts)
    entropies = [float(one @ np.log(len(joint) / one)) for one in counts]
    apart = entropies[0] + entropies[1]
    return (
        both / (ours or 1),
        both / (theirs or 1),
        2 * both / (ours + theirs or 1),
        2 * (apart - entropies[2]) / apart if apart else 0.0,
    )
