"""Which nodes a Slurm topology has, and where each is in a tree. Settling and rendering must agree on both."""

from gitopsgen.formats.node_patterns import NodeSelection
from gitopsgen.model.spec.outputs.slurm import DeclaredTopology, SlurmFiles
from gitopsgen.model.topology import NOWHERE, Place, Topology


def members(wanted: DeclaredTopology, topology: Topology) -> dict[str, Place]:
    """In natural order. One that is not placed is NOWHERE."""
    chosen = None
    if wanted.query:
        chosen = set(topology.lock.members(wanted.query.key) or ())
    elif wanted.nodes:
        chosen = set(NodeSelection.of(wanted.nodes).pick(topology.lock.nodes).nodes)
    return {
        node: topology.places.get(node, NOWHERE)
        for node in topology.discovered
        if (chosen is None or node in chosen) and node not in topology.excluded
    }


def switch_path(place: Place, options: SlurmFiles) -> tuple[str, ...]:
    """Closest first; empty for a node that is on no fabric."""
    path = place.path[: max(len(place.path) - options.trim_tiers, 1)]
    return (*path, options.common_root) if path and options.common_root else path
