"""The options of the `nfd` output."""

from typing import Literal, Self

from pydantic import Field, model_validator

from gitopsgen.model.spec.options import DnsLabel
from gitopsgen.model.spec.outputs.labels import LabelOptions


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
