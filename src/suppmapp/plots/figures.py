"""Whole figures, made of the panels."""

from typing import Any

from matplotlib.figure import Figure

from suppmapp.boundaries.form.find import find_form
from suppmapp.options.repeats import SHINGLE, THRESHOLD
from suppmapp.piece import Piece
from suppmapp.plots import panels
from suppmapp.repeats.hierarchy import aligned_hierarchy, hierarchy_from_sdm
from suppmapp.repeats.sdm import self_dissimilarity
from suppmapp.representations.diagrams import snl_diagram
from suppmapp.representations.mapp import mapp
from suppmapp.representations.supp import Supp
from suppmapp.versions.alignment.align import align


def overview(
    piece: Piece, *, title: str = "", shingle: int = SHINGLE, threshold: float = THRESHOLD
) -> Figure:
    """Draw a piece's form and every step from its chroma to its MaPP."""
    sdm = self_dissimilarity(piece.chroma, shingle=shingle, threshold=threshold)
    hierarchy = hierarchy_from_sdm(sdm)
    diagram = snl_diagram(hierarchy)
    figure = Figure(figsize=(12, 6.4), layout="constrained")
    titles: Any = ["Matches (SDM)", "Aligned hierarchy", "SNL diagram", "MaPP"]
    axes = figure.subplot_mosaic(
        [["Form"] * 4, ["Chroma"] * 4, titles], height_ratios=[1.4, 1.8, 3.6]
    )
    panels.plot_form(find_form(piece.chroma, beats=piece.beats), piece=piece, ax=axes["Form"])
    panels.plot_chroma(piece, ax=axes["Chroma"])
    panels.plot_sdm(sdm, piece=piece, ax=axes[titles[0]])
    panels.plot_hierarchy(hierarchy, piece=piece, ax=axes[titles[1]])
    panels.plot_snl(diagram, ax=axes[titles[2]])
    panels.plot_mapp(mapp(diagram), ax=axes[titles[3]])
    for name, ax in axes.items():
        ax.set_title(name, loc="left")
    axes["Form"].set_xlabel("")
    figure.suptitle(title or piece.title, parse_math=False)
    return figure


def repeats_to_surface(
    piece: Piece, *, shingle: int = SHINGLE, threshold: float = THRESHOLD
) -> Figure:
    """Draw the hierarchy, the SNL diagram and SuPP side by side, as in the paper's Figure 1."""
    hierarchy = aligned_hierarchy(piece.chroma, shingle=shingle, threshold=threshold)
    diagram = snl_diagram(hierarchy)
    figure = Figure(figsize=(12, 3.8), layout="constrained")
    titles: Any = ["Aligned hierarchy", "SNL diagram", "SuPP"]
    axes = figure.subplot_mosaic([titles], per_subplot_kw={"SuPP": {"projection": "3d"}})
    panels.plot_hierarchy(hierarchy, piece=piece, ax=axes[titles[0]])
    panels.plot_snl(diagram, ax=axes[titles[1]])
    panels.plot_supp(Supp(diagram), ax=axes[titles[2]])
    for name, ax in axes.items():
        ax.set_title(name)
    return figure


def comparison(
    first: Piece,
    second: Piece,
    *,
    titles: tuple[str, str] = ("", ""),
    shingle: int = SHINGLE,
    threshold: float = THRESHOLD,
) -> Figure:
    """Draw two pieces' SNL diagrams and MaPPs, as in the paper's Figure 5, and their alignment."""
    figure = Figure(figsize=(12, 6), layout="constrained")
    axes = figure.subplot_mosaic("abe;cde", width_ratios=[1, 1, 1.4])
    for piece, title, (above, below) in zip(
        (first, second), titles, (("a", "c"), ("b", "d")), strict=True
    ):
        diagram = snl_diagram(aligned_hierarchy(piece.chroma, shingle=shingle, threshold=threshold))
        panels.plot_snl(diagram, ax=axes[above]).set_title(title or piece.title, parse_math=False)
        panels.plot_mapp(mapp(diagram), ax=axes[below])
    longest = max(axes[name].get_ylim()[1] for name in "ab")
    for name in "ab":
        axes[name].set_ylim(0, longest)
    alignment = align(first, second)
    panels.plot_alignment(alignment, first, second, ax=axes["e"])
    axes["e"].set_title(f"Alignment, at distance {alignment.distance:.2f}")
    return figure
