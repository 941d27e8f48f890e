"""Dynamic nodes: what each tells Slurm about its place, and the little that the file must then hold."""

from collections import defaultdict
from dataclasses import replace

from gitopsgen.formats.slurm_topology import SlurmTopology
from gitopsgen.formats.trees import path_to_root
from gitopsgen.model.lock import SlurmLayout


def node_specs(found: list[SlurmTopology]) -> dict[str, str]:
    """Slurm's `Topology=` for each node that is in any. A whole path, since a leaf named alone could never go."""
    specs = defaultdict(list)
    for topology in found:
        parents = _parents(topology)
        for unit in topology.units:
            spec = ":".join((topology.name, *reversed(path_to_root(unit.name, parents))))
            for node in unit.nodes:
                specs[node].append(spec)
    return {node: ",".join(parts) for node, parts in specs.items()}


def skeleton(topology: SlurmTopology, layout: SlurmLayout | None) -> SlurmTopology:
    """Every block, or a tree's roots. Paths create the other switches, so changes there need no reconfigure."""
    parents = _parents(topology)
    kept = {name for name, parent in parents.items() if parent is None}
    # A former root must stay, and a path never gives a switch a new parent, so the file itself has to hang it up.
    for name in layout.retired if layout else ():
        kept.update(path_to_root(name, parents))
    units = [
        replace(unit, nodes=(), children=tuple(child for child in unit.children if child in kept))
        for unit in topology.units
        if unit.name in kept
    ]
    return replace(topology, units=units)


def _parents(topology: SlurmTopology) -> dict[str, str | None]:
    roots: dict[str, str | None] = dict.fromkeys(unit.name for unit in topology.units)
    return roots | {child: unit.name for unit in topology.units for child in unit.children}
