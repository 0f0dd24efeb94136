"""`suppmapp compare`"""

from math import isfinite
from pathlib import Path

from suppmapp.cli.terminal import check_output, printable, say, say_json, say_table
from suppmapp.errors import require
from suppmapp.options.alignment import AlignmentOptions
from suppmapp.piece import Piece
from suppmapp.versions.alignment.align import align
from suppmapp.versions.alignment.evidence import basis
from suppmapp.versions.alignment.features import prepare
from suppmapp.versions.archive.relations import Relation, relate, time_map
from suppmapp.versions.structure import structure_distance

_VERDICTS = {
    "version": "These are versions of each other.",
    "excerpt": "{0} is an excerpt of {1}.",
    "contains": "{0} contains {1}.",
    "none": "These are not versions.",
}


def compare_pieces(
    pieces: tuple[Piece, Piece],
    names: tuple[str, str],
    figure: Path | None,
    as_json: bool,
    options: AlignmentOptions,
    *,
    layer: Path | None,
    shingle: int,
    threshold: float,
) -> None:
    prepared = [prepare(piece) for piece in pieces]
    relation = relate(prepared[0], prepared[1], options)
    alignment = align(*prepared) if relation.verdict == "none" else relation
    limit, compared = options.max_distance, basis(*prepared)
    if layer:
        _write_layer(layer, pieces, relation)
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
                "versions": relation.verdict == "version",
                "verdict": relation.verdict,
                "distances": {"alignment": relation.distance, "structure": structure},
                "basis": compared,
                "transposition": int(alignment.transposition),
                "passages": [
                    {"first": here.span(*a)._asdict(), "second": there.span(*b)._asdict()}
                    for a, b in passages
                ],
            }
        )
        return
    say(
        _VERDICTS[relation.verdict].format(*names),
        f"Alignment distance: {relation.distance:.3f} (versions up to {limit})",
        f"Structure distance: {'none' if structure is None else f'{structure:.3f}'}",
    )
    if compared == "chords":
        say("Only chords were compared, and different tunes may share their chords.")
    if relation.verdict != "none":
        say(f"Transposition: {alignment.transposition:+d} semitones", "")
        say_table(names, [(here.words(*a), there.words(*b)) for a, b in passages])


def _write_layer(path: Path, pieces: tuple[Piece, Piece], relation: Relation) -> None:
    check_output(path, rb"[\d.]+,[\d.]+,(\d+:|step )", "a time map")
    require(relation.verdict != "none", "the pieces are not related, so they have no time map")
    path.write_text(time_map(*pieces, relation).to_sonic_visualiser(), encoding="utf-8")
