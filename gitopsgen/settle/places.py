"""Gives each node its place under the lock's names, before any override."""

from functools import cache
from typing import NamedTuple

from gitopsgen.model.cluster import Cluster
from gitopsgen.model.lock import Lock, LockedNode
from gitopsgen.model.observation import Observation
from gitopsgen.settle.domains import settle_domains, without_group_domains
from gitopsgen.settle.groups import settle_groups
from gitopsgen.settle.holds import Forget, Membership, settle_membership
from gitopsgen.settle.overrides import pinned_groups


class Placement(NamedTuple):
    membership: Membership
    lock: Lock
    """It has only groups and nodes."""


def settle_places(
    cluster: Cluster, before: Lock, observed: Observation | None, forget: Forget, frozen: frozenset[str] = frozenset()
) -> Placement:
    """`frozen` nodes must not be among the observed places. They stay as they are, even if elastic or forgotten."""
    seen = observed or Observation()
    groups_are_domains = cluster.spec.domains.taken_from == "tier-0"
    if groups_are_domains:
        before = without_group_domains(before, seen.domains)
    membership = settle_membership(cluster, before, observed, forget, frozen)
    named = Lock() if forget.names else before
    # A deeper elastic pool that scales to zero must not take a tier, and its label, from the nodes that last.
    keep_depth = cluster.spec.inventory.elastic.declared and not membership.elastic.issuperset(membership.nodes)
    groups, leaves = settle_groups(named, membership, seen, pinned_groups(cluster), keep_depth=keep_depth)
    domains = settle_domains(named, membership, seen.domains)

    nodes = {}
    unlabelled = cache(LockedNode)  # The nodes of a rack are mostly alike, and can share one entry.
    unseen = membership.held | frozen
    for node in membership.nodes:
        labels = dict(seen.labels.get(node, {}))
        # Labels come from a source too, so they are held when the source that may have given them misses the node.
        if node in before.nodes and (
            observed is None or node in unseen or (node in membership.keep_domain and not labels)
        ):
            labels = before.nodes[node].labels
        domain, sub_domain = domains.get(node, (leaves.get(node) if groups_are_domains else None, None))
        shard = before.nodes[node].shard if node in before.nodes else None
        fields = leaves.get(node), domain, sub_domain, shard, node in membership.elastic
        nodes[node] = LockedNode(*fields, labels) if labels else unlabelled(*fields)
    return Placement(membership, Lock(groups, nodes))
