"""One form for all versions of a work: a model's, carried along time maps."""

from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import count, pairwise

import numpy as np
from pandas import DataFrame

from suppmapp.arrays import Floats, Ints
from suppmapp.batch import Batch
from suppmapp.boundaries.form.cells import bar_edges
from suppmapp.boundaries.form.find import Form, find_form, with_keys
from suppmapp.boundaries.form.letters import letter
from suppmapp.boundaries.tables import FORM_COLUMNS, form_rows
from suppmapp.piece import Piece, Sections
from suppmapp.versions.archive.rows import by_pair
from suppmapp.versions.archive.timemap import REACH, TimeMap
from suppmapp.versions.pairs import gathered

# A version follows a model that holds this share of it.
LEAST_SHARED = 0.7
# In steps: a map is only this exact where it leaps, and a shorter stretch is no phrase of its own.
SLACK = 4
# Music that the model lacks is a section of its own from so many steps on.
SHORTEST_OWN = 12
_LACKING = -1


def carry_form(
    form: Form, piece: Piece, to_model: TimeMap, *, own: Form | None = None
) -> Form | None:
    """Give a piece the cuts, letters and names of another version, whose `form` is known.

    `to_model` is `time_map(piece, model)`. Repeats may be played in one and skipped in the other.
    What the model lacks gets letters of its own. Return None if that is much of the piece.
    Pass the piece's `own` form if it is known: a cut that it finds nearby is the more exact.
    """
    if not _is_shared(piece.steps, to_model):
        return None
    there = to_model(np.arange(piece.steps) + 0.5, in_steps=True)
    # A map guesses a little way past the ends of its passages.
    there[np.convolve(np.isnan(there), np.ones(2 * REACH + 1))[REACH:-REACH] > 0] = np.nan
    bars = bar_edges(piece)
    lines = _near(own or find_form(piece)) if bars is None else bars[:-1]
    starts, phrases = _phrases(there, form.fine.edges, lines)
    places = np.where(phrases == _LACKING, _LACKING, form.fine.edges[phrases])
    levels = {}
    for name, level in form.levels().items():
        owners = np.where(places < 0, _LACKING, level.edges[1:-1].searchsorted(places, "right"))
        again = (np.diff(phrases, prepend=0) <= 0) & (places == level.edges[owners])
        new = (np.diff(owners, prepend=-2) != 0) | again
        spare, known = _unused(level.labels), level.rows()
        rows = (
            (next(spare), "") if owner == _LACKING else (known[owner].label, known[owner].function)
            for owner in owners[new].tolist()
        )
        labels, functions = zip(*rows, strict=True)
        levels[name] = Sections(np.append(starts[new], float(piece.steps)), labels, functions)
    return with_keys(Form(**levels), piece)


def _near(own: Form) -> Ints:
    """Return the steps at which a piece may be cut: its own cuts, and whatever is far from them."""
    cuts, steps = own.fine.edges[:-1].astype(np.int64), np.arange(int(own.fine.edges[-1]))
    return np.union1d(cuts, np.setdiff1d(steps, cuts[:, None] + np.arange(-SLACK, SLACK + 1)))


def _unused(labels: tuple[str, ...]) -> Iterator[str]:
    used = {label.rstrip("'") for label in labels}
    return (one for one in map(letter, count()) if one not in used)


def _phrases(there: Floats, edges: Floats, lines: Ints) -> tuple[Ints, Ints]:
    """Return the steps at which the piece enters a phrase of the model, and which phrases.

    Each is one of the `lines`.
    """
    owners = np.where(np.isnan(there), _LACKING, edges[1:-1].searchsorted(there, "right"))
    goes_back = np.diff(there, prepend=0) < -SLACK
    entries = np.flatnonzero((np.diff(owners, prepend=-2) != 0) | goes_back)
    found = {0: _LACKING}
    for start, end in pairwise([*entries.tolist(), len(there)]):
        owner, missed, last = int(owners[start]), 0, max(found)
        if owner == _LACKING:
            heard, least = end - start, SHORTEST_OWN
        else:
            heard, missed = there[end - 1] + 1 - there[start], there[start] - edges[owner]
            least = min(2 * SLACK, (edges[owner + 1] - edges[owner]) / 2)
        # A passage ends only roughly where the music leaps, so a phrase may be grazed, or entered
        # late. A leap within a phrase is no cut.
        if heard < least or (missed > 2 * SLACK and owner == found[last]):
            continue
        cut = lines[np.abs(lines - (start - missed * (1.5 < missed <= 2 * SLACK))).argmin()]
        is_first = cut == lines[0] or (found == {0: _LACKING} and cut < SHORTEST_OWN)
        found[0 if is_first else max(int(cut), last)] = owner
    return np.array([*found]), np.array([*found.values()])


def _is_shared(steps: int, to_other: TimeMap) -> bool:
    there = to_other(np.arange(steps) + 0.5, in_steps=True)
    return bool(np.isfinite(there).sum() >= max(LEAST_SHARED * steps, 1))


def _facts(piece: Piece | None) -> tuple[int, tuple[bool, ...]]:
    """Return its steps, and its merit as a model: a score, notes with bars, a recording."""
    if not piece:
        return 0, ()
    notes, bars = piece.notes is not None, piece.beats is not None
    score, recorded = notes and piece.marks is not None, piece.level is not None
    return piece.steps, (score, notes and bars, recorded, notes, bars)


def work_forms(pieces: Batch, forms: Batch, maps: Batch, *, ids: list[str]) -> DataFrame:
    """Return the form of each piece that has versions, and the model that it was carried from.

    The model is the best kind of source that there is, and of those the one with most versions.
    """
    facts = pieces.each(_facts)
    into: dict[int, dict[int, TimeMap]] = defaultdict(dict)
    for (a, b), rows in by_pair(*gathered(maps)).items():
        forth = TimeMap(rows[:, 0].astype(int), rows[:, 1:3], rows[:, 3:])
        # An excerpt or a medley is no version.
        if _is_shared(facts[a][0], forth) and _is_shared(facts[b][0], forth.reversed()):
            into[b][a], into[a][b] = forth, forth.reversed()
    found: dict[int, tuple[int, Form]] = {}
    merits = {place: (facts[place][1], len(into[place]), -place) for place in into}
    for model in sorted(into, key=merits.__getitem__, reverse=True):
        if model in found or not (form := forms[model]):
            continue
        found[model], waiting = (model, form), deque([model])
        while waiting:
            known = waiting.popleft()
            for place, to_known in into[known].items():
                if place in found:
                    continue
                piece, own = pieces[place], forms[place]
                if own and (carried := carry_form(found[known][1], piece, to_known, own=own)):
                    found[place] = model, carried
                    waiting.append(place)
    table = [
        (ids[place], ids[model], *row)
        for place, (model, form) in sorted(found.items())
        for row in form_rows(pieces[place], form)
    ]
    return DataFrame(table, columns=["piece", "model", *FORM_COLUMNS])
