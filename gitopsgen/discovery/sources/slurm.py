"""Source `slurm`: a site's own topology. Switches give the fabric, and blocks the domains."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from gitopsgen.discovery.answers import Answer, SeenPlace
from gitopsgen.discovery.cables.wires import matches
from gitopsgen.discovery.context import Context
from gitopsgen.errors import InputError, suggestion
from gitopsgen.formats import hostlist, slurm_topology
from gitopsgen.formats.names import NO_TOPOLOGY
from gitopsgen.formats.slurm_topology import SlurmTopology
from gitopsgen.formats.trees import MAX_TIERS, path_to_root
from gitopsgen.model.cabling import Cabling, HostCable, Link
from gitopsgen.model.observation import Finding, SeenBlocks
from gitopsgen.model.spec.sources.slurm import SlurmSource

SCONTROL = ("scontrol", "show", "topology")


def read(options: SlurmSource, context: Context) -> Answer:
    topologies = [
        topology
        for reply in context.replies(options, SCONTROL)
        for topology in slurm_topology.parse(reply.text, reply.name)
    ]
    known = [topology.name for topology in topologies]
    for wanted in options.topology:
        if wanted not in known:
            raise InputError(f'{topologies[0].where}: there is no topology "{wanted}"{suggestion(wanted, known)}')
    chosen = [topology for topology in topologies if topology.name in (options.topology or known)]
    if problems := [problem for topology in chosen for problem in slurm_topology.structure_problems(topology)]:
        raise InputError(*problems)

    answer = Answer()
    # Where topologies overlap, the cluster's default speaks first.
    for topology in sorted(chosen, key=lambda topology: not topology.default):
        placed = _without(topology, options.exclude_switches if topology.kind == "tree" else ())
        if topology.kind == "tree":
            answer.findings += [
                Finding("empty-switch", f"{unit.where}: switch {unit.name} lists no node or switch, so it is left out")
                for unit in topology.units
                if not unit.nodes and not unit.children
            ]
        if topology.kind == "block":
            _add_blocks(answer, placed)
        elif _is_strict(placed):
            _add_tree(answer, placed)
        else:
            _add_cables(answer, placed)
    return answer


def shows_only_domains(replies: Iterable[str], _nodes: object) -> bool:
    kinds = set[str]()
    for reply in replies:
        with suppress(InputError):  # `plan` says what is wrong with a file, and where.
            kinds |= {topology.kind for topology in slurm_topology.parse(reply, "slurm")}
    return "block" in kinds and "tree" not in kinds


def _without(topology: SlurmTopology, patterns: tuple[str, ...]) -> SlurmTopology:
    def counts(name: str) -> bool:
        return name != NO_TOPOLOGY and not matches(name, patterns)

    units = [
        replace(unit, children=tuple(filter(counts, unit.children))) for unit in topology.units if counts(unit.name)
    ]
    return replace(topology, units=units)


def _add_blocks(answer: Answer, topology: SlurmTopology) -> None:
    homes: dict[str, str] = {}
    for block in topology.units:
        if twice := [node for node in block.nodes if homes.setdefault(node, block.name) != block.name]:
            raise InputError(f"{block.where}: block {homes[twice[0]]} also has {hostlist.brief(twice)}. Keep one.")
    answer.blocks = answer.blocks or SeenBlocks(tuple(block.name for block in topology.units), topology.block_sizes)
    for node, name in homes.items():
        seen = answer.places.get(node, SeenPlace())
        answer.places[node] = replace(seen, domain=seen.domain or name)


def _is_strict(topology: SlurmTopology) -> bool:
    nodes = Counter(node for unit in topology.units for node in set(unit.nodes))
    switches = Counter(child for unit in topology.units for child in set(unit.children))
    return max([*nodes.values(), *switches.values(), 1]) == 1


def _add_tree(answer: Answer, topology: SlurmTopology) -> None:
    parents = {child: unit.name for unit in topology.units for child in unit.children}
    for unit in topology.units:
        path = path_to_root(unit.name, parents)
        if len(path) > MAX_TIERS:
            raise InputError(f"{unit.where}: the tree is deeper than the limit of {MAX_TIERS} tiers")
        for node in unit.nodes:
            seen = answer.places.get(node, SeenPlace())
            answer.places[node] = replace(seen, path=seen.path or path)


def _add_cables(answer: Answer, topology: SlurmTopology) -> None:
    """A file that lists every spine or every rail describes cables, not a tree."""
    cabling = answer.cabling = answer.cabling or Cabling(hand_written=True)
    for unit in topology.units:
        cabling.switches[unit.name] = unit.name
        unplaced = [node for node in unit.nodes if not answer.places.setdefault(node, SeenPlace()).path]
        cabling.cables += [HostCable(node, "", unit.name, "") for node in unplaced]
        cabling.links += [Link(unit.name, "", child, "") for child in unit.children]
