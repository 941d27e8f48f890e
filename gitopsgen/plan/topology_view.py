"""A whole topology, or one node's place in it, as `show` prints them."""

from collections.abc import Iterator
from typing import Any

from gitopsgen.formats import hostlist
from gitopsgen.formats.node_patterns import NodeSelection
from gitopsgen.formats.text import counted
from gitopsgen.model.cluster import Cluster, Freeze
from gitopsgen.model.mermaid import box_id, tree_diagram
from gitopsgen.model.topology import NOWHERE, Group, Place, Topology
from gitopsgen.plan.json_view import group_json, place_json
from gitopsgen.plan.wording import size_text


def topology_text(cluster: Cluster, topology: Topology) -> str:
    lines = [f"{cluster.name}: {size_text(topology)}"]
    for root in topology.roots:
        lines += _branch(root, topology.groups, "  ")
    if topology.domains:
        lines.append("accelerator domains")
        for domain in topology.domains.values():
            lines += _branch(domain, topology.sub_domains, "  ")
    pinned = topology.lock.pins.keys() - topology.excluded
    for title, nodes in (("pinned", pinned), ("excluded", topology.excluded), ("unplaced", topology.unplaced)):
        if nodes:
            lines.append(f"{title}  {hostlist.fold(nodes)}")
    lines += [f"frozen  {freeze_text(freeze)}" for freeze in freezes_json(cluster)]
    return "\n".join(lines)


def freezes_json(cluster: Cluster) -> list[dict[str, Any]]:
    return [{"nodes": _frozen_nodes(freeze), "reason": freeze.reason} for freeze in cluster.spec.freeze]


def _frozen_nodes(freeze: Freeze) -> str | None:
    """As declared, since a freeze also keeps out nodes that the lock does not have. None for the whole cluster."""
    selection = NodeSelection.of(freeze.nodes)
    return ",".join(filter(None, (hostlist.fold(selection.names), *selection.patterns))) or None


def freeze_text(freeze: dict[str, Any]) -> str:
    return f'{freeze["nodes"] or "the whole cluster"}: "{freeze["reason"]}"'


def freeze_reasons(cluster: Cluster, node: str) -> list[str]:
    return [freeze.reason for freeze in cluster.spec.freeze if freeze.covers(node)]


def _branch(group: Group, groups: dict[str, Group], indent: str) -> Iterator[str]:
    line = f"{indent}{group.name}  ({counted(len(group.nodes), 'node')})"
    yield line if group.children else f"{line}  {hostlist.fold(group.nodes)}"
    for child in group.children:
        yield from _branch(groups[child], groups, indent + "  ")


def topology_json(cluster: Cluster, topology: Topology) -> dict[str, Any]:
    def listed(groups: dict[str, Group]) -> list[dict[str, Any]]:
        return [{**group_json(group), "nodes": group.nodes} for group in groups.values()]

    return {
        "cluster": cluster.name,
        "depth": topology.depth,
        "groupsPerTier": topology.tier_sizes,
        "groups": listed(topology.groups),
        "domains": listed(topology.domains),
        "subDomains": listed(topology.sub_domains),
        "nodes": {node: place_json(place) for node, place in topology.places.items()},
        "unplaced": topology.unplaced,
        "excluded": sorted(topology.excluded),
        "freezes": freezes_json(cluster),
    }


def topology_mermaid(topology: Topology) -> str:
    diagram = tree_diagram(topology)
    lines = [diagram.mermaid]
    # Boxes and not comments, so that whoever sees only the diagram knows that it is not everything.
    if diagram.left_out:
        lines.append(f'  left_out(["{diagram.left_out:,} more not drawn"])')
    pathless = [node for node, place in topology.places.items() if not place.path] if topology.groups else []
    others = {"no fabric group": len(pathless), "unplaced": len(topology.unplaced), "excluded": len(topology.excluded)}
    for title, count in others.items():
        if count:
            lines.append(f'  {title.replace(" ", "_")}(["{title}<br>{counted(count, "node")}"])')
    return "\n".join(lines)


def node_mermaid(topology: Topology, node: str) -> str:
    """The lock admits only host names and label values, so no name can end the quoted text."""
    place = topology.places.get(node, NOWHERE)
    host = f'host(["{node}<br>{node_state(topology, node)}"])'
    fabric = [f'{box_id(name)}["{name}<br>tier {tier}"]' for tier, name in enumerate(place.path)]
    lines = ["flowchart LR", "  " + " --- ".join([*reversed(fabric), host])]
    rack = (("domain", "domain", place.domain), ("sub_domain", "sub-domain", place.sub_domain))
    if boxes := [f'{key}["{name}<br>{noun}"]' for key, noun, name in rack if name]:
        lines.append("  " + " -.- ".join([*boxes, "host"]))
    return "\n".join(lines)


def node_text(cluster: Cluster, topology: Topology, node: str) -> str:
    place, found = topology.places.get(node, NOWHERE), topology.discovered[node]
    rows = [(f"tier {tier}", name) for tier, name in enumerate(place.path)]
    rows += [(noun, name) for noun, name in (("domain", place.domain), ("sub-domain", place.sub_domain)) if name]
    rows += [("override", reason) for reason in _reasons(cluster, node)]
    rows += [("frozen", reason) for reason in freeze_reasons(cluster, node)]
    if node in topology.lock.pins:
        rows.append(("discovered", place_text(found)))
    rows += unplaced_notes(cluster, topology, node)
    return "\n".join([f"{node}: {node_state(topology, node)} in {cluster.name}", *(f"  {a:11} {b}" for a, b in rows)])


def node_json(cluster: Cluster, topology: Topology, node: str) -> dict[str, Any]:
    return {
        "cluster": cluster.name,
        "node": node,
        "state": node_state(topology, node),
        **(place_json(topology.places.get(node, NOWHERE)) or {"path": (), "domain": None, "subDomain": None}),
        "discovered": place_json(topology.discovered[node]),
        "overrides": _reasons(cluster, node),
        "freezes": freeze_reasons(cluster, node),
        "elastic": topology.lock.nodes[node].elastic,
        "whyUnplaced": dict(unplaced_notes(cluster, topology, node)).get("why"),
    }


def unplaced_notes(cluster: Cluster, topology: Topology, node: str) -> list[tuple[str, str]]:
    """As much as the declaration and the lock say. A passing cause, such as a dead cable, is in neither."""
    if node_state(topology, node) != "unplaced":
        return []
    inventory = str(cluster.spec.inventory.source)
    sources = list(dict.fromkeys(str(options.source) for options in cluster.spec.discovery))
    lister = {"discovered": "A source names it", "list": "The inventory lists it"}.get(inventory)
    why = [f"{lister or f'The {inventory} inventory lists it'}, but it has no place from {' or '.join(sources)}."]
    if topology.lock.nodes[node].elastic:
        why.append("It is elastic, so it has a place only while a source shows it.")
    elif node in topology.lock.released:
        why.append("It had a place before.")
    if freeze_reasons(cluster, node):
        why.append("It is frozen, so it gets none until the freeze is lifted.")
    if node in topology.absent:
        why.append("It has no Kubernetes Node.")
    advice = f"Run `gitopsgen plan --cluster {cluster.name}` to see what discovery says about it today."
    return [("why", " ".join(why)), ("next", advice)]


def place_text(place: Place) -> str:
    return ", ".join(filter(None, (*place.path, place.domain, place.sub_domain))) or "nowhere"


def node_state(topology: Topology, node: str) -> str:
    if node in topology.lock.pins:
        return "excluded" if node in topology.excluded else "pinned"
    return "placed" if node in topology.places else "unplaced"


def _reasons(cluster: Cluster, node: str) -> list[str]:
    return [override.reason for override in cluster.spec.overrides if node in override.picked([node])]
