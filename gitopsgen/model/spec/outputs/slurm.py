"""The options of Slurm's topology files, which the outputs `slurm` and `slinky` share."""

from typing import Annotated, Literal, NamedTuple, Self

from pydantic import AfterValidator, Field, WithJsonSchema, model_validator

from gitopsgen.model.fact_queries import FactQuery
from gitopsgen.model.spec.options import (
    GroupName,
    Labels,
    Nodes,
    Options,
    Regex,
    Text,
    check_references,
    command_line,
    text_like,
)

Plugin = Literal["topology/tree", "topology/block", "topology/flat"]
Kind = Literal["tree", "block", "flat"]

NEWEST_SLURM = "26.05"
CONF_TOPOLOGY = "default"
"""What Slurm calls the one topology of a topology.conf."""

_KINDS: dict[Plugin | None, Kind] = {"topology/block": "block", "topology/flat": "flat"}


def block_sizes_problem(sizes: tuple[int, ...]) -> str | None:
    allowed = {sizes[0] << power for power in range(16)} if sizes else set()
    if sizes and (sizes[0] < 1 or not allowed.issuperset(sizes) or list(sizes) != sorted(set(sizes))):
        return "block sizes must rise, and each must be the first times 2, 4, 8 and so on up to 32768, as in 18, 36, 72"
    return None


def _block_sizes(sizes: tuple[int, ...]) -> tuple[int, ...]:
    if problem := block_sizes_problem(sizes):
        raise ValueError(problem)
    return sizes


class BlockName(Options):
    """Names each block after its nodes."""

    node_name_regexp: Regex = Field(description="A regular expression that is found in every node's name.")
    format: Text = Field(description="The block's name; `${1}` or `${name}` stands for a captured group.")

    @model_validator(mode="after")
    def _groups_exist(self) -> Self:
        check_references(self.node_name_regexp, self.format)
        return self


class PluginOptions(Options):
    plugin: Plugin | None = Field(None, description="Slurm's TopologyPlugin. Default: `topology/tree`.")
    block_sizes: Annotated[tuple[int, ...], AfterValidator(_block_sizes)] = Field(
        (), description="Slurm's BlockSizes. Default: inferred once from the commonest domain size, and then kept."
    )
    block_name: BlockName | None = Field(None, description="Default: a block has the name of its domain.")

    @property
    def kind(self) -> Kind:
        return _KINDS.get(self.plugin, "tree")

    @model_validator(mode="after")
    def _block_options_need_blocks(self) -> Self:
        if (self.block_sizes or self.block_name) and self.kind != "block":
            raise ValueError('"blockSizes" and "blockName" go with "plugin: topology/block"')
        return self


class PartitionTopology(PluginOptions):
    """One topology of a topology.yaml. With no members given, it has every node."""

    nodes: Nodes = Field((), description="Its members, as hostlists or shell patterns.")
    partition: Text | None = Field(None, description="Its members are this Slurm partition's, as `sinfo` shows them.")
    node_selector: Labels = Field({}, description="Its members have these labels; needs the `kubernetes` inventory.")
    cluster_default: bool = Field(False, description="For partitions that name no topology. Exactly one has it.")

    @model_validator(mode="after")
    def _one_kind_of_members(self) -> Self:
        if sum(map(bool, (self.nodes, self.partition, self.node_selector))) > 1:
            raise ValueError('give only one of "nodes", "partition" and "nodeSelector"')
        return self

    @property
    def query(self) -> FactQuery | None:
        if self.kind == "flat":
            return None
        if self.partition:
            return FactQuery("partition", self.partition)
        return FactQuery("nodeSelector", labels=self.node_selector) if self.node_selector else None


class DeclaredTopology(NamedTuple):
    """A topology that an output asks for, however the declaration wrote it."""

    name: str
    options: PluginOptions
    is_default: bool = True
    nodes: tuple[str, ...] = ()
    query: FactQuery | None = None
    location: tuple[str, ...] = ()
    """Where it stands within the output's options."""


SlurmVersion = Annotated[
    str,
    text_like(r"\d\d\.\d\d(\.\d+)?", "a Slurm release, such as 25.05"),
    WithJsonSchema({"type": ["string", "number"]}),
]


class SlurmFiles(PluginOptions):
    topologies: dict[GroupName, PartitionTopology] = Field(
        {}, description="Topologies by name, for partitions to choose from. They make a topology.yaml."
    )
    version: SlurmVersion = Field(NEWEST_SLURM, description="The Slurm release. What it cannot load is refused.")
    trim_tiers: int = Field(0, ge=0, description="How many of the top tiers to leave out. No job spans what they join.")
    common_root: GroupName | None = Field(
        None, description="A switch above all fabrics, so that a job may span them even if no cable does."
    )
    scontrol: Annotated[tuple[str, ...], command_line("scontrol")] = Field(
        (), description="How to run `scontrol`, as a program and its arguments. Default: the one on PATH."
    )

    @model_validator(mode="after")
    def _one_default(self) -> Self:
        if self.topologies and self.plugin:
            raise ValueError('with "topologies", each of them has its own "plugin"')
        defaults = [name for name, topology in self.topologies.items() if topology.cluster_default]
        if len(self.topologies) > 1 and len(defaults) != 1:
            found = f"{' and '.join(defaults)} have it" if defaults else "none has it"
            raise ValueError(f'exactly one topology needs "clusterDefault: true"; {found}')
        return self

    @property
    def wanted(self) -> list[DeclaredTopology]:
        alone = len(self.topologies) == 1
        return [
            DeclaredTopology(name, item, item.cluster_default or alone, item.nodes, item.query, ("topologies", name))
            for name, item in self.topologies.items()
        ] or [DeclaredTopology(CONF_TOPOLOGY, self)]

    @property
    def fact_queries(self) -> list[FactQuery]:
        return [wanted.query for wanted in self.wanted if wanted.query]

    @property
    def dynamic(self) -> bool:
        """Whether nodes name their own block or path, so that a name which they may hold must stay in the file."""
        return False

    def is_at_least(self, release: str) -> bool:
        return self.version[:5] >= release


class SlurmOutput(SlurmFiles):
    """Slurm's topology.conf, or with `topologies` its topology.yaml."""
