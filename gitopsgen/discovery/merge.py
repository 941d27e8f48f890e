"""Several sources into one observation: for fabric and domain apart, the first with an answer wins."""

from collections.abc import Mapping, Sequence

from gitopsgen.discovery.context import Inventory
from gitopsgen.discovery.join import View
from gitopsgen.formats.names import natural
from gitopsgen.model.observation import Finding, Observation, SeenDomain, SeenPath
from gitopsgen.model.topology import NOWHERE, Topology


def merge(views: Sequence[View], inventory: Inventory, approved: Topology) -> Observation:
    paths: dict[str, SeenPath] = {}
    domains: dict[str, SeenDomain] = {}
    labels: dict[str, Mapping[str, str]] = {}
    findings: list[Finding] = []
    for index, view in enumerate(views):
        findings += view.findings
        fallen = _fallen_through(view, paths, approved)
        if fallen:
            message = f"seen only by source {index + 1}, which shows another fabric than the one they are placed in"
            findings.append(Finding("other-fabric", message, tuple(fallen)))
        for node, sighting in view.sightings.items():
            if any(sighting.path) and node not in paths and node not in fallen:
                paths[node] = SeenPath(index, sighting.path)
            if sighting.domain:
                domains.setdefault(node, SeenDomain(sighting.domain, sighting.sub_domain or None))
            if sighting.labels:
                labels.setdefault(node, sighting.labels)
    listed = inventory.nodes
    if listed is None:
        listed = tuple(sorted({node for view in views for node in view.sightings}, key=natural))
    return Observation(
        paths, domains, labels, listed, inventory.elastic, inventory.existing, inventory.facts, tuple(findings)
    )


def _fallen_through(view: View, won: Mapping[str, SeenPath], approved: Topology) -> set[str]:
    """Nodes of an earlier source's tree that only this source sees now, in a second view of the same hosts.

    A host whose compute cables are down still shows on the storage fabric. It is unseen, and has not moved there.
    """
    if not won:
        return set()
    roots = {node: place.path[-1] for node, place in approved.discovered.items() if place.path}
    earlier_trees = {roots[node] for node in won if node in roots}
    shared_trees = {seen.path[-1] for node, seen in view.sightings.items() if seen.path and node in won}
    candidates = {
        node
        for node, seen in view.sightings.items()
        if node not in won and seen.path and seen.path[-1] in shared_trees and roots.get(node) in earlier_trees
    }
    return {
        node for node in candidates if approved.discovered.get(node, NOWHERE).path[0] != view.sightings[node].path[0]
    }
