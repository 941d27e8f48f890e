"""The options of the output `slinky`."""

from typing import Literal, Self

from pydantic import Field, model_validator

from gitopsgen.formats.slinky_values import TOPOLOGY_FILES, section
from gitopsgen.model.fact_queries import FactQuery, Operator, Requirement
from gitopsgen.model.spec.options import DnsLabel, GroupName, LabelKey, Labels, LabelValue, ObjectName, Options
from gitopsgen.model.spec.outputs.slinky_chart import Chart
from gitopsgen.model.spec.outputs.slurm import DeclaredTopology, PartitionTopology, SlurmFiles

OLDEST_SLURM = "25.11"


class MatchExpression(Options):
    """A condition on one label, as in a Kubernetes selector."""

    key: LabelKey = Field(description="The label's key.")
    operator: Operator = Field(description="A pod that lacks the key meets `NotIn` and `DoesNotExist`.")
    values: tuple[LabelValue, ...] = Field((), description="For `In` and `NotIn`.")

    @model_validator(mode="after")
    def _values_suit_the_operator(self) -> Self:
        if bool(self.values) != (self.operator in ("In", "NotIn")):
            raise ValueError(f'the operator {self.operator} {"takes no" if self.values else "needs"} "values"')
        return self


class PodSelector(Options):
    """Picks slurmd pods in `namespace`; needs the `kubernetes` inventory."""

    match_labels: Labels = Field({}, description="The pods have all of these labels.")
    match_expressions: tuple[MatchExpression, ...] = Field((), description="The pods meet all of these conditions.")

    @model_validator(mode="after")
    def _selects_something(self) -> Self:
        if not self.match_labels and not self.match_expressions:
            raise ValueError('give "matchLabels" or "matchExpressions"; an empty selector would take every pod')
        return self


class SlinkyTopology(PartitionTopology):
    """One topology of a topology.yaml. With no members given, it has every node."""

    pod_selector: PodSelector | None = Field(None, description="Its members are the Nodes that run these pods.")

    @model_validator(mode="after")
    def _pods_or_others(self) -> Self:
        if self.pod_selector and (self.nodes or self.partition or self.node_selector):
            raise ValueError('give only one of "nodes", "partition", "nodeSelector" and "podSelector"')
        return self


class SlinkyOutput(Chart, SlurmFiles):
    """Slurm on Kubernetes: values for Slinky's `slurm` chart 1.2, or a ConfigMap for a Controller of your own."""

    topologies: dict[GroupName, SlinkyTopology] = Field(  # type: ignore[assignment]
        {}, description="Topologies by name, for partitions to choose from. They make a topology.yaml."
    )
    namespace: DnsLabel = Field("slurm", description="Where Slurm runs.")
    pod_selector: PodSelector | None = Field(None, description="The pods whose Slurm names the topology file lists.")
    topology_configmap_name: ObjectName | None = Field(None, description="Renders this ConfigMap instead of values.")
    topology_config_path: Literal["topology.conf", "topology.yaml"] | None = Field(
        None, description="The file's name. Default: topology.conf if that can hold it."
    )
    use_dynamic_nodes: bool = Field(False, description="Each Node tells Slurm its place, in an annotation.")
    config_update_mode: Literal["skeleton-only", "none"] | None = Field(
        None,
        description="A file without nodes, or no file. Default: a skeleton for dynamic nodes with no `podSelector`.",
    )

    @model_validator(mode="after")
    def _options_agree(self) -> Self:
        if not self.is_at_least(OLDEST_SLURM):
            raise ValueError(f"Slinky 1.2 needs Slurm {OLDEST_SLURM} or later, not {self.version}")
        if self.config_update_mode and not self.use_dynamic_nodes:
            raise ValueError(
                f'with "configUpdateMode: {self.config_update_mode}" nothing tells Slurm where a node is; '
                'add "useDynamicNodes: true"'
            )
        unused = [field.alias for name, field in Chart.model_fields.items() if name in self.model_fields_set]
        if self.topology_configmap_name and unused:
            raise ValueError(f'"{unused[0]}" goes into Helm values, and "topologyConfigmapName" renders none; keep one')
        own_files = section(self.values, "configFiles")
        if self.writes_file and (own := [name for name in TOPOLOGY_FILES if name in own_files]):
            raise ValueError(
                f"values.configFiles would undo the discovered topology with its {own[0]}. Remove that, or set "
                '"configUpdateMode: none" to keep a file of your own'
            )
        return self

    @property
    def dynamic(self) -> bool:
        return self.use_dynamic_nodes

    @property
    def writes_file(self) -> bool:
        return self.config_update_mode != "none"

    @property
    def lists_nodes(self) -> bool:
        """Whether the file names nodes, and so needs their Slurm names."""
        return not self.config_update_mode and (not self.dynamic or self.pod_selector is not None)

    @property
    def wanted(self) -> list[DeclaredTopology]:
        pods = {
            name: self._pod_query(item.pod_selector) for name, item in self.topologies.items() if item.kind != "flat"
        }
        return [wanted._replace(query=pods.get(wanted.name) or wanted.query) for wanted in super().wanted]

    @property
    def fact_queries(self) -> list[FactQuery]:
        return [*super().fact_queries, *filter(None, map(self.names_query, self.wanted))]

    def names_query(self, wanted: DeclaredTopology) -> FactQuery | None:
        """The query that gives the Slurm names of a topology's nodes."""
        if not self.lists_nodes or wanted.options.kind == "flat":
            return None
        has_own = wanted.query and wanted.query.kind == "podSelector"
        return wanted.query if has_own else self._pod_query(self.pod_selector)

    def _pod_query(self, selector: PodSelector | None) -> FactQuery | None:
        if selector is None:
            return None
        requirements = tuple(Requirement(item.key, item.operator, item.values) for item in selector.match_expressions)
        return FactQuery("podSelector", self.namespace, selector.match_labels, requirements)
