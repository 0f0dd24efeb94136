"""The sections and parts of written music that is no song, from its signs, cadences and returns."""

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.boundaries.form.analysis import REPEAT, Movement
from suppmapp.boundaries.form.cuts import agreed, bars_since, first_models, spaced_cuts
from suppmapp.boundaries.form.plans import Part, find_plan
from suppmapp.boundaries.form.returns import Return
from suppmapp.piece import Mark
from suppmapp.timeline import LONGEST_ENDING

# A section of a sonata movement lasts about this share of it. Other music goes by periods.
SONATA_SHARE, PERIOD_BARS, LONGEST_USUAL = 1 / 12, 9, 24
# A phrase lasts about so long, and needs this much less evidence than a section.
PHRASE_BARS, PHRASE_GAIN = 5, 1.4
# What each cut gains in log-odds, since analysts also count one that is a bar off.
SECTION_GAIN = 1.4
# A strain of so many bars goes by eights, and a cut elsewhere in it pays this much.
SQUARE_STRAINS, ASKEW = (16, 32), 2.0
LONGEST_STRAIN = 36  # bars
# A return is long from this strength on.
LONG_RETURN = 4


def signs_of(marks: Ints, numbers: Ints) -> Ints:
    """Return the signs before each bar, with a repeat's end moved past its second ending."""
    marks = marks.astype(np.int64)
    signs = marks.copy()
    # The second ending is as long as the first, whose bars are missing from the numbering.
    missing = np.diff(numbers, prepend=numbers[0]) - 1
    starts = marks & Mark.REPEAT_START > 0
    endings = ((marks & Mark.ENDING > 0) | (missing > 0) | np.append(starts[1:], False)) & ~starts
    for bar in np.flatnonzero(endings & (marks & Mark.REPEAT_END > 0)):
        length = int(np.clip(missing[bar], 1, LONGEST_ENDING))
        lines = np.flatnonzero(
            marks[bar : bar + length + 3] & (Mark.REPEAT_START | Mark.DOUBLE_BAR)
        )
        # After a repeat as long as an exposition, it leads on, unless a line closes it.
        near = np.delete(marks[: bar + LONGEST_ENDING], bar)[max(bar - LONGEST_STRAIN, 0) :]
        if bar > LONGEST_STRAIN and not (near & REPEAT).any() and not lines.any():
            continue
        after = bar + (lines[lines > 0][0] if lines.any() else length)
        signs[bar] &= ~(Mark.REPEAT_END | Mark.DOUBLE_BAR | Mark.KEY)
        signs[after : after + 1] |= marks[bar] & ~Mark.ENDING
    return signs


def repeat_cuts(signs: Ints) -> list[int]:
    """Return the bars after repeat signs and jumps, at which every reader starts a section."""
    return [0, *np.flatnonzero(signs & (REPEAT | Mark.JUMP)).tolist()]


def around_repeats(cuts: Ints, signs: Ints) -> Ints:
    """Also cut where a repeat starts, if it runs over a cut. A player comes in there too."""
    if not signs.any():
        return cuts
    edges = np.array([0, *np.flatnonzero(signs & REPEAT), len(signs)])
    repeated = np.append(signs, Mark.REPEAT_END)[edges[1:]] & Mark.REPEAT_END > 0
    divided = np.searchsorted(cuts, edges[1:]) > np.searchsorted(cuts, edges[:-1], "right")
    return np.union1d(cuts, edges[:-1][repeated & divided])


def divide_movement(movement: Movement) -> tuple[list[Part], Ints, Ints]:
    """Return the parts, if a plan fits, and the bars with which sections and phrases start."""
    parts, count, returns = find_plan(movement), len(movement), movement.returns
    fixed = np.union1d(repeat_cuts(movement.signs), [one.start for one in parts]).astype(np.int64)
    sonata = any(part.function == "exposition" for part in parts)
    usual = float(np.clip(count * SONATA_SHARE * sonata, PERIOD_BARS, LONGEST_USUAL))
    lengths = np.diff(fixed, append=count)
    square = np.repeat(np.isin(lengths, SQUARE_STRAINS), lengths) * (not sonata)
    askew = square * (bars_since(fixed, count) % 8 > 0)
    evidence = movement.evidence + SECTION_GAIN
    sections = spaced_cuts(_shared(evidence, returns, fixed) - ASKEW * askew, usual, fixed)
    evidence = _shared(evidence + PHRASE_GAIN, returns, sections)
    return parts, sections, spaced_cuts(evidence, PHRASE_BARS, sections.tolist())


def _shared(evidence: Floats, returns: list[Return], fixed: Ints) -> Floats:
    """Let the bars of a long return pool their evidence, so that both times are cut alike."""
    models = np.arange(len(evidence))
    for one in reversed(returns):
        if one.strength >= LONG_RETURN and one.lag >= one.length:
            models[one.start + 1 : one.end] = np.arange(one.source + 1, one.source_end)
    return agreed(evidence + np.isin(np.arange(len(evidence)), fixed), first_models(models))
