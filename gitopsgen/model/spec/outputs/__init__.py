"""The options of outputs."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, Tag, model_validator

from gitopsgen.model.spec.options import DnsLabel, LabelKey, Labels, Options, Quantity, Text, Texts, text_where
from gitopsgen.model.spec.outputs.schedulers import HOSTNAME_LABEL, KaiOutput, KueueOutput, VolcanoOutput
from gitopsgen.model.spec.outputs.slinky import SlinkyOutput
from gitopsgen.model.spec.outputs.slurm import SlurmOutput

FABRIC_LABEL = "fabric.topograph.run/tier-{}"
DOMAIN_LABEL = "accelerator.topograph.run/domain"
SUB_DOMAIN_LABEL = "accelerator.topograph.run/sub-domain"


class LabelOptions(Options):
    """A cluster has one set of label keys, so each of these holds for every output, wherever it is written."""

    fabric_labels: tuple[LabelKey, ...] = Field(
        (), description="Label keys for the tiers, closest first. Tiers past the list get no label."
    )
    accelerator_label: LabelKey | None = Field(None, description="The label key for the accelerator domain.")
    accelerator_domain_source_label: LabelKey | None = Field(
        None, description="A label that Nodes already carry and that names their domain. It is never written."
    )
    trim_tiers: int = Field(0, ge=0, description="How many of the top tiers get no label.")

    def kept_tiers(self, depth: int) -> int:
        """Tier 0 is never trimmed."""
        return min(max(depth - self.trim_tiers, 1), depth)

    def tier_keys(self, depth: int) -> tuple[str, ...]:
        """The keys that a cluster of this depth is labelled with, closest first."""
        keys = self.fabric_labels or tuple(FABRIC_LABEL.format(tier) for tier in range(depth))
        return keys[: self.kept_tiers(depth)]

    @property
    def domain_key(self) -> str:
        return self.accelerator_label or DOMAIN_LABEL


class NfdOutput(LabelOptions):
    """Node Feature Discovery objects. NFD copies the labels to Nodes, and cannot create or delete one."""

    mode: Literal["features", "rules"] = Field(
        "features",
        description="A NodeFeature for each node, or a NodeFeatureRule for each tier-0 group, which needs nfd-worker. "
        "With `features`, NFD drops the labels under `restrictions.denyNodeFeatureLabels`, and without nfd-worker a "
        "new Node may wait an hour for them.",
    )
    namespace: DnsLabel = Field("node-feature-discovery", description="The namespace of nfd-master.")
    groups: bool = Field(True, description="Render NodeFeatureGroups; NFD needs the gate NodeFeatureGroupAPI.")

    @model_validator(mode="after")
    def _groups_need_features(self) -> Self:
        if self.mode == "rules" and self.groups and "groups" in self.model_fields_set:
            raise ValueError('NodeFeatureGroups match what NodeFeatures publish; drop "groups" or "mode: rules"')
        return self


class NodeLabelsOutput(LabelOptions):
    """Partial Nodes that carry the labels, and an admission policy that guards real Nodes."""

    argocd_users: Texts = Field(
        (),
        description="The Kubernetes users that Argo CD acts as, who may then neither create nor delete a Node. "
        "Default: its controller's service account, and `argocd-manager` in `kube-system`.",
    )


class Profile(Options):
    """The shape of a simulated node."""

    cpu: Quantity = Field(description="Cores.")
    memory: Quantity = Field(description="Memory.")
    storage: Quantity = Field("100Gi", description="Ephemeral storage.")
    pods: int = Field(110, ge=1, description="How many pods fit.")
    gpus: int = Field(0, ge=0, description="The capacity of `nvidia.com/gpu`.")
    architecture: Literal["amd64", "arm64"] = Field("amd64", description="The processor's architecture.")
    labels: Labels = Field({}, description="More Node labels.")
    resources: dict[LabelKey, Quantity] = Field({}, description="More capacity, such as `rdma/ib`.")


class KwokOutput(LabelOptions):
    """The cluster's twin, as KWOK Nodes. Never apply it to the real cluster: it has the real Nodes' names."""

    profile: Annotated[
        Annotated[DnsLabel, Tag("by name")] | Annotated[Profile, Tag("written out")],
        Discriminator(lambda value: "written out" if isinstance(value, dict | Profile) else "by name"),
    ] = Field("h100", description="`cpu`, `h100`, `b200`, `gb200`, one of the fleet's own, or a profile written out.")


class GraphOutput(Options):
    """Topograph's list of instances, as graph.json."""


class Destination(Options):
    """The cluster, as Argo CD knows it."""

    name: Text | None = Field(None, description="Its name in Argo CD.")
    server: Text | None = Field(None, description="The URL of its API server.")

    @model_validator(mode="after")
    def _one_of(self) -> Self:
        if (self.name is None) == (self.server is None):
            raise ValueError('give "name" or "server", not both' if self.name else 'give "name" or "server"')
        return self


def _is_repo_url(text: str) -> bool:
    return re.fullmatch(r"(https?|file)://[^@\s]+|ssh://([\w.-]+@)?[^@\s]+|[\w.-]+@[\w.-]+:[^@\s]+", text) is not None


class ArgocdOutput(Options):
    """Argo CD Applications for everything under rendered/manifests/."""

    repo_url: Annotated[str, text_where(_is_repo_url, "a Git URL without credentials", secret=True)] = Field(
        alias="repoURL", description="The fleet repository, as Argo CD reaches it."
    )
    target_revision: Text = Field("HEAD", description="The branch, tag or commit to follow.")
    destination: Destination | None = Field(None, description="Default: the Argo CD cluster of the same name.")
    namespace: DnsLabel = Field("argocd", description="Argo CD's namespace.")
    project: Text = Field("default", description="The Argo CD project.")
    automated: bool = Field(True, description="Sync without waiting for a person.")
    cascade: bool = Field(
        False, description="Deleting an Application deletes its objects. This never applies to Nodes."
    )


class Outputs(Options):
    """`{}` gives an output with its defaults."""

    nfd: NfdOutput | None = None
    node_labels: NodeLabelsOutput | None = None
    slurm: SlurmOutput | None = None
    slinky: SlinkyOutput | None = None
    kwok: KwokOutput | None = None
    kueue: KueueOutput | None = None
    kai: KaiOutput | None = None
    volcano: VolcanoOutput | None = None
    graph: GraphOutput | None = None
    argocd: ArgocdOutput | None = None

    @model_validator(mode="wrap")
    @classmethod
    def _bare_key_gives_defaults(cls, value: Any, handler: Any) -> Any:
        if isinstance(value, dict):
            value = {key: {} if item is None else item for key, item in value.items()}
        return handler(value)

    @model_validator(mode="after")
    def _one_set_of_labels(self) -> Self:
        if not self.declared:
            raise ValueError("name at least one output, such as `nfd: {}`")
        if self.nfd and self.nfd.mode == "rules" and self.node_labels:
            raise ValueError("nodeLabels carries the labels, which leaves nfd's rules nothing to do; keep one")
        labels = self.labels
        source = labels.accelerator_domain_source_label
        if source and labels.accelerator_label:
            raise ValueError("acceleratorLabel and acceleratorDomainSourceLabel both name the domain label; keep one")
        keys = [
            *labels.tier_keys(99),
            labels.domain_key,
            SUB_DOMAIN_LABEL,
            HOSTNAME_LABEL,
            *([source] if source else []),
        ]
        if twice := next((key for key in keys if keys.count(key) > 1), None):
            raise ValueError(f'the label key "{twice}" would have two meanings')
        return self

    @property
    def declared(self) -> dict[str, Options]:
        """Each declared output, under its key."""
        fields = type(self).model_fields
        return {str(fields[name].alias): options for name, options in self if options is not None}

    @property
    def labels(self) -> LabelOptions:
        given: dict[str, Any] = {}
        for options in self.declared.values():
            if isinstance(options, LabelOptions):
                for name in options.model_fields_set & LabelOptions.model_fields.keys():
                    key = str(LabelOptions.model_fields[name].alias)
                    if given.setdefault(key, getattr(options, name)) != getattr(options, name):
                        raise ValueError(f"{key} differs between outputs; a cluster has one set of labels")
        return LabelOptions.model_validate(given)

    @property
    def writes_nodes(self) -> bool:
        """Whether manifests of real Nodes are rendered."""
        return self.node_labels is not None or (self.slinky is not None and self.slinky.dynamic)
