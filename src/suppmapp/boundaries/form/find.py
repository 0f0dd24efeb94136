"""The form of a piece: its phrases, sections and parts, with letters, functions and keys."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.boundaries.form.analysis import Movement
from suppmapp.boundaries.form.cells import Cells, bar_edges, into_cells
from suppmapp.boundaries.form.cuts import (
    agreed,
    divide_lead_sheet,
    likely_cuts,
    literal_models,
)
from suppmapp.boundaries.form.folding import Folded, fold, unfold
from suppmapp.boundaries.form.grouping import group_sections, part_kinds
from suppmapp.boundaries.form.hearing import Hearing, hear, with_bars, with_frames
from suppmapp.boundaries.form.keys import section_keys
from suppmapp.boundaries.form.letters import Comparison, kinds_in_turns, letters
from suppmapp.boundaries.form.movements import (
    around_repeats,
    divide_movement,
    repeat_cuts,
    signs_of,
)
from suppmapp.boundaries.form.network import FUNCTIONS, chances
from suppmapp.boundaries.form.plans import Part
from suppmapp.errors import LimitError, require
from suppmapp.piece import LEVELS, MAX_STEPS, Piece, PieceLike, Sections, features_of

# A section of a song is named if its likeliest function has this chance.
LEAST_NAME_CHANCE = 0.3
# No song was fitted as a score, so a score must sound this much more like one, in log-odds.
SCORE_DOUBT = 4
# The only recordings that were fitted as no songs are imitations, so real ones are doubted too.
RECORDING_DOUBT = 2
# From these log-odds on, a song is believed even if none of its early music comes back.
SURE_SONG = 2
# Music of fewer bars, or whose bars vary less, is one section.
FEWEST_BARS, LEAST_VARIANCE = 5, 0.005


@dataclass(frozen=True)
class Form:
    """Three levels of sections, with whole-numbered edges from 0 to the number of steps.

    Every edge of a level is also an edge of the finer ones. Within a level, like letters mean like
    music, and a prime, as in A', marks a varied return. A piece with no steps has the edge 0.
    """

    coarse: Sections
    fine: Sections
    top: Sections | None = None

    @property
    def boundaries(self) -> Ints:
        """The steps at which a phrase starts, the first one aside."""
        return self.fine.edges[1:-1].astype(np.int64)

    def levels(self) -> dict[str, Sections]:
        """Return the levels by name, the largest first. A form stored in format 1 has no `top`."""
        return {name: level for name in LEVELS if (level := getattr(self, name))}


class _Level(NamedTuple):
    """A level in cells. `kinds` and `models` are as `letters` takes them."""

    cuts: Ints
    kinds: Ints
    models: Ints
    functions: tuple[str, ...] = ()


def find_form(piece: PieceLike, *, beats: Floats | None = None) -> Form:
    """Find the form of a piece. Silence, a drone or a few bars are one section, A.

    Args:
        piece: A `Piece`, all of whose features are used, or (dimensions, steps) features with a
            step for about every beat. Twelve dimensions are taken for chroma.
        beats: (steps,) place of each step in its bar, with 1 for the downbeat. A piece has its own.
    """
    features = features_of(piece)
    steps = features.shape[1]
    require(beats is None or np.shape(beats) == (steps,), "beats must have one entry per step")
    if steps > MAX_STEPS:
        raise LimitError(f"has {steps:,} steps; the limit is {MAX_STEPS:,}")
    if not steps:
        return Form(*[Sections(np.zeros(1), ())] * 3)
    piece = piece if isinstance(piece, Piece) else Piece(features)
    if beats is not None:
        piece = replace(piece, beats=np.asarray(beats, float))

    written = piece.seconds is None and piece.bars is not None and bar_edges(piece) is not None
    folded = fold(piece) if written else None
    once = folded.piece if folded else piece
    cells = into_cells(once)
    signs: Ints = np.zeros(len(cells), np.int64)
    if folded and once.marks is not None and once.bars is not None:
        signs = signs_of(once.marks[cells.starts], once.bars[cells.starts])
    levels = _levels(once, cells, signs, written)
    keys = _keys(cells, {name: one.cuts for name, one in levels.items()})
    return Form(
        **{name: _in_steps(one, keys[name], cells, folded, steps) for name, one in levels.items()}
    )


def with_keys(form: Form, piece: Piece) -> Form:
    """Return a form of this piece, with the key of each of its sections."""
    cells, levels = into_cells(piece), form.levels()
    cuts = {
        name: cells.starts[1:].searchsorted(one.edges[:-1], "right") for name, one in levels.items()
    }
    keys = _keys(cells, cuts)
    return Form(**{name: replace(one, keys=keys[name]) for name, one in levels.items()})


def _keys(cells: Cells, cuts: Mapping[str, Ints]) -> dict[str, tuple[str, ...]]:
    parts = cuts.get("top", cuts["coarse"])
    return dict(zip(LEVELS, section_keys(cells, parts, cuts["coarse"], cuts["fine"]), strict=True))


def _levels(piece: Piece, cells: Cells, signs: Ints, written: bool) -> dict[str, _Level]:
    if not _has_contrast(cells):
        first = np.zeros(1, np.int64)
        return dict.fromkeys(LEVELS, _Level(first, first, first))
    heard = hear(cells, SCORE_DOUBT * written + RECORDING_DOUBT * cells.recorded)
    # Bar lines that were marked along a recording say less than written ones.
    if cells.barred and not cells.notated and piece.seconds is not None:
        heard = with_frames(heard, cells, into_cells(replace(piece, beats=None)))
    classical = cells.barred and cells.tonal and heard.alike and heard.song <= 0
    notes = piece.notes
    movement = Movement(cells, heard, signs, notes) if classical and notes is not None else None
    returns = movement.returns if movement else []
    if heard.alike:
        models = literal_models(heard.alike, cells.bar)
        heard = heard._replace(
            phrases=agreed(heard.phrases, models), sections=agreed(heard.sections, models)
        )
    if heard.song > 0 and not cells.barred and piece.seconds is not None:
        heard = with_bars(heard, cells, piece)
    sheet = written and not cells.notated
    compare = partial(kinds_in_turns, cells, heard.names)
    if heard.alike:
        compare = partial(Comparison(cells, heard.alike, heard.names, returns, sheet).kinds)

    parts: list[Part] = []
    if movement:
        parts, cuts, phrases = divide_movement(movement)
    else:
        if sheet:
            cuts = divide_lead_sheet(heard.sections, repeat_cuts(signs))
        else:
            cuts = likely_cuts(chances(heard.sections), cells.barred, repeat_cuts(signs))
        phrases = likely_cuts(chances(heard.phrases), cells.barred, cuts)
    coarse = _Level(cuts, *compare(cuts))
    fine = coarse if len(phrases) == len(cuts) else _Level(phrases, *compare(phrases))
    # A lead sheet is one chorus, and says nothing of what is sung to it.
    if heard.song > 0 and not sheet:
        coarse = coarse._replace(functions=_song_functions(coarse, heard))
    if not parts:
        return {"top": _grouped(coarse, cells, signs), "coarse": coarse, "fine": fine}
    cuts = around_repeats(np.array([part.start for part in parts]), signs)
    return {"top": _planned(parts, _Level(cuts, *compare(cuts))), "coarse": coarse, "fine": fine}


def _has_contrast(cells: Cells) -> bool:
    """Tell music from a few bars, a drone or a one-bar loop."""
    # The first and last bars may differ only in being incomplete.
    inner = cells.harmony[cells.bar : -cells.bar]
    changes = (inner[lag:] - inner[:-lag] for lag in range(1, 2 * cells.bar))
    return len(cells) >= FEWEST_BARS * cells.bar and all(
        np.vdot(one, one) >= LEAST_VARIANCE * len(one) for one in changes
    )


def _song_functions(sections: _Level, heard: Hearing) -> tuple[str, ...]:
    """Music that only goes from one thing to another, as a binary dance does, gets no names."""
    places = sections.cuts / len(heard.names)
    early, late = sections.kinds[places < 0.4].tolist(), sections.kinds[places > 0.5].tolist()
    if heard.song < SURE_SONG and set(early).isdisjoint(late):
        return ()
    means = np.add.reduceat(heard.names, sections.cuts)
    means /= means.sum(axis=1, keepdims=True)
    return tuple(FUNCTIONS[row.argmax()] * bool(row.max() >= LEAST_NAME_CHANCE) for row in means)


def _grouped(sections: _Level, cells: Cells, signs: Ints) -> _Level:
    edges = np.append(sections.cuts, len(cells)) / cells.bar
    kinds = np.unique(sections.kinds, return_inverse=True)[1]
    cuts = around_repeats(sections.cuts[group_sections(edges, kinds)], signs)
    firsts = np.searchsorted(sections.cuts, cuts)
    parts = [slice(*ends) for ends in pairwise([*firsts.tolist(), len(kinds)])]
    seen: dict[bytes, int] = {}
    models = [seen.setdefault(sections.models[part].tobytes(), len(seen)) for part in parts]
    names = [set(sections.functions[part]) for part in parts]
    functions = tuple(one.pop() if len(one) == 1 else "" for one in names)
    return _Level(cuts, part_kinds(edges, kinds, firsts), np.array(models), functions)


def _planned(parts: list[Part], compared: _Level) -> _Level:
    """The plan says which parts belong together, where it knows."""
    owners = np.searchsorted([part.start for part in parts], compared.cuts, "right") - 1
    parts = [parts[owner] for owner in owners]
    seen: dict[str | int, int] = {}
    kinds = [
        seen.setdefault(part.kind or kind, len(seen))
        for part, kind in zip(parts, compared.kinds.tolist(), strict=True)
    ]
    return compared._replace(kinds=np.array(kinds), functions=tuple(one.function for one in parts))


def _in_steps(
    level: _Level, keys: tuple[str, ...], cells: Cells, folded: Folded | None, steps: int
) -> Sections:
    starts = cells.starts[level.cuts]
    order: Ints = np.arange(len(starts))
    if folded:
        bars, order = unfold(folded, level.cuts)
        starts = folded.starts[bars]
    labels = letters(level.kinds[order], level.models[order])
    columns = level.functions or ("",) * len(level.cuts), keys
    functions, keys = (tuple(column[one] for one in order) for column in columns)
    return Sections(np.array([0.0, *starts[1:], steps]), labels, functions, keys)
