import json
from pathlib import Path

import networkx as nx

from toll_data.files import atomic_write
from toll_data.terminal import printable
from toll_model.config.layers import flatten


def write_graph(graph: nx.MultiDiGraph, path: Path) -> None:
    with atomic_write(path) as file:
        if path.suffix.lower() == ".graphml":
            nx.write_graphml(_with_plain_values(graph), file)
        else:
            file.write(json.dumps(nx.node_link_data(graph, edges="edges"), indent=1).encode())


def _with_plain_values(graph: nx.MultiDiGraph) -> nx.MultiDiGraph:
    """GraphML holds neither tables, lists nor control characters."""
    graph = graph.copy()
    for attributes in (graph.graph, *graph.nodes.values(), *graph.edges.values()):
        flat = flatten(attributes)
        attributes.clear()
        attributes |= {name: _plain(value) for name, value in flat.items()}
    return graph


def _plain(value: object) -> object:
    return printable(str(value)) if isinstance(value, str | list) else value
