"""`suppmapp show`"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from suppmapp.boundaries.form.find import Form, find_form
from suppmapp.cli.terminal import printable, say, say_json, say_table
from suppmapp.piece import Piece


def show_piece(
    piece: Piece,
    file: Path,
    figure: Path | None,
    as_json: bool,
    *,
    shingle: int,
    threshold: float,
    exports: Sequence[Path] = (),
    level: str = "coarse",
) -> None:
    form = find_form(piece)
    title = piece.title or file.name
    for path in exports:
        from suppmapp.exports.write import write_form

        write_form(path, form, piece, level=level, score=file)
    if figure:
        from suppmapp.plots.figures import overview
        from suppmapp.plots.saving import save_figure

        name = printable(title)
        drawn = overview(piece, form=form, title=name, shingle=shingle, threshold=threshold)
        save_figure(drawn, figure)
    if as_json:
        levels = {
            name: [one._asdict() | piece.span(one.start, one.end)._asdict() for one in found.rows()]
            for name, found in form.levels().items()
        }
        about = {"title": title, "grid": piece.grid, "steps": piece.steps, "remarks": piece.remarks}
        say_json(about | levels)
        return
    say(f"{title}: {piece.steps} {'frames' if piece.grid == 'frames' else 'beats'}", *piece.remarks)
    say(f"Form: {' '.join(form.coarse.labels) or 'none'}", "")
    say_table(("part", "section", "where", "key", "phrases"), _rows(form, piece))


def _rows(form: Form, piece: Piece) -> Iterator[tuple[str, ...]]:
    parts = {one.start: one for one in form.top.rows()} if form.top else {}
    phrases = form.fine.rows()
    for label, start, end, function, key in form.coarse.rows():
        part = parts.get(start)
        yield (
            f"{part.label} {part.function * (part.function != function)}" if part else "",
            f"{label} {function}",
            piece.words(start, end),
            key,
            " ".join(one.label.lower() for one in phrases if start <= one.start < end),
        )
