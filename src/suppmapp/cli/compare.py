"""`suppmapp compare`"""

from math import isfinite
from pathlib import Path

from suppmapp.cli.terminal import printable, say, say_json, say_table
from suppmapp.options.alignment import AlignmentOptions
from suppmapp.piece import Piece
from suppmapp.versions.alignment.align import align
from suppmapp.versions.structure import structure_distance


def compare_pieces(
    pieces: tuple[Piece, Piece],
    names: tuple[str, str],
    figure: Path | None,
    as_json: bool,
    options: AlignmentOptions,
    *,
    shingle: int,
    threshold: float,
) -> None:
    alignment = align(*pieces)
    limit = options.max_distance
    is_version = bool(alignment.distance <= limit)
    structure = distance if isfinite(distance := structure_distance(*pieces)) else None
    here, there = pieces
    passages = [(row[:2], row[2:]) for row in alignment.passages.tolist()]
    if figure:
        from suppmapp.plots.figures import comparison
        from suppmapp.plots.saving import save_figure

        drawn = comparison(
            *pieces,
            titles=(printable(names[0]), printable(names[1])),
            shingle=shingle,
            threshold=threshold,
        )
        save_figure(drawn, figure)
    if as_json:
        say_json(
            {
                "versions": is_version,
                "distances": {"alignment": float(alignment.distance), "structure": structure},
                "basis": alignment.basis,
                "transposition": int(alignment.transposition),
                "passages": [
                    {"first": here.span(*a)._asdict(), "second": there.span(*b)._asdict()}
                    for a, b in passages
                ],
            }
        )
        return
    say(
        "These are versions of each other." if is_version else "These are not versions.",
        f"Alignment distance: {alignment.distance:.3f} (versions up to {limit})",
        f"Structure distance: {'none' if structure is None else f'{structure:.3f}'}",
    )
    if alignment.basis == "chords":
        say("Only chords were compared, and different tunes may share their chords.")
    if is_version:
        say(f"Transposition: {alignment.transposition:+d} semitones", "")
        say_table(names, [(here.words(*a), there.words(*b)) for a, b in passages])
