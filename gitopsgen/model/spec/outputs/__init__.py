"""Every output that a declaration may name."""

from typing import Annotated, Any, Self

from pydantic import model_validator

from gitopsgen.model.spec.options import Options, is_off
from gitopsgen.model.spec.outputs.argocd import ArgocdOutput
from gitopsgen.model.spec.outputs.graph import GraphOutput
from gitopsgen.model.spec.outputs.kai import KaiOutput
from gitopsgen.model.spec.outputs.kueue import KueueOutput
from gitopsgen.model.spec.outputs.kwok import KwokOutput
from gitopsgen.model.spec.outputs.labels import HOSTNAME_LABEL, SUB_DOMAIN_LABEL, LabelOptions
from gitopsgen.model.spec.outputs.nfd import NfdOutput
from gitopsgen.model.spec.outputs.node_labels import NodeLabelsOutput
from gitopsgen.model.spec.outputs.slinky import SlinkyOutput
from gitopsgen.model.spec.outputs.slurm import SlurmOutput
from gitopsgen.model.spec.outputs.volcano import VolcanoOutput
from gitopsgen.model.spec.when_used import WhenUsed


class Outputs(Options):
    """`{}` gives an output with its defaults. `false` turns one off, even if a default of the fleet turned it on."""

    nfd: Annotated[NfdOutput, WhenUsed()] | None = None
    node_labels: Annotated[NodeLabelsOutput, WhenUsed()] | None = None
    slurm: Annotated[SlurmOutput, WhenUsed()] | None = None
    slinky: Annotated[SlinkyOutput, WhenUsed()] | None = None
    kwok: Annotated[KwokOutput, WhenUsed()] | None = None
    kueue: Annotated[KueueOutput, WhenUsed()] | None = None
    kai: Annotated[KaiOutput, WhenUsed()] | None = None
    volcano: Annotated[VolcanoOutput, WhenUsed()] | None = None
    graph: Annotated[GraphOutput, WhenUsed()] | None = None
    argocd: Annotated[ArgocdOutput, WhenUsed()] | None = None

    @model_validator(mode="wrap")
    @classmethod
    def _bare_key_gives_defaults(cls, value: Any, handler: Any) -> Any:
        if isinstance(value, dict):
            value = {key: {} if item is None else None if is_off(item) else item for key, item in value.items()}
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
        keys = [*labels.tier_keys(99), labels.domain_key, SUB_DOMAIN_LABEL, HOSTNAME_LABEL, source]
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
    def namespaces(self) -> dict[str, str]:
        """Of the outputs that work in one. NFD's rules have none."""
        options = {"nfd": self.nfd if self.nfd and self.nfd.mode == "features" else None, "slinky": self.slinky}
        return {output: item.namespace for output, item in options.items() if item}

    @property
    def writes_nodes(self) -> bool:
        """Whether manifests of real Nodes are rendered."""
        return self.node_labels is not None or (self.slinky is not None and self.slinky.dynamic)
