"""Trees written as parents and their children, as Slurm files and models write them."""

from collections.abc import Iterable, Mapping

MAX_TIERS = 15
"""Kueue and KAI take 16 levels, and the host is one of them."""


def find_cycle(children: Mapping[str, Iterable[str]]) -> list[str]:
    """One cycle, with its first name again at the end; empty if there is none."""
    import networkx as nx

    graph: nx.DiGraph[str] = nx.DiGraph((parent, child) for parent, names in children.items() for child in names)
    if nx.is_directed_acyclic_graph(graph):
        return []
    cycle = [edge[0] for edge in nx.find_cycle(graph)]
    return [*cycle, cycle[0]]


def lineage(name: str, parents: Mapping[str, str | None]) -> tuple[str, ...]:
    """`name` and its ancestors, closest first. It stops one past the limit, so callers can refuse a deeper tree."""
    path = [name]
    while (parent := parents.get(path[-1])) is not None and len(path) <= MAX_TIERS:
        path.append(parent)
    return tuple(path)
