"""The labels under which each platform publishes its topology."""

from typing import NamedTuple

from gitopsgen.formats.trees import MAX_TIERS
from gitopsgen.model.spec.outputs.labels import DOMAIN_LABEL, FABRIC_LABEL, SUB_DOMAIN_LABEL

CLIQUE_LABEL = "nvidia.com/gpu.clique"


class LabelKeys(NamedTuple):
    tiers: tuple[str, ...] = ()
    """Closest first."""
    domain: str | None = None
    sub_domain: str | None = None
    optional_below: int = 0
    """How many of the closest tiers only some hardware has."""
    open_above: bool = False
    """Whether a path may end at any tier."""
    none: str | None = None
    """What the platform writes where it has no id."""
    repeats_at_top: bool = False
    """Whether a node that does not know its top tier repeats the one below."""
    other_tiers: tuple[str, ...] = ()
    """The same tiers under other keys, for a Node that has none of `tiers`."""

    @property
    def every(self) -> tuple[str, ...]:
        return (*self.tiers, *self.other_tiers, *filter(None, (self.domain, self.sub_domain)))


def _under(prefix: str, *names: str) -> tuple[str, ...]:
    return tuple(prefix + name for name in names)


PRESETS = {
    # Layer 1 is the root. An instance has three layers or four, by its type.
    "eks": LabelKeys(
        _under("topology.k8s.aws/network-node-layer-", "4", "3", "2", "1"),
        "topology.k8s.aws/ultraserver-id",
        optional_below=1,
    ),
    # A sub-block is an NVLink domain on some machine types only, so that is for the declaration to say.
    "gke": LabelKeys(_under("cloud.google.com/gce-topology-", "subblock", "block")),
    "oke": LabelKeys(
        _under("oci.oraclecloud.com/rdma.", "local_block_id", "network_block_id", "hpc_island_id"),
        "oci.oraclecloud.com/host.gpu_memory_fabric_id",
        none="no-imds-data",
        repeats_at_top=True,
    ),
    # RoCE Nodes have only the backend labels. InfiniBand Nodes have both, and locks hold the names that the first gave.
    "coreweave": LabelKeys(
        _under("ib.coreweave.cloud/", "leafgroup", "superpod", "fabric"),
        "ds.coreweave.com/nvlink.domain",
        other_tiers=_under("backend.coreweave.cloud/", "leafgroup", "superpod", "fabric"),
    ),
    "nebius": LabelKeys(
        _under("topology.nebius.com/", "tier-0", "tier-1", "tier-2", "gpu-cluster-id"),
        "topology.nebius.com/nvl-instance-group-id",
        optional_below=1,
    ),
    "crusoe": LabelKeys(_under("crusoe.ai/", "pod.id", "ib.partition.id"), CLIQUE_LABEL),
    "aks": LabelKeys(_under("ib/", "torset", "pkey"), CLIQUE_LABEL),
    "topograph": LabelKeys(
        tuple(FABRIC_LABEL.format(tier) for tier in range(MAX_TIERS)), DOMAIN_LABEL, SUB_DOMAIN_LABEL, open_above=True
    ),
    "gpu-clique": LabelKeys(domain=CLIQUE_LABEL),
}
