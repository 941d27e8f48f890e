"""The options of the `nodeLabels` source."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from gitopsgen.formats.trees import MAX_TIERS
from gitopsgen.model.spec.options import LabelKey, Labels, Text
from gitopsgen.model.spec.sources.base import SourceOptions
from gitopsgen.model.spec.sources.label_presets import PRESETS, LabelKeys

Preset = Literal["eks", "gke", "oke", "coreweave", "nebius", "crusoe", "aks", "topograph", "gpu-clique"]


class NodeLabelsSource(SourceOptions):
    """Labels that Nodes already carry. With no preset and no key, it finds the preset that fits the Nodes."""

    source: Literal["nodeLabels"]
    preset: Preset | None = Field(None, description="A platform's label keys. Keys given here replace the preset's.")
    tiers: Annotated[tuple[LabelKey, ...], Field(max_length=MAX_TIERS)] = Field(
        (), description="Label keys for the fabric, closest first."
    )
    domain: LabelKey | None = Field(None, description="The label key for the accelerator domain.")
    sub_domain: LabelKey | None = Field(None, description="The label key for the sub-domain.")
    ignore: tuple[Literal["tiers", "domain", "subDomain"], ...] = Field(
        (), description="Parts of the preset that are not read."
    )
    missing_tier: Literal["hold", "skip"] = Field(
        "hold", description="A Node with only some tier labels keeps its last place, or skips the tiers that it lacks."
    )
    kubeconfig: Text | None = Field(
        None, description="A path, relative to the declaration. Default: the Nodes of a `kubernetes` inventory."
    )
    context: Text | None = Field(None, description="The kubeconfig context. Default: the current one.")
    node_selector: Labels = Field({}, description="Only Nodes with all of these labels.")
    timeout_seconds: float = Field(120, gt=0, le=86_400, description="How long the list of Nodes may take.")

    @property
    def keys(self) -> LabelKeys | None:
        """None where the Nodes have to show the preset."""
        if self.preset:
            return self.over(PRESETS[self.preset])
        return self.over(LabelKeys()) if self.tiers or self.domain or self.sub_domain else None

    def over(self, preset: LabelKeys) -> LabelKeys:
        tiers = LabelKeys(self.tiers, none=preset.none) if self.tiers or "tiers" in self.ignore else preset
        domain = self.domain or (None if "domain" in self.ignore else preset.domain)
        sub_domain = self.sub_domain or (preset.sub_domain if domain and "subDomain" not in self.ignore else None)
        return tiers._replace(domain=domain, sub_domain=sub_domain)

    @model_validator(mode="after")
    def _reads_something(self) -> Self:
        if twice := next((key for key in self.tiers if self.tiers.count(key) > 1), None):
            raise ValueError(f'"tiers" names "{twice}" twice')
        if keys := self.keys:
            if keys.sub_domain and not keys.domain:
                raise ValueError('"subDomain" needs a "domain" to lie in')
            if not keys.every:
                raise ValueError('"ignore" leaves no label to read')
        return self
