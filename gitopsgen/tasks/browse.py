"""`list` and `show`: reading a fleet as it stands."""

from typing import Any

from gitopsgen.declaration import load_cluster, select_clusters
from gitopsgen.errors import InputError, suggestion
from gitopsgen.model.cluster import Cluster
from gitopsgen.model.topology import Topology
from gitopsgen.publish.checkout import Checkout
from gitopsgen.reconcile import topology_from


def summary(cluster: Cluster, checkout: Checkout) -> dict[str, Any]:
    lock = checkout.read_lock(cluster.paths)
    topology = topology_from(lock, cluster.paths)
    return {
        "name": cluster.name,
        "runner": cluster.spec.runner,
        "sources": [source.source for source in cluster.spec.discovery],
        "outputs": list(cluster.spec.outputs.declared),
        "pending": lock is None,
        "nodes": len(topology.places),
        "groupsPerTier": topology.tier_sizes,
        "domains": len(topology.domains),
    }


def approved_topology(checkout: Checkout, name: str) -> tuple[Cluster, Topology]:
    cluster = load_cluster(checkout.work, select_clusters(checkout.work, [name])[0])
    lock = checkout.read_lock(cluster.paths)
    if lock is None:
        raise InputError(f"{name} is pending discovery. Run `gitopsgen reconcile --cluster {name}` first.")
    return cluster, topology_from(lock, cluster.paths)


def find_node(cluster: Cluster, topology: Topology, wanted: str) -> str:
    nodes = topology.lock.nodes
    by_lower = {node.lower(): node for node in nodes}
    if node := by_lower.get(wanted.lower()) or by_lower.get(wanted.lower().partition(".")[0]):
        return node
    raise InputError(f'{cluster.name} has no node "{wanted}"{suggestion(wanted, nodes)}')
