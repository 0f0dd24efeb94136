"""Redraw the manual's figures from music21's corpus."""

import io
import subprocess
from pathlib import Path

from matplotlib.figure import Figure
from music21 import corpus
from PIL import Image

import suppmapp
from suppmapp import plots


def save(figure: Figure, name: str) -> None:
    drawn = io.BytesIO()
    figure.savefig(drawn, dpi=110)
    Image.open(drawn).convert("RGB").quantize(256, dither=Image.Dither.NONE).save(
        Path(__file__).parent / "images" / f"{name}.png", optimize=True
    )


def panel(name: str, size: tuple[float, float], plot, *data, **options) -> None:
    figure = Figure(figsize=size, layout="constrained")
    plot(*data, ax=figure.add_subplot(), **options)
    save(figure, name)


path = corpus.getWork("chopin/mazurka06-2")
played, skipped = (suppmapp.read(path, repeats=repeats) for repeats in ("play", "skip"))
sdm = suppmapp.self_dissimilarity(played.chroma)
diagram = suppmapp.snl_diagram(suppmapp.hierarchy_from_sdm(sdm))
save(plots.overview(played, title="Chopin, Mazurka Op. 6 No. 2"), "overview")
save(plots.repeats_to_surface(played), "surface")
save(plots.comparison(played, skipped, titles=("With repeats", "Without")), "comparison")
panel("chroma", (8, 2.2), plots.plot_chroma, played)
panel("sdm", (4, 3.8), plots.plot_sdm, sdm, piece=played)
panel("mapp", (4.2, 3.6), plots.plot_mapp, suppmapp.mapp(diagram))
subprocess.run(
    "snakemake --rulegraph | dot -Tsvg -o docs/images/rules.svg",
    shell=True,
    check=True,
    cwd=Path(__file__).parents[1],
)
