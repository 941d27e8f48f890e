"""Decides which nodes the new lock has. A node that discovery did not see is held: it keeps its last place."""

from dataclasses import dataclass, replace

from gitopsgen.formats.node_patterns import NodeSelection
from gitopsgen.model.cluster import Cluster
from gitopsgen.model.lock import Lock
from gitopsgen.model.observation import Finding, Observation
from gitopsgen.model.spec.inventories import ListInventory


@dataclass(frozen=True)
class Forget:
    """What a person has said is gone for good, with `--forget`, `--forget-missing` or `--drop-retired`."""

    nodes: frozenset[str] = frozenset()
    missing: bool = False
    names: bool = False
    """Forget the names that the lock gave to groups, and take the source's, as `adopt` does."""
    retired: bool = False
    """Drop the empty Slurm blocks and roots that only keep an old name valid for dynamic nodes."""
    patterns: tuple[str, ...] = ()
    """Shell patterns for more `nodes`."""

    def among(self, lock: Lock) -> "Forget":
        """With the patterns turned into this lock's nodes. Those that match none remain, to be reported."""
        picked = NodeSelection(patterns=self.patterns).pick([*lock.nodes, *lock.released])
        return replace(self, nodes=self.nodes.union(picked.nodes), patterns=picked.unmatched)


@dataclass(frozen=True)
class Membership:
    """The nodes that the new lock has. An `elastic` node is expected to come and go, so it is never held."""

    nodes: tuple[str, ...]
    elastic: frozenset[str]
    keep_group: frozenset[str]
    """Nodes that were seen in no group, and so stay in the lock's. `keep_domain` is the same for domains."""
    keep_domain: frozenset[str]
    held: frozenset[str]
    """Nodes that discovery should have placed and did not."""
    findings: tuple[Finding, ...] = ()


def settle_membership(
    cluster: Cluster, lock: Lock, observed: Observation | None, forget: Forget, frozen: frozenset[str]
) -> Membership:
    inventory = cluster.spec.inventory
    declared = inventory.nodes if isinstance(inventory, ListInventory) else None
    listed = observed.listed if observed else tuple(lock.nodes) if declared is None else declared
    # A node that is now listed in another case is the same Kubernetes Node, so its old spelling cannot be held.
    listed_lower = {node.lower() for node in listed}
    unlisted = [node for node in lock.nodes if node.lower() not in listed_lower]
    candidates = {*listed, *unlisted} if declared is None else set(declared)
    elastic = _elastic(cluster, lock, observed, candidates)

    staying = candidates & lock.nodes.keys()
    if observed is not None:
        staying = (staying & frozen) | (set() if forget.missing else staying - elastic - forget.nodes)
    holdable = [(node, lock.nodes[node]) for node in staying]
    seen = observed or Observation()
    keep_group = frozenset(node for node, locked in holdable if locked.group and node not in seen.paths)
    keep_domain = frozenset(node for node, locked in holdable if locked.domain and node not in seen.domains)
    keep_pin = {node for node, _ in holdable if node in lock.pins}
    nodes = tuple(dict.fromkeys([*listed, *sorted(keep_group | keep_domain | keep_pin)]))
    if observed is None:
        return Membership(nodes, elastic, keep_group, keep_domain, frozenset())

    held = keep_group | {node for node in keep_domain if node not in seen.paths}
    findings = []
    if no_domain := keep_domain - held:
        message = "no domain was seen, so the last known one is kept"
        findings.append(Finding("domain-held", message, tuple(sorted(no_domain))))
    if unknown := forget.nodes - lock.nodes.keys() - lock.released.keys():
        message = "not in this cluster, so there is nothing to forget"
        findings.append(Finding("forget", message, tuple(sorted(unknown))))
    for pattern in forget.patterns:
        findings.append(Finding("forget", f"{pattern} matches no node, so there is nothing to forget"))
    for pattern in NodeSelection.of(inventory.elastic.nodes).pick(candidates).unmatched:
        where = cluster.where("inventory", "elastic")
        findings.append(Finding("elastic", f"{where}: {pattern} matches no node, which is right if the pool is empty"))
    still_there = forget.nodes & (seen.paths.keys() | seen.domains.keys())
    locked = {node: lock.nodes[node] for node in still_there - frozen if node in lock.nodes}
    lost_group = {node for node, was in locked.items() if was.group and node not in seen.paths}
    lost_domain = {node for node, was in locked.items() if was.domain and node not in seen.domains}
    for halved, lost, left in ((lost_group, "group", "domain"), (lost_domain, "domain", "group")):
        if halved:
            message = (
                f"the {lost} is forgotten, but a source still gives a {left}; to leave a node out, "
                "take it out of the inventory or exclude it with an override"
            )
            findings.append(Finding("forget", message, tuple(sorted(halved))))
    if still_there := still_there - lost_group - lost_domain:
        message = "still seen by discovery, so not forgotten; to leave a node out, exclude it with an override"
        findings.append(Finding("forget", message, tuple(sorted(still_there))))
    return Membership(nodes, elastic, keep_group, keep_domain, held, tuple(findings))


def _elastic(cluster: Cluster, lock: Lock, observed: Observation | None, nodes: set[str]) -> frozenset[str]:
    rule = cluster.spec.inventory.elastic
    if rule.everything:
        return frozenset(nodes)
    elastic = nodes.intersection(NodeSelection.of(rule.nodes).pick(nodes).nodes)
    if rule.node_selector:
        # A Node that is gone has no labels to match, so the lock says what it was.
        unlisted = lock.nodes.keys() - set(observed.listed if observed else ())
        elastic |= {node for node in unlisted if lock.nodes[node].elastic}
        elastic |= observed.elastic if observed else set()
    return frozenset(elastic)
