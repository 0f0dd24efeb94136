"""Redraw the manual's figures from music21's corpus."""

import io
import shutil
import subprocess
from pathlib import Path

from matplotlib.figure import Figure
from music21 import corpus
from PIL import Image
from playwright.sync_api import sync_playwright

import suppmapp
from suppmapp import plots


def store(png: bytes, name: str) -> None:
    Image.open(io.BytesIO(png)).convert("RGB").quantize(256, dither=Image.Dither.NONE).save(
        Path(__file__).parent / "images" / f"{name}.png", optimize=True
    )


def save(figure: Figure, name: str) -> None:
    drawn = io.BytesIO()
    figure.savefig(drawn, dpi=110)
    store(drawn.getvalue(), name)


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

# The report of the demo, if `snakemake` has built it here.
report = Path("results/demo/report.html").resolve()
views = {
    "report": ("", 622),
    "report-piece": ("piece/chopin-op6-2-played", 782),
    "report-pair": ("pair/chopin-op6-2-played/chopin-op6-2-skipped", 736),
}
if report.exists():
    with sync_playwright() as playwright:
        offline = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline)
        page = browser.new_page()
        for name, (address, height) in views.items():
            page.set_viewport_size({"width": 1100, "height": height})
            page.goto("about:blank")
            page.goto(f"{report.as_uri()}#/{address}")
            page.wait_for_selector("h1")
            if name == "report-pair":
                page.locator(".band").nth(3).click()
            store(page.screenshot(), name)
