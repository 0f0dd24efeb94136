"""The poster's directed network of nearest neighbours."""

import dataclasses
import io
from typing import Any

import networkx
from pandas import DataFrame

from suppmapp.pipeline.engine.reuse import load
from suppmapp.pipeline.engine.task import Task
from suppmapp.pipeline.steps.versions.rank import ranking_of
from suppmapp.versions.network import Edge, network_edges, network_graph


def network(spv: Task, cpv: Task, *, ids: list[str]) -> dict[str, Any]:
    edges = network_edges(ranking_of(load(spv)).to_matrix(), ranking_of(load(cpv)).to_matrix(), ids)
    networkx.write_graphml_xml(network_graph(edges, ids), graphml := io.BytesIO())
    columns = [field.name for field in dataclasses.fields(Edge)]
    table = DataFrame(map(dataclasses.astuple, edges), columns=columns)
    return {"network.csv": table, "network.graphml": graphml.getvalue()}
