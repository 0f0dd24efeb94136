"""MaPP as it is stored."""

from suppmapp.arrays import Floats
from suppmapp.options.mapp import MappOptions
from suppmapp.representations.diagrams import SnlDiagram
from suppmapp.representations.frobenius import quantise
from suppmapp.representations.mapp import mapp


def stored_mapp(diagram: SnlDiagram, *, options: MappOptions) -> Floats:
    return quantise(mapp(diagram, options=options))
