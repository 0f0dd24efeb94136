import networkx as nx
from hypothesis import given
from hypothesis import strategies as st

from suppmapp.versions.works import group_works


def test_chains_join_and_works_are_numbered_by_their_first_piece():
    assert group_works(6, [(5, 1), (3, 5), (2, 4)]).tolist() == [0, 1, 2, 1, 2, 1]


def test_no_pairs_and_no_pieces():
    assert group_works(3, []).tolist() == [0, 1, 2]
    assert group_works(0, []).tolist() == []


@given(st.lists(st.tuples(st.integers(0, 19), st.integers(0, 19)), max_size=30))
def test_works_are_the_components_that_networkx_finds(pairs):
    graph = nx.empty_graph(20)
    graph.add_edges_from(pairs)
    labels = group_works(20, pairs)
    for number, work in enumerate(sorted(nx.connected_components(graph), key=min)):
        assert set(labels[list(work)]) == {number}
