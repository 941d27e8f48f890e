"""Slurm's topology file, for the outputs `slurm` and `slinky`."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from gitopsgen.errors import InputError
from gitopsgen.formats import hostlist
from gitopsgen.formats.names import NO_TOPOLOGY, natural
from gitopsgen.formats.slurm_topology import SlurmTopology, Unit
from gitopsgen.model.lock import SlurmLayout
from gitopsgen.model.slurm_members import members, switch_path
from gitopsgen.model.spec.outputs.slurm import CONF_TOPOLOGY, DeclaredTopology, SlurmFiles
from gitopsgen.model.topology import Place, Topology
from gitopsgen.outputs.context import RenderContext
from gitopsgen.outputs.parts import Coverage, LeftOut


def topologies(output: str, options: SlurmFiles, context: RenderContext) -> list[SlurmTopology]:
    """The declared ones, then those that stay only because a dynamic node may still name them."""
    layouts = {
        key.partition("/")[2]: layout
        for key, layout in sorted(context.topology.lock.slurm.items())
        if key.startswith(f"{output}/")
    }
    found = [_declared(wanted, layouts.pop(wanted.name, None), output, options, context) for wanted in options.wanted]
    for name, layout in layouts.items():
        found.append(SlurmTopology(name, "", layout.kind, False, _retired(layout, ()), layout.block_sizes))
    return found


def topology_file(found: list[SlurmTopology], options: SlurmFiles, context: RenderContext) -> tuple[str, str]:
    """Its name and text. A topology.conf holds one tree or one list of blocks, and nothing else."""
    if options.topologies or len(found) > 1 or found[0].kind == "flat" or found[0].name != CONF_TOPOLOGY:
        return "topology.yaml", context.templates.render("slurm/topology.yaml.j2", topologies=found)
    if found[0].kind == "tree":
        return "topology.conf", context.templates.render("slurm/tree.conf.j2", switches=found[0].units)
    text = context.templates.render("slurm/block.conf.j2", blocks=found[0].units, sizes=found[0].block_sizes)
    return "topology.conf", text


def coverage(options: SlurmFiles, context: RenderContext) -> Coverage:
    """A tree places a node by its path, and blocks by its domain. A flat topology asks for neither."""
    topology, left_out = context.topology, []
    placed, chosen = set[str](), set(topology.excluded)
    for wanted in (wanted for wanted in options.wanted if wanted.options.kind != "flat"):
        places, is_tree = members(wanted, topology), wanted.options.kind == "tree"
        inside = {node for node, place in places.items() if (place.path if is_tree else place.domain)}
        outside = tuple(node for node in places if node not in inside)
        if is_tree:
            cause = f"no source gives a path in a fabric, so these nodes go under the switch {NO_TOPOLOGY}"
            cause += f" of {wanted.name}" if options.topologies else ""
            remedy = "Add a source that knows the fabric."
            if any(places[node].domain for node in outside):
                remedy = "Their accelerator domains suit `plugin: topology/block`; a tree needs a source of paths."
        else:
            cause = f"no source gives an accelerator domain, so these nodes are in no block of {wanted.name}"
            remedy = "Add a source that knows the domains."
        left_out.append(LeftOut(outside, cause, remedy))
        placed |= inside
        chosen.update(places)
    if all(wanted.options.kind != "flat" for wanted in options.wanted):
        others = tuple(node for node in topology.discovered if node not in chosen)
        left_out.append(
            LeftOut(
                others, "these nodes are in none of the topologies", "Correct their members, or add a flat topology."
            )
        )
    return Coverage(placed, left_out, "slurm")


def _declared(
    wanted: DeclaredTopology, layout: SlurmLayout | None, output: str, options: SlurmFiles, context: RenderContext
) -> SlurmTopology:
    topology, kind = context.topology, wanted.options.kind
    result = SlurmTopology(wanted.name, "", kind, wanted.is_default)
    if kind == "flat":
        return result
    places = members(wanted, topology)
    # An elastic pool and dynamic nodes may come back before the next run, so their switches and blocks stay.
    elastic = context.cluster.spec.inventory.elastic.declared
    awaits_nodes = (elastic or options.dynamic) if layout else (elastic and kind == "tree")
    if not places and not awaits_nodes:
        return replace(result, kind="flat")
    if kind == "block" and layout:
        result.units, result.block_sizes = _blocks(layout, places, options, topology), layout.block_sizes
    else:
        if options.common_root in topology.groups or options.common_root in topology.lock.nodes:
            where = context.cluster.where("outputs", output, "commonRoot")
            raise InputError(f"{where}: {options.common_root} is already a group's or a host's name. Choose another.")
        result.units = _switches(places, options)
    result.units += _retired(layout, tuple(unit.name for unit in result.units)) if layout else []
    return result


def _switches(places: Mapping[str, Place], options: SlurmFiles) -> list[Unit]:
    """From the top down."""
    leaves = defaultdict(list)
    for node, place in places.items():
        leaves[switch_path(place, options)].append(node)
    # Slurm runs at most one-node jobs on a node that is in no switch, and dies on a file with no switch.
    loose = leaves.pop((), [])
    children = defaultdict(set)
    for path in leaves:
        for tier in range(1, len(path)):
            children[-tier, natural(path[tier]), path[tier]].add(path[tier - 1])
    switches = [Unit(key[2], "", children=tuple(sorted(children[key], key=natural))) for key in sorted(children)]
    switches += [Unit(path[0], "", tuple(leaves[path])) for path in sorted(leaves, key=lambda path: natural(path[0]))]
    return [*switches, Unit(NO_TOPOLOGY, "", tuple(loose))] if loose or not switches else switches


def _blocks(layout: SlurmLayout, places: Mapping[str, Place], options: SlurmFiles, topology: Topology) -> list[Unit]:
    racks = defaultdict(list)
    for node, place in places.items():
        racks[topology.rack(place)].append(node)
    slots = list(layout.slots)
    # Padding at the end only leaves room to grow, so a release that dies on empty blocks can do without it.
    while not options.is_at_least("25.05") and len(slots) > 1 and not (slots[-1].name and slots[-1].domain):
        slots.pop()
    split = {(slot.domain, slot.sub_domain) for slot in slots if slot.nodes}
    blocks, names = [], set(layout.names)
    for number, slot in enumerate(slots, 1):
        if slot.name:
            rack = (slot.domain or "", slot.sub_domain)
            nodes = hostlist.expand(slot.nodes) if rack in split else racks[rack]
            blocks.append(Unit(slot.name, "", tuple(nodes)))
        else:
            name = f"padding-{number}"
            while name in names:
                name += "x"
            blocks.append(Unit(name, ""))
    return blocks


def _retired(layout: SlurmLayout, present: tuple[str, ...]) -> list[Unit]:
    """A root that has become an inner switch is still there to be named."""
    return [Unit(name, "") for name in layout.retired if name not in present]
