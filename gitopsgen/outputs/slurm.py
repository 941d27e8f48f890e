"""Output `slurm`: topology.conf."""

from collections.abc import Iterator

from gitopsgen.errors import InputError
from gitopsgen.formats.names import NO_TOPOLOGY
from gitopsgen.formats.slurm_topology import Unit
from gitopsgen.model.slurm_options import SlurmOutput
from gitopsgen.outputs.parts import File, Part
from gitopsgen.outputs.scene import Scene


def render(options: SlurmOutput, scene: Scene) -> Iterator[Part]:
    yield File("slurm/topology.conf", scene.templates.render("slurm/tree.conf.j2", switches=_switches(options, scene)))


def _switches(options: SlurmOutput, scene: Scene) -> list[Unit]:
    """From the top down."""
    topology = scene.topology
    top = max(topology.depth - options.trim_tiers, 1) - 1
    groups = sorted((group for group in topology.groups.values() if group.tier <= top), key=lambda group: -group.tier)
    switches = [Unit(group.name, "", () if group.tier else group.nodes, group.children) for group in groups]
    if options.common_root and switches:
        if options.common_root in topology.lock.nodes or any(unit.name == options.common_root for unit in switches):
            where = scene.cluster.where("outputs", "slurm", "commonRoot")
            raise InputError(f"{where}: {options.common_root} is already a group's or a host's name. Choose another.")
        roots = tuple(group.name for group in groups if group.tier == top)
        switches.insert(0, Unit(options.common_root, "", children=roots))
    # Slurm runs at most one-node jobs on a node that is in no switch, and dies on a file with no switch.
    loose = (*topology.unplaced, *(node for node, place in topology.places.items() if not place.path))
    return [*switches, Unit(NO_TOPOLOGY, "", loose)] if loose or not switches else switches
