"""Joins a source's hosts to the inventory's nodes."""

import logging
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from gitopsgen.discovery.answers import Answer, SeenPlace
from gitopsgen.discovery.cables import group_by_cables
from gitopsgen.discovery.context import Inventory
from gitopsgen.discovery.short_paths import without_unused_tiers
from gitopsgen.formats.names import is_host_name
from gitopsgen.formats.patterns import search_each
from gitopsgen.model.cabling import SeenFabric
from gitopsgen.model.observation import Finding
from gitopsgen.model.spec.sources.base import CableOptions, SourceOptions
from gitopsgen.model.topology import Topology

_log = logging.getLogger(__name__)
_ADDRESS = re.compile(r"[0-9.]+")


@dataclass
class JoinedAnswer:
    """One source's answer, under the inventory's names."""

    places: dict[str, SeenPlace]
    findings: list[Finding]
    dissolved: set[str]
    fabric: SeenFabric | None = None


class NodeIndex:
    """Finds a node by its name in any case, with or without a domain, or by its instance id."""

    def __init__(self, inventory: Inventory, locked: Iterable[str]) -> None:
        self.has_inventory = inventory.nodes is not None
        self._instances = inventory.instances
        self._by_name: dict[str, str] = {}
        self._by_short_name: defaultdict[str, list[str]] = defaultdict(list)
        for node in locked if inventory.nodes is None else inventory.nodes:
            self.add(node)

    def add(self, node: str) -> None:
        self._by_name[node.lower()] = node
        self._by_short_name[_short(node.lower())].append(node)

    def only(self, host: str) -> str | None:
        """The node that `host` is, if there is no doubt."""
        return found[0] if len(found := self.find(host)) == 1 else None

    def find(self, host: str) -> list[str]:
        """Every node that `host` could be."""
        name = host.lower().rstrip(".")
        if node := self._instances.get(name) or self._by_name.get(name):
            return [node]
        nodes = self._by_short_name.get(_short(name), [])
        if len(nodes) > 1 and (closest := [node for node in nodes if name.startswith(f"{node.lower()}.")]):
            return [max(closest, key=len)] if self.has_inventory else [node for node in closest if "." not in node]
        # With no inventory to say that they are one host, two full names that differ are two hosts.
        return nodes if self.has_inventory or "." not in name else [node for node in nodes if "." not in node]


def join(answer: Answer, options: SourceOptions, node_index: NodeIndex, approved: Topology, where: str) -> JoinedAnswer:
    findings = list(answer.findings)
    nodes = _nodes_by_host(answer, _rewritten(answer.hosts, options, where), node_index, findings)
    places: dict[str, SeenPlace] = {}
    claims: dict[str, str] = {}
    # A host that has the node's very name goes before one that only resembles it.
    for host in sorted(answer.places.keys() & nodes.keys(), key=lambda host: (nodes[host] != host, host)):
        node, seen = nodes[host], answer.places[host]
        if places.setdefault(node, seen) != seen:
            message = f"both {claims[node]} and {host} match this node, in different places; {claims[node]} counts"
            findings.append(Finding("ambiguous", message, (node,)))
        claims.setdefault(node, host)
        if place := next(filter(None, seen.path), seen.domain):
            _log.debug("node %s is in %s: the source %s says so", node, place, options.source)
    dissolved, fabric = set[str](), None
    if answer.cabling:
        choice = options if isinstance(options, CableOptions) else CableOptions(source=options.source)
        grouping = group_by_cables(
            answer.cabling, nodes, choice, _locked_paths(approved), listed=node_index.has_inventory
        )
        findings += grouping.findings
        dissolved, fabric = grouping.dissolved, grouping.fabric
        shared = {path: SeenPlace(path) for path in set(grouping.paths.values())}
        for node, path in grouping.paths.items():
            places[node] = replace(places[node], path=path) if node in places else shared[path]
    return JoinedAnswer(without_unused_tiers(places, answer.optional_tiers), findings, dissolved, fabric)


def _locked_paths(approved: Topology) -> dict[str, tuple[str, ...]]:
    paths = approved.lock.paths()
    return {node: paths[locked.group] for node, locked in approved.lock.nodes.items() if locked.group}


def _nodes_by_host(
    answer: Answer, names: dict[str, str], node_index: NodeIndex, findings: list[Finding]
) -> dict[str, str]:
    nodes, unusable = {}, []
    # Where the sources spell the names, the plainest spelling of a host comes first and stands for the others.
    for host in sorted(sorted(names), key=lambda host: ("." in names[host], names[host] != names[host].lower())):
        name = names[host]
        found = node_index.find(name)
        if len(found) == 1:
            nodes[host] = found[0]
        elif found:
            message = f"{host} could be any of these nodes, so it counts for none"
            findings.append(Finding("ambiguous", message, tuple(found)))
        elif not node_index.has_inventory:
            # An adapter shows the host name as it happens to be set; Slurm and Kubernetes mostly use the short one.
            node = _short(name) if answer.cabling and not answer.places else name.rstrip(".")
            if is_host_name(node):
                node_index.add(nodes.setdefault(host, node))
            else:
                unusable.append(host)
    if unusable:
        shown = ", ".join(f'"{host[:64]}"' for host in unusable[:5])
        findings.append(Finding("unnamed", f"not usable as host names, and left out ({len(unusable)}): {shown}"))
    return nodes


def _rewritten(hosts: Collection[str], options: SourceOptions, source: str) -> dict[str, str]:
    rewrite, where = options.rewrite, f"{source}: rewrite.match"
    found = search_each(rewrite.match, rewrite.replace, sorted(hosts), where) if rewrite else {}
    return {host: "".join(found[host]) if host in found else host for host in hosts}


def _short(name: str) -> str:
    return name if "." not in name or _ADDRESS.fullmatch(name) else name.partition(".")[0]
