"""`suppmapp show`"""

from pathlib import Path

from suppmapp.boundaries.form.find import find_form
from suppmapp.cli.terminal import printable, say, say_json, say_table
from suppmapp.piece import Piece


def show_piece(
    piece: Piece, name: str, figure: Path | None, as_json: bool, *, shingle: int, threshold: float
) -> None:
    form = find_form(piece.chroma, beats=piece.beats)
    title, steps = piece.title or name, piece.chroma.shape[1]
    if figure:
        from suppmapp.plots.figures import overview
        from suppmapp.plots.saving import save_figure

        name = printable(title)
        drawn = overview(piece, form=form, title=name, shingle=shingle, threshold=threshold)
        save_figure(drawn, figure)
    if as_json:
        levels = {
            level: [
                {"label": label, **piece.span(*span)._asdict()} for label, span in found.spans()
            ]
            for level, found in (("coarse", form.coarse), ("fine", form.fine))
        }
        about = {"title": title, "grid": piece.grid, "steps": steps, "remarks": piece.remarks}
        say_json(about | levels)
        return
    say(f"{title}: {steps} {'frames' if piece.grid == 'frames' else 'beats'}", *piece.remarks)
    say(f"Form: {' '.join(form.coarse.labels) or 'none'}", "")
    phrases = form.fine.spans()
    say_table(
        ("section", "where", "phrases"),
        (
            (
                label,
                piece.words(start, end),
                " ".join(phrase.lower() for phrase, span in phrases if start <= span[0] < end),
            )
            for label, (start, end) in form.coarse.spans()
        ),
    )
