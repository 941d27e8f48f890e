"""Checks a Slurm topology file: what slurmctld dies on, and what it lets through to ill effect."""

from collections.abc import Iterator

from gitopsgen.formats import hostlist, slurm_topology
from gitopsgen.formats.names import overflows_slurm
from gitopsgen.formats.slurm_topology import SlurmTopology
from gitopsgen.validation.schemas import schema_problems


def slurm_problems(text: str, name: str) -> Iterator[str]:
    return _topology_problems(slurm_topology.parse_conf(text, name))


def _topology_problems(topology: SlurmTopology) -> Iterator[str]:
    units = [{"name": unit.name, "nodes": list(unit.nodes), "children": list(unit.children)} for unit in topology.units]
    parsed = {"name": topology.name, "kind": topology.kind, "units": units, "blockSizes": list(topology.block_sizes)}
    yield from (f"{topology.where}: {problem}" for problem in schema_problems("slurm-topology", parsed))
    yield from slurm_topology.structure_problems(topology)
    homes: dict[str, str] = {}
    parents: dict[str, str] = {}
    for unit in topology.units:
        for owners, members in ((homes, unit.nodes), (parents, unit.children)):
            if twice := [member for member in members if owners.setdefault(member, unit.name) != unit.name]:
                yield f"{unit.where}: {hostlist.brief(twice)} is under both {owners[twice[0]]} and {unit.name}"
        if long := next(filter(overflows_slurm, (unit.name, *unit.nodes)), None):
            yield f"{unit.where}: {long} ends in more digits than Slurm can read"
