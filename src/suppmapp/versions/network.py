"""The poster's directed network: each piece points to its nearest by SPV and by CPV."""

import io
from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, fields
from typing import Any, Literal

import networkx
import numpy as np
from pandas import DataFrame

from suppmapp.arrays import Bools, Floats
from suppmapp.batch import Stored
from suppmapp.errors import require
from suppmapp.versions.collection import ranking_of


@dataclass(frozen=True)
class Edge:
    """`neighbour` is among the nearest to `piece` by the pattern vectors named in `given_by`."""

    piece: str
    neighbour: str
    given_by: Literal["spv", "cpv", "both"]
    spv_distance: float
    cpv_distance: float


def network_edges(spv: Floats, cpv: Floats, names: Sequence[str], *, k: int = 1) -> list[Edge]:
    """Return the edges from each piece to its `k` nearest in two (pieces, pieces) matrices.

    Neighbours that tie are all kept. Pairs at an infinite or NaN distance are never joined.
    """
    require(k >= 1, "k must be at least 1")
    require(spv.shape == cpv.shape == (len(names),) * 2, "each name needs a row and a column")
    edges = []
    for i, name in enumerate(names):
        by_spv, by_cpv = _nearest(spv[i], i, k), _nearest(cpv[i], i, k)
        edges += [
            Edge(
                piece=name,
                neighbour=names[j],
                given_by="both" if by_spv[j] and by_cpv[j] else "spv" if by_spv[j] else "cpv",
                spv_distance=float(spv[i, j]),
                cpv_distance=float(cpv[i, j]),
            )
            for j in np.flatnonzero(by_spv | by_cpv).tolist()
        ]
    return edges


def network_graph(edges: Sequence[Edge], names: Sequence[str]) -> "networkx.DiGraph[str]":
    """Return the network with every piece as a node, ready for `networkx.write_graphml`."""
    graph: networkx.DiGraph[str] = networkx.DiGraph()
    graph.add_nodes_from(names)
    for edge in edges:
        attributes = asdict(edge)
        graph.add_edge(attributes.pop("piece"), attributes.pop("neighbour"), **attributes)
    return graph


def network_files(spv: Stored, cpv: Stored, *, ids: list[str]) -> dict[str, Any]:
    edges = network_edges(ranking_of(spv).to_matrix(), ranking_of(cpv).to_matrix(), ids)
    networkx.write_graphml_xml(network_graph(edges, ids), graphml := io.BytesIO())
    table = DataFrame(map(astuple, edges), columns=[field.name for field in fields(Edge)])
    return {"network.csv": table, "network.graphml": graphml.getvalue()}


def _nearest(distances: Floats, own: int, k: int) -> Bools:
    usable = np.isfinite(distances)
    usable[own] = False
    return usable & (distances <= np.sort(distances[usable])[:k].max(initial=-np.inf))
