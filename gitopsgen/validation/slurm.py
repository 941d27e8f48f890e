"""Checks a Slurm topology file: what slurmctld dies on, and what it lets through to ill effect."""

from collections.abc import Iterator

from gitopsgen.formats import hostlist, slurm_topology
from gitopsgen.formats.names import overflows_slurm
from gitopsgen.formats.slurm_topology import SlurmTopology
from gitopsgen.formats.yaml import strict
from gitopsgen.model.spec.outputs.slurm import SlurmFiles, block_sizes_problem
from gitopsgen.validation.schemas import schema_problems


def slurm_problems(text: str, name: str, options: SlurmFiles) -> Iterator[str]:
    """`name` says where the file is, and ends in topology.conf or topology.yaml."""
    if name.endswith(".yaml"):
        strict.load_all(text, name)  # Slurm dies on an alias.
        topologies = slurm_topology.parse_yaml(text, name)
        yield from _too_new(options, "25.05", f"{name}:1", "a topology.yaml")
        yield from _file_problems(topologies)
    else:
        topologies = [slurm_topology.parse_conf(text, name)]
    for topology in topologies:
        yield from _topology_problems(topology)
        yield from _release_problems(topology, options)


def _file_problems(topologies: list[SlurmTopology]) -> Iterator[str]:
    """Slurm says nothing of either, and takes the first."""
    by_name: dict[str, SlurmTopology] = {}
    for topology in topologies:
        if (first := by_name.setdefault(topology.name, topology)) is not topology:
            yield f"{topology.where}: topology {topology.name} is already defined at {first.where}"
    if (defaults := sum(topology.default for topology in topologies)) != 1:
        yield f"{topologies[0].where}: exactly one topology must be the cluster_default, not {defaults}"


def _release_problems(topology: SlurmTopology, options: SlurmFiles) -> Iterator[str]:
    if topology.kind == "block":
        yield from _too_new(options, "24.05", topology.where, "topology/block with BlockSizes")
    base = min(topology.block_sizes, default=1)
    for unit in topology.units:
        if not unit.children and len(unit.nodes) < base:
            size = f"fewer than {base} nodes" if unit.nodes else "no nodes"
            yield from _too_new(options, "25.05", unit.where, f"{topology.unit_noun} {unit.name}, which has {size}")
            return


def _too_new(options: SlurmFiles, release: str, where: str, what: str) -> Iterator[str]:
    if not options.is_at_least(release):
        yield f"{where}: Slurm {options.version} cannot load {what}; that needs Slurm {release} or later"


def _topology_problems(topology: SlurmTopology) -> Iterator[str]:
    units = [{"name": unit.name, "nodes": list(unit.nodes), "children": list(unit.children)} for unit in topology.units]
    parsed = {"name": topology.name, "kind": topology.kind, "units": units, "blockSizes": list(topology.block_sizes)}
    yield from (f"{topology.where}: {problem}" for problem in schema_problems("slurm-topology", parsed))
    yield from slurm_topology.structure_problems(topology)
    if topology.kind == "block" and (
        problem := block_sizes_problem(topology.block_sizes) if topology.block_sizes else "the block sizes are missing"
    ):
        yield f"{topology.where}: {problem}"
    if topology.kind == "tree" and topology.block_sizes:
        yield f"{topology.where}: BlockSizes goes with blocks, and this is a tree"
    homes: dict[str, str] = {}
    parents: dict[str, str] = {}
    for unit in topology.units:
        for owners, members in ((homes, unit.nodes), (parents, unit.children)):
            if twice := [member for member in members if owners.setdefault(member, unit.name) != unit.name]:
                yield f"{unit.where}: {hostlist.brief(twice)} is under both {owners[twice[0]]} and {unit.name}"
        if long := next(filter(overflows_slurm, (unit.name, *unit.nodes)), None):
            yield f"{unit.where}: {long} ends in more digits than Slurm can read"
