"""What the report shows of one piece."""

import numpy as np

from suppmapp.arrays import Floats, Ints
from suppmapp.boundaries.form.find import Form
from suppmapp.options.mapp import MappOptions
from suppmapp.piece import Piece
from suppmapp.repeats.hierarchy import Hierarchy
from suppmapp.repeats.sdm import Sdm
from suppmapp.report.pictures import describe_piece, pack
from suppmapp.representations.diagrams import SnlDiagram


def pictures(
    piece: Piece,
    sdm: Sdm,
    hierarchy: Hierarchy,
    diagram: SnlDiagram,
    mapp: Floats,
    *,
    form: Form | None = None,
    sections: Form | None = None,
    shingle: int,
    options: MappOptions,
) -> Ints:
    """Return the bytes that the page holds for this piece."""
    truth = sections.levels() if sections else {"coarse": piece.sections}
    levels = {**(form.levels() if form else {}), **{f"true {one}": truth[one] for one in truth}}
    description = describe_piece(
        piece, sdm, hierarchy, diagram, mapp, levels, shingle=shingle, options=options
    )
    return np.frombuffer(pack(description), np.uint8)
