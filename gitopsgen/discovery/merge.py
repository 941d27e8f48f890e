"""Several sources into one observation: for fabric and domain apart, the first with an answer wins."""

from collections.abc import Collection, Mapping, Sequence

from gitopsgen.discovery.context import Inventory
from gitopsgen.discovery.join import JoinedAnswer
from gitopsgen.formats.names import natural
from gitopsgen.model.observation import Finding, Observation, SeenDomain, SeenPath
from gitopsgen.model.topology import Topology


def merge(answers: Sequence[JoinedAnswer], inventory: Inventory, approved: Topology) -> Observation:
    paths: dict[str, SeenPath] = {}
    domains: dict[str, SeenDomain] = {}
    labels: dict[str, Mapping[str, str]] = {}
    findings = list(inventory.findings)
    for index, joined in enumerate(answers):
        findings += joined.findings
        same_trees = _same_trees(joined, paths)
        elsewhere = _only_on_other_fabric(joined, paths, same_trees, approved)
        if elsewhere:
            message = (
                f"seen only by source {index + 1}, which shows another fabric than the one they are placed in; "
                "if they have moved there, --forget them and run again"
            )
            findings.append(Finding("other-fabric", message, tuple(sorted(elsewhere, key=natural))))
        for node, seen in joined.places.items():
            if any(seen.path) and node not in paths and node not in elsewhere:
                paths[node] = SeenPath(same_trees.get(seen.path[-1], index), seen.path)
            if seen.domain:
                domains.setdefault(node, SeenDomain(seen.domain, seen.sub_domain or None))
            if seen.labels:
                labels.setdefault(node, seen.labels)
    listed = inventory.nodes
    if listed is None:
        listed = tuple(sorted({node for joined in answers for node in joined.places}, key=natural))
    return Observation(
        paths,
        domains,
        labels,
        listed,
        inventory.elastic,
        inventory.existing,
        inventory.unsynced,
        findings=tuple(findings),
        dissolved=frozenset(group for joined in answers for group in joined.dissolved),
        fabrics=tuple(joined.fabric for joined in answers if joined.fabric),
    )


def _same_trees(joined: JoinedAnswer, placed: Mapping[str, SeenPath]) -> dict[str, int]:
    """The earlier source that shows each root too. A name proves nothing, but one host with the very same path does."""
    return {
        seen.path[-1]: placed[node].source
        for node, seen in joined.places.items()
        if node in placed and seen.path == placed[node].groups
    }


def _only_on_other_fabric(
    joined: JoinedAnswer, placed: Mapping[str, SeenPath], same_trees: Collection[str], approved: Topology
) -> set[str]:
    """Nodes of an earlier source's tree that only this source sees now, in a second view of the same hosts.

    A host whose compute cables are down still shows on the storage fabric. It is unseen, and has not moved there.
    """
    if not placed:
        return set()
    roots = {node: place.path[-1] for node, place in approved.discovered.items() if place.path}
    earlier_trees = {roots[node] for node in placed if node in roots}
    shared_trees = {seen.path[-1] for node, seen in joined.places.items() if seen.path and node in placed}
    shared_trees.difference_update(same_trees)
    candidates = {
        node
        for node, seen in joined.places.items()
        if node not in placed and seen.path and seen.path[-1] in shared_trees and roots.get(node) in earlier_trees
    }
    # Where only this source has the lock's names, the tree is its own, and the earlier source takes hosts from it.
    leaves = {node: locked.group for node, locked in approved.lock.nodes.items()}
    confirmed = {roots[node] for node, path in placed.items() if leaves.get(node) == path.groups[0]}
    return {node for node in candidates if roots[node] in confirmed or leaves[node] != joined.places[node].path[0]}
