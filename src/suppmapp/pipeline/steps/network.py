"""The poster's directed network of nearest neighbours."""

import dataclasses
import io

import networkx

from suppmapp.pipeline.steps.common import csv_text, load
from suppmapp.pipeline.steps.compare import ranking_of
from suppmapp.pipeline.task import Task
from suppmapp.versions.network import Edge, network_edges, network_graph


def network(task: Task) -> dict[str, str | bytes]:
    spv, cpv = (ranking_of(load(task.inputs[name])).to_matrix() for name in ("spv", "cpv"))
    edges = network_edges(spv, cpv, task.facts["ids"])
    graphml = io.BytesIO()
    networkx.write_graphml_xml(network_graph(edges, task.facts["ids"]), graphml)
    header = [field.name for field in dataclasses.fields(Edge)]
    return {
        "network.csv": csv_text(header, map(dataclasses.astuple, edges)),
        "network.graphml": graphml.getvalue(),
    }
