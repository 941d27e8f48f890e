"""Joins what was seen with the last lock: keeps names and shards, holds unseen nodes, and applies overrides."""

from dataclasses import replace

from gitopsgen.formats.names import is_dns_subdomain, node_object_name
from gitopsgen.logs import stage
from gitopsgen.model.cluster import Cluster
from gitopsgen.model.lock import ABSENT, Lock, LockedNode
from gitopsgen.model.observation import Observation
from gitopsgen.model.topology import SettledTopology, Topology
from gitopsgen.settle.domains import settle_domains
from gitopsgen.settle.facts import settle_facts, with_uids
from gitopsgen.settle.groups import settle_groups
from gitopsgen.settle.holds import Forget, settle_membership
from gitopsgen.settle.overrides import apply_overrides, pinned_groups
from gitopsgen.settle.shards import assign_shards
from gitopsgen.settle.slurm_layouts import settle_layouts

__all__ = ["Forget", "settle"]


@stage("settle")
def settle(cluster: Cluster, approved: Topology, observed: Observation | None, forget: Forget) -> SettledTopology:
    """With no observation, nothing is newly seen and only the declaration can change the topology."""
    before = approved.lock
    forget = forget.among(before)
    membership = settle_membership(cluster, before, observed, forget)
    seen = observed or Observation()
    named = Lock() if forget.names else before
    # A deeper elastic pool that scales to zero must not take a tier, and its label, from the nodes that last.
    keep_depth = cluster.spec.inventory.elastic.declared and not membership.elastic.issuperset(membership.nodes)
    groups, leaves = settle_groups(named, membership, seen, pinned_groups(cluster), keep_depth=keep_depth)
    domains = settle_domains(named, membership, seen.domains)

    nodes = {}
    for node in membership.nodes:
        labels = dict(seen.labels.get(node, {}))
        # Labels come from a source too, so they are held when the source that may have given them misses the node.
        if node in before.nodes and (
            observed is None or node in membership.held or (node in membership.keep_domain and not labels)
        ):
            labels = before.nodes[node].labels
        domain, sub_domain = domains.get(node, (None, None))
        shard = before.nodes[node].shard if node in before.nodes else None
        nodes[node] = LockedNode(leaves.get(node), domain, sub_domain, shard, node in membership.elastic, labels)

    placed, disagreements = apply_overrides(cluster, Lock(groups, nodes), before)
    lock = replace(placed.lock, facts=settle_facts(cluster, before, observed, membership, forget))
    lock = _with_released(cluster, replace(placed, lock=lock), approved, observed, forget)
    lock = with_uids(cluster, replace(placed, lock=lock), before, observed)
    lock = assign_shards(replace(placed, lock=lock), approved)
    layouts, slurm_findings = settle_layouts(cluster, replace(placed, lock=lock), approved, seen.blocks, forget)
    topology = replace(placed, lock=replace(lock, slurm=layouts))
    held = tuple(node for node in topology.places if node in membership.held)
    return SettledTopology(topology, held, (*seen.findings, *membership.findings, *disagreements, *slurm_findings))


def _with_released(
    cluster: Cluster, topology: Topology, approved: Topology, observed: Observation | None, forget: Forget
) -> Lock:
    """A Node keeps its labels when its manifest goes, so one that leaves the topology keeps a manifest without them."""
    lock, released = topology.lock, {}
    if cluster.spec.outputs.writes_nodes:
        released = {node: shard for node, shard in approved.lock.released.items() if node not in forget.nodes}
        for node in approved.places:
            may_be_a_node = is_dns_subdomain(node_object_name(node))
            if may_be_a_node and (node in lock.nodes or not approved.lock.nodes[node].elastic):
                released[node] = approved.shard(node)
        released = {node: shard for node, shard in released.items() if node not in topology.places}

    absent = approved.absent
    if observed is not None:
        known = [] if observed.existing is None else [*lock.nodes, *released]
        absent = frozenset(node for node in known if node_object_name(node) not in (observed.existing or ()))
    facts = dict(lock.facts)
    if gone := tuple(node for node in sorted(lock.nodes) if node in absent):
        facts[ABSENT] = gone
    return replace(lock, released={node: shard for node, shard in released.items() if node not in absent}, facts=facts)
