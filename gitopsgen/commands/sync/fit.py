"""Whether a topology file suits a slurm.conf, and the Slurm that runs on it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from gitopsgen.errors import InputError, suggestion
from gitopsgen.formats import hostlist, slurm_topology
from gitopsgen.formats.slurm_conf import Setting, SlurmConf
from gitopsgen.formats.slurm_topology import SlurmTopology

CONF, YAML = "topology.conf", "topology.yaml"


@dataclass(frozen=True)
class TopologyFile:
    path: str
    text: str

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @cached_property
    def topologies(self) -> list[SlurmTopology]:
        if self.name == YAML:
            return slurm_topology.parse_yaml(self.text, self.path)
        return [slurm_topology.parse_conf(self.text, self.path)]

    @cached_property
    def nodes(self) -> set[str]:
        return {node for topology in self.topologies for unit in topology.units for node in unit.nodes}


@dataclass(frozen=True)
class Site:
    """`running` has the nodes that slurmctld has now, with their `Topology=`. Dynamic ones are in no slurm.conf."""

    conf: SlurmConf
    running: dict[str, str]

    @cached_property
    def nodes(self) -> set[str]:
        return {*self.conf.nodes, *self.running}

    @cached_property
    def self_placed(self) -> dict[str, Setting]:
        """The nodes that name their own switch or block. Slurm takes their word over the file's."""
        running = {node: Setting(place, "scontrol show nodes") for node, place in self.running.items() if place}
        return running | {node: setting for node, setting in self.conf.nodes.items() if setting.value}

    def misfits(self, file: TopologyFile) -> Iterator[str]:
        """What slurmctld would die of, or what would make it ignore the file."""
        if file.name == CONF:
            yield from self._plugin_misfits(file.topologies[0])
        by_name = {topology.name: topology for topology in file.topologies}
        for partition, (name, where) in self.conf.partitions.items():
            if name not in by_name:
                yield (
                    f"{where}: partition {partition} has Topology={name}, and {file.path} has no such topology"
                    f"{suggestion(name, by_name).rstrip('?')}. Correct the partition, or declare the topology."
                )
        yield from self._place_misfits(file, by_name)
        if file.nodes and self.nodes and file.nodes.isdisjoint(self.nodes):
            yield (
                f"{file.path} and {self.conf.path} have no node in common: Git has {hostlist.brief(file.nodes)}, and "
                f"Slurm has {hostlist.brief(self.nodes)}. Check the cluster's name, and how each side spells its nodes."
            )
        elif file.nodes and not self.nodes:
            yield f"{file.path} and {self.conf.path} have no node in common: Slurm has no nodes. Check --slurm-conf."

    def would_load(self, file: TopologyFile | None) -> bool:
        """For a file that is not ours, or for no file. False also where we cannot read it."""
        if file is None:
            return self._plugin not in ("tree", "block", "ring") and not self.conf.partitions and not self.self_placed
        try:
            broken = any(any(slurm_topology.structure_problems(topology)) for topology in file.topologies)
            return not broken and not any(self.misfits(file))
        except InputError:
            return False

    def warnings(self, file: TopologyFile) -> Iterator[str]:
        if unknown := file.nodes - self.nodes:
            yield f"{hostlist.brief(unknown)}: in Git, but Slurm has no such node and will ignore it"
        has_flat_default = any(topology.default and topology.kind == "flat" for topology in file.topologies)
        if not has_flat_default and (unplaced := self.nodes - file.nodes - self.self_placed.keys()):
            yield (
                f"{hostlist.brief(unplaced)}: in Slurm, but not in Git's topology, "
                "so Slurm places no job across these nodes and the others"
            )

    @property
    def _plugin(self) -> str:
        return self.conf.plugin.value.removeprefix("topology/") if self.conf.plugin else ""

    def _plugin_misfits(self, topology: SlurmTopology) -> Iterator[str]:
        if self._plugin != topology.kind:
            plugin = self.conf.plugin
            found = f"{plugin.where}: TopologyPlugin is {plugin.value}" if plugin else ""
            yield (
                f"{found or f'{self.conf.path}: TopologyPlugin is not set'}, but Git has a {topology.kind} topology. "
                f'Set TopologyPlugin=topology/{topology.kind}, or change "plugin" in the declaration.'
            )

    def _place_misfits(self, file: TopologyFile, by_name: dict[str, SlurmTopology]) -> Iterator[str]:
        """A place is `TOPOLOGY:UNIT`. Below its first switch, Slurm makes the rest of a path `root:spine:leaf`."""
        units = {(name, unit.name) for name, topology in by_name.items() for unit in topology.units}
        unlisted = {name for name, topology in by_name.items() if topology.kind not in ("tree", "block")}
        lost: dict[tuple[str, str], list[str]] = {}
        for node, (places, where) in self.self_placed.items():
            for place in places.split(","):
                name, unit, *_ = *place.split(":"), ""
                if name not in unlisted and (name, unit) not in units:
                    lost.setdefault((where, place), []).append(node)
        for (where, place), nodes in lost.items():
            yield (
                f"{where}: {hostlist.brief(nodes)} has Topology={place}, which {file.path} lacks, and slurmctld can "
                "die of that. Give these nodes another place first."
            )
