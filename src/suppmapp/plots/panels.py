"""One plot for each representation. Given the `piece`, time is labelled in its bars or seconds."""

from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection

from suppmapp.arrays import Floats
from suppmapp.boundaries.form.find import Form
from suppmapp.options.mapp import MappOptions
from suppmapp.palette import label_colours
from suppmapp.piece import LEVELS, Piece
from suppmapp.plots.axes import COLOURS, given_or_new, label_time
from suppmapp.repeats.hierarchy import Hierarchy
from suppmapp.repeats.sdm import Sdm
from suppmapp.representations.diagrams import SnlDiagram, se_diagram
from suppmapp.representations.supp import Supp

if TYPE_CHECKING:
    from suppmapp.versions.alignment.align import Alignment

# More shapes than this cannot be told apart, and make vector files unusably large.
_MOST_SHAPES = 20_000
_PITCHES = "C C♯ D E♭ E F F♯ G A♭ A B♭ B"
_LETTER_INCHES = 0.075
_LENGTH = "Length (shingles)"


def plot_chroma(piece: Piece, *, ax: Any = None) -> Any:
    ax = given_or_new(ax)
    dimensions, steps = piece.chroma.shape
    extent = 0, max(steps, 1), -0.5, dimensions - 0.5
    style = {"cmap": "Greys", "origin": "lower", "aspect": "auto", "interpolation": "nearest"}
    ax.imshow(piece.chroma, extent=extent, **style)
    if dimensions == 12:
        ax.set_yticks(range(12), _PITCHES.split(), fontsize="x-small")
    label_time(ax.xaxis, piece)
    return ax


def plot_sdm(sdm: Sdm, *, piece: Piece | None = None, ax: Any = None) -> Any:
    """Draw the matches. Of very many, the longest are drawn."""
    ax = given_or_new(ax)
    runs = np.vstack([sdm.runs[np.argsort(-sdm.runs[:, 2])[:_MOST_SHAPES]], [0, 0, sdm.width]])
    lines = np.stack([runs[:, :2], runs[:, :2] + runs[:, 2:]], axis=1)
    both = np.concatenate([lines, lines[..., ::-1]])
    # One line with gaps is drawn far faster than many lines.
    with_gaps = np.pad(both.astype(float), ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
    ax.add_collection(
        LineCollection([with_gaps.reshape(-1, 2)], color="black", lw=0.8, capstyle="round")
    )
    ax.set(xlim=_extent(sdm.width, piece), ylim=_extent(sdm.width, piece)[::-1])
    label_time(ax.xaxis, piece)
    label_time(ax.yaxis, piece)
    return ax


def plot_hierarchy(hierarchy: Hierarchy, *, piece: Piece | None = None, ax: Any = None) -> Any:
    """Draw a bar for each repeat, the longest rows on top. Of very many, some rows are drawn."""
    ax = given_or_new(ax)
    stride = len(hierarchy.rows) // _MOST_SHAPES + 1
    shown = hierarchy.rows % stride == 0
    starts, lengths = hierarchy.starts[shown], hierarchy.lengths[shown]
    rows = hierarchy.rows[shown] // stride
    across = starts[:, None] + lengths[:, None] * [0, 1, 1, 0]
    corners = np.stack([across, rows[:, None] + [-0.4, -0.4, 0.4, 0.4]], axis=2)
    # Neighbouring repeats of a row alternate in shade, so that those that touch stay apart.
    shades = (np.arange(len(rows)) - np.searchsorted(rows, rows)) % 2
    colours = np.array([COLOURS[0], COLOURS[4]])[shades]
    ax.add_collection(PolyCollection(list(corners), facecolors=colours, linewidths=0))
    ticks = np.unique(np.linspace(0, rows.max(), 7).round().astype(int)) if len(rows) else rows
    ax.set_yticks(ticks, lengths[np.searchsorted(rows, ticks)])
    ax.set(xlim=_extent(hierarchy.width, piece), ylim=(-1, rows.max(initial=0) + 1), ylabel=_LENGTH)
    label_time(ax.xaxis, piece)
    return ax


def plot_se(hierarchy: Hierarchy, *, piece: Piece | None = None, ax: Any = None) -> Any:
    ax = _scatter(se_diagram(hierarchy), ax)
    ax.plot(*[_extent(hierarchy.width, piece)] * 2, color="grey", lw=0.5)
    ax.set(xlim=_extent(hierarchy.width, piece), ylim=_extent(hierarchy.width, piece))
    label_time(ax.xaxis, piece, "of the start")
    label_time(ax.yaxis, piece, "of the end")
    return ax


def plot_snl(diagram: SnlDiagram, *, ax: Any = None) -> Any:
    ax = _scatter(diagram.points, ax)
    ax.set(
        xlim=(0, diagram.options.alpha), ylim=(0, None), xlabel="Normalised start", ylabel=_LENGTH
    )
    return ax


def plot_supp(surface: Supp, *, ax: Any = None) -> Any:
    """Draw the surface. An `ax` must have `projection="3d"`."""
    ax = given_or_new(ax, projection="3d")
    times = surface.alpha * np.linspace(*surface.options.time_bounds, 60)
    lengths = np.linspace(0, surface.options.length_bounds[1], 241)
    heights = surface.grid(times, lengths)
    ax.plot_surface(
        *np.meshgrid(times, lengths),
        heights,
        cmap="viridis",
        rstride=1,
        cstride=1,
        antialiased=False,
        rasterized=True,
    )
    ax.view_init(elev=40, azim=155)  # from the long repeats, which the weight keeps low
    ax.set_box_aspect((1, 1.4, 0.5), zoom=0.88)
    ax.set(xlabel=f"Normalised {surface.options.centre}", ylabel=_LENGTH, zticks=[])
    return ax


def plot_mapp(matrix: Floats, *, options: MappOptions = MappOptions(), ax: Any = None) -> Any:
    """`options` are those that made the MaPP, and give the axes."""
    ax = given_or_new(ax)
    extent = *options.time_bounds, 0, options.length_bounds[1]
    ax.imshow(matrix, cmap="viridis", origin="lower", aspect="auto", extent=extent, vmin=0)
    ax.set(xlabel=f"Normalised {options.centre}", ylabel=_LENGTH)
    return ax


def plot_form(form: Form, *, piece: Piece | None = None, ax: Any = None) -> Any:
    """Draw a lane for each level, the largest on top. A section gets its function if that fits."""
    ax = given_or_new(ax)
    levels = dict(reversed(form.levels().items()))
    colours = label_colours(label for level in form.levels().values() for label in level.labels)
    ax.set_xlim(0, max(form.coarse.edges[-1], 1))
    label_time(ax.xaxis, piece)
    for row, level in enumerate(levels.values()):
        fills = [colours[label] for label in level.labels]
        spans = np.column_stack([level.edges[:-1], np.diff(level.edges)])
        # White lines between hundreds of sections would hide them.
        line = min(1, 100 / max(len(fills), 1))
        ax.broken_barh(spans, (row - 0.45, 0.9), fc=fills, ec="white", lw=line)
        points = np.column_stack([level.edges, level.edges])
        places = (ax.transData + ax.transAxes.inverted()).transform(points)[:, 0]
        letter = _LETTER_INCHES * ax.figure.dpi / ax.bbox.width
        for section, (left, right) in zip(level.rows(), pairwise(places), strict=True):
            names = f"{section.label} {section.function}".strip(), section.label
            if name := next((one for one in names if len(one) * letter < right - left), ""):
                where = {"transform": ax.get_yaxis_transform(), "ha": "center", "va": "center"}
                ax.text((left + right) / 2, row, name, size="small", **where)
    ax.set_yticks(range(len(levels)), [LEVELS[name].capitalize() for name in levels])
    return ax


def plot_alignment(alignment: "Alignment", first: Piece, second: Piece, *, ax: Any = None) -> Any:
    """Draw a line for each pair of passages that correspond."""
    ax = given_or_new(ax)
    for passage in alignment.passages:
        ax.plot(passage[:2], passage[2:], color=COLOURS[0], lw=2)
    ax.set(xlim=(0, max(first.chroma.shape[1], 1)), ylim=(0, max(second.chroma.shape[1], 1)))
    label_time(ax.xaxis, first, "in the first")
    label_time(ax.yaxis, second, "in the second")
    return ax


def _extent(shingles: int, piece: Piece | None) -> tuple[int, int]:
    """A piece has more steps than shingles. Its plots all span the steps, so that they line up."""
    return 0, max(piece.steps if piece else shingles, 1)


def _scatter(points: Floats, ax: Any) -> Any:
    ax = given_or_new(ax)
    shown = points[:: len(points) // _MOST_SHAPES + 1]
    ax.scatter(*shown.T, s=9, color=COLOURS[0], linewidths=0, alpha=0.8, clip_on=False)
    return ax
