"""Keeps the answers to live questions. A node that is away keeps its answers, as it keeps its place."""

from dataclasses import replace

from gitopsgen.formats.names import natural, node_object_name
from gitopsgen.model.cluster import Cluster
from gitopsgen.model.lock import UID, Facts, Lock
from gitopsgen.model.observation import Observation
from gitopsgen.model.topology import Topology
from gitopsgen.settle.holds import Forget, Membership


def settle_facts(
    cluster: Cluster, before: Lock, observed: Observation | None, membership: Membership, forget: Forget
) -> Facts:
    nodes = sorted(membership.nodes, key=natural) if cluster.spec.fact_queries else []
    may_keep = set() if forget.missing else set(nodes) - forget.nodes - membership.elastic
    facts: Facts = {}
    for query in cluster.spec.fact_queries:
        old = before.facts.get(query.key)
        new = observed.facts.get(query.key) if observed else None
        if new is None and old is None:
            continue
        if new is None or observed is None:
            keep = set(nodes)
        elif query.kind in ("label", "podSelector"):
            # A pod restarts, and a clique label is absent until Fabric Manager is up; neither is a change.
            keep = may_keep
        else:
            # A dynamic node drops out of sinfo while its slurmd is away; it has not left its partition.
            unseen = observed.outside_slurm if query.kind == "partition" else frozenset()
            keep = may_keep - (set(observed.listed) - unseen)
        if query.kind == "podSelector":
            # A name that has gone to another machine must not stand in Slurm's file twice.
            taken = set(_as_map(new).values())
            keep = keep - {node for node, name in _as_map(old).items() if name in taken}
        answers = {node: value for node, value in _as_map(old).items() if node in keep} | _as_map(new)
        ordered = {node: answers[node] for node in nodes if node in answers}
        facts[query.key] = ordered if query.kind in ("label", "podSelector") else tuple(ordered)
    return facts


def with_uids(cluster: Cluster, topology: Topology, before: Lock, observed: Observation | None) -> Lock:
    """The lock changes for a Node that was created again and still lacks its labels.

    Argo CD gives up on a commit while one of its Nodes is away, and tries again only when there is a new commit.
    """
    lock = topology.lock
    if not cluster.spec.outputs.writes_nodes:
        return lock
    known, unsynced = before.values(UID) or {}, observed.unsynced if observed else {}
    nodes = (*topology.places, *lock.released)
    uids = {node: uid for node in nodes if (uid := unsynced.get(node_object_name(node)) or known.get(node))}
    return replace(lock, facts=lock.facts | {UID: uids}) if uids else lock


def _as_map(answer: tuple[str, ...] | dict[str, str] | None) -> dict[str, str]:
    return answer if isinstance(answer, dict) else dict.fromkeys(answer or (), "")
