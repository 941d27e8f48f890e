"""The label keys, and the options of every output that writes labels."""

from pydantic import Field

from gitopsgen.model.spec.options import LabelKey, Options

FABRIC_LABEL = "fabric.topograph.run/tier-{}"
DOMAIN_LABEL = "accelerator.topograph.run/domain"
SUB_DOMAIN_LABEL = "accelerator.topograph.run/sub-domain"
HOSTNAME_LABEL = "kubernetes.io/hostname"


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
