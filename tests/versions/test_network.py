import networkx
import numpy as np
import pytest

from suppmapp.errors import ParameterError
from suppmapp.versions.network import Edge, network_edges, network_graph

NAMES = ["a", "<b> & é", "c", "empty"]
SPV = np.pad([[0, 0.1, 0.5], [0.1, 0, 0.5], [0.5, 0.5, 0]], (0, 1), constant_values=np.inf)
CPV = np.pad([[0, 0.2, 0.1], [0.2, 0, 0.7], [0.1, 0.7, 0]], (0, 1), constant_values=np.nan)


def test_edges_say_which_vectors_gave_them_and_keep_ties():
    a, b, c, _ = NAMES
    assert network_edges(SPV, CPV, NAMES) == [
        Edge(a, b, "spv", 0.1, 0.2),
        Edge(a, c, "cpv", 0.5, 0.1),
        Edge(b, a, "both", 0.1, 0.2),
        Edge(c, a, "both", 0.5, 0.1),
        Edge(c, b, "spv", 0.5, 0.7),
    ]


def test_more_neighbours_than_there_are_joins_all_usable_pairs():
    assert [edge.given_by for edge in network_edges(SPV, CPV, NAMES, k=9)] == ["both"] * 6


def test_graphml_keeps_directions_attributes_and_lone_pieces(tmp_path):
    path = tmp_path / "network.graphml"
    networkx.write_graphml(network_graph(network_edges(SPV, CPV, NAMES), NAMES), path)
    graph = networkx.read_graphml(path)
    assert list(graph) == NAMES
    assert graph["c"][NAMES[1]] == {"given_by": "spv", "spv_distance": 0.5, "cpv_distance": 0.7}
    assert not graph.has_edge(NAMES[1], "c")


def test_refuses_matrices_that_do_not_fit_the_names():
    with pytest.raises(ParameterError, match="each name"):
        network_edges(SPV, CPV, NAMES[:2])
