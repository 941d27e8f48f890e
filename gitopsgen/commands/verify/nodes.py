"""Compares the labels and annotations that Git puts on Nodes with those that the Nodes have."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from gitopsgen.commands.verify.report import Difference
from gitopsgen.discovery.clients.kube_objects import Node
from gitopsgen.formats.names import natural, node_object_name
from gitopsgen.formats.slinky_values import SPEC_ANNOTATION
from gitopsgen.formats.trees import MAX_TIERS
from gitopsgen.model.cluster import Cluster
from gitopsgen.model.spec.inventories import KubernetesInventory
from gitopsgen.model.spec.outputs.labels import DOMAIN_LABEL, FABRIC_LABEL, SUB_DOMAIN_LABEL
from gitopsgen.model.topology import Topology
from gitopsgen.outputs.context import RenderContext
from gitopsgen.outputs.templates import Templates
from gitopsgen.validation.kinds import NFD_NODE_NAME

NodeMetadata = dict[tuple[str, str], str]
"""A Node's values, by `label` or `annotation` and key."""


def wanted_metadata(cluster: Cluster, topology: Topology, objects: Iterable[Any]) -> dict[str, NodeMetadata]:
    """Read from the manifests, since they are what Argo CD applies, a fleet's own templates included."""
    wanted: defaultdict[str, NodeMetadata] = defaultdict(dict)
    has_rules = False
    for item in objects:
        match item:
            case {"kind": "Node", "metadata": {"name": name} as metadata}:
                wanted[name] |= _metadata(metadata.get("labels") or {}, metadata.get("annotations") or {})
            case {"kind": "NodeFeature", "metadata": {"labels": dict(own)}, "spec": {"labels": dict(labels)}}:
                wanted[own.get(NFD_NODE_NAME, "")] |= _metadata(labels, {})
            case {"kind": "NodeFeatureRule"}:
                has_rules = True
    # Only NFD evaluates its rules, so the lock says what they should come to.
    if has_rules and cluster.spec.outputs.node_labels is None:
        context = RenderContext(cluster, topology, Templates({}))
        for node in context.present:
            wanted[node_object_name(node)] |= _metadata(context.labels(node), {})
    return dict(wanted)


def node_differences(
    cluster: Cluster,
    topology: Topology,
    wanted: Mapping[str, NodeMetadata],
    nodes: Iterable[Node],
    selector: Mapping[str, str],
) -> Iterator[Difference]:
    live, known = {node.name: node for node in nodes}, set(map(node_object_name, topology.lock.nodes))
    if gone := [name for name in wanted if name not in live and wanted[name]]:
        yield Difference("kubernetes", "no-node", "there is no such Node", _ordered(gone))
    twins = {name for name in known & live.keys() if live[name].simulated}
    if twins and not _may_be_simulated(cluster):
        message = (
            "simulated by KWOK, so this is the twin and says nothing of the real cluster; name that with --context. "
            "If this is the real one, the twin was applied to it: undo that, but do not delete the Nodes"
        )
        yield Difference("kubernetes", "simulated", message, _ordered(twins))
        live = {name: node for name, node in live.items() if name not in twins}
    if ghosts := [name for name, node in live.items() if node.ghost]:
        yield Difference("kubernetes", "ghost", "no kubelet ever ran this Node; delete it", _ordered(ghosts))
    absent = {node_object_name(node) for node in topology.absent if node in topology.places}
    if back := [name for name in absent if name in live and not live[name].ghost]:
        message = "Git has this Node as absent, and it exists; run `gitopsgen reconcile`"
        yield Difference("kubernetes", "returned", message, _ordered(back))

    ours = _our_keys(cluster)
    alike = defaultdict(list)
    for name, node in live.items():
        is_ours = name in wanted or name in known or (node.matches(selector) and not node.simulated)
        if is_ours and not node.ghost and name not in absent:
            has, should = _metadata(node.labels, node.annotations), wanted.get(name, {})
            for key in should.keys() | (ours & has.keys()):
                if should.get(key) != has.get(key):
                    alike[key, should.get(key), has.get(key)].append(name)
    for ((what, subject), git, found), names in sorted(alike.items(), key=lambda item: natural(str(item[0]))):
        if found is None:
            kind, message = "missing", f'is missing; Git has "{git}"'
        elif git is None:
            kind, message = "stale", f'is "{found}"; Git has none'
        else:
            kind, message = "different", f'is "{found}"; Git has "{git}"'
        yield Difference("kubernetes", kind, f"{what} {subject} {message}", _ordered(names), subject, git, found)


def _may_be_simulated(cluster: Cluster) -> bool:
    """A test cluster may list KWOK's Nodes as its own. If it has a twin too, nothing tells the two apart."""
    inventory = cluster.spec.inventory
    takes_them = isinstance(inventory, KubernetesInventory) and not inventory.exclude_simulated
    return takes_them and cluster.spec.outputs.kwok is None


def _metadata(labels: Mapping[str, str], annotations: Mapping[str, str]) -> NodeMetadata:
    ours = {("annotation", key): value for key, value in annotations.items() if key == SPEC_ANNOTATION}
    return {("label", key): value for key, value in labels.items()} | ours


def _our_keys(cluster: Cluster) -> set[tuple[str, str]]:
    """With the default keys and the trimmed tiers, which an earlier declaration may have left behind."""
    outputs = cluster.spec.outputs
    keys = {("annotation", SPEC_ANNOTATION)} if outputs.slinky and outputs.slinky.dynamic else set()
    if outputs.nfd or outputs.node_labels:
        options = outputs.labels
        labels = {*map(FABRIC_LABEL.format, range(MAX_TIERS)), *options.fabric_labels}
        labels |= {DOMAIN_LABEL, SUB_DOMAIN_LABEL, options.domain_key}
        keys |= {("label", key) for key in labels if key != options.accelerator_domain_source_label}
    return keys


def _ordered(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(names, key=natural))
