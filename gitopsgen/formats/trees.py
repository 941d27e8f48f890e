"""Trees written as parents and their children, as Slurm files and models write them."""

from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter

MAX_TIERS = 15
"""Kueue and KAI take 16 levels, and the host is one of them."""


def find_cycle(children: Mapping[str, Iterable[str]]) -> list[str]:
    """One cycle, with its first name again at the end; empty if there is none."""
    # Every reconcile that writes a Slurm file comes here. Importing networkx takes 170 ms, and graphlib under 1 ms.
    sorter = TopologicalSorter[str]()
    for parent, names in children.items():
        sorter.add(parent)
        for child in names:
            sorter.add(child, parent)
    try:
        sorter.prepare()
    except CycleError as error:
        return list(error.args[1])
    return []


def path_to_root(name: str, parents: Mapping[str, str | None]) -> tuple[str, ...]:
    """`name` and its ancestors, closest first. It stops one past the limit, so callers can refuse a deeper tree."""
    path = [name]
    while (parent := parents.get(path[-1])) is not None and len(path) <= MAX_TIERS:
        path.append(parent)
    return tuple(path)
