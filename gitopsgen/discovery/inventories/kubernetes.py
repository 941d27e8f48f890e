"""Inventory `kubernetes`: a cluster's Nodes, whatever their state."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from gitopsgen.discovery.clients.kube_api import KubeApi
from gitopsgen.discovery.clients.kube_objects import Node, parse_items, parse_saved
from gitopsgen.discovery.context import Context, Inventory
from gitopsgen.formats.names import natural
from gitopsgen.model.observation import Finding
from gitopsgen.model.spec.inventories import KubernetesInventory
from gitopsgen.model.spec.outputs import Outputs

_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
_GKE_INSTANCE = "container.googleapis.com/instance_id"


def read(options: KubernetesInventory, context: Context) -> Inventory:
    _, listed = list_nodes(options, context)
    existing = [node for node in listed if not node.ghost and not (options.exclude_simulated and node.simulated)]
    chosen = {node.name: node for node in existing if node.matches(options.node_selector)}
    pool = options.elastic.node_selector
    return Inventory(
        nodes=tuple(chosen),
        instances=_instances(chosen.values()),
        elastic=frozenset(name for name, node in chosen.items() if pool and node.matches(pool)),
        existing=frozenset(node.name for node in existing),
        unsynced={node.name: node.uid for node in existing if node.uid and not node.synced},
        kube_nodes=chosen,
        findings=tuple(_findings(listed, list(chosen.values()), context.cluster.spec.outputs)),
    )


def list_nodes(options: KubernetesInventory, context: Context) -> tuple[str, list[Node]]:
    """Where they come from, and every Node. The server does not select, or a relabelled Node would look deleted."""
    if options.file:
        replies = [context.read(file) for file in options.file]
        origin = ", ".join(reply.name for reply in replies)
        nodes = [node for reply in replies for node in parse_saved(Node, reply.text, reply.name)]
    else:
        api = KubeApi(options, context.folder)
        origin, nodes = api.server, parse_items(Node, api.items("nodes"), api.server)
    first = {node.name: node for node in reversed(nodes)}
    return origin, [first[name] for name in sorted(first, key=natural)]


def _instances(nodes: Iterable[Node]) -> dict[str, str]:
    claims = defaultdict(set)
    for node in nodes:
        for instance in filter(None, _instance_ids(node)):
            claims[instance.lower()].add(node.name)
    # An id that two Nodes have, as when a machine joins again under a new name, says nothing.
    return {instance: names.pop() for instance, names in claims.items() if len(names) == 1}


def _instance_ids(node: Node) -> Iterator[str]:
    scheme, _, path = (node.provider_id or "").rpartition("://")
    last = path.rstrip("/").rpartition("/")[2]
    if scheme == "azure":
        # Each scale set numbers its machines from 0, so only the whole resource id names one.
        yield path
    elif not last.startswith("fargate-"):
        yield last
    yield node.annotations.get(_GKE_INSTANCE, "")


def _findings(listed: list[Node], chosen: list[Node], outputs: Outputs) -> Iterator[Finding]:
    if ghosts := tuple(node.name for node in listed if node.ghost):
        message = "a manifest made this Node and no kubelet ever ran it, so it counts as absent; delete it"
        yield Finding("ghost", message, ghosts)
    if 0 < len(simulated := tuple(node.name for node in chosen if node.simulated)) < len(chosen):
        message = 'simulated by KWOK, among real Nodes; to leave them out, set "excludeSimulated: true"'
        yield Finding("simulated", message, simulated)
    if outputs.writes_nodes and outputs.argocd and not all(node.uid for node in chosen):
        message = (
            "the saved Nodes lack metadata.uid, so one that is created again may stay without its labels until the "
            "next commit; save all of `kubectl get nodes -o json`"
        )
        yield Finding("untracked-nodes", message)
    if outputs.writes_nodes and (applied := tuple(node.name for node in chosen if _LAST_APPLIED in node.annotations)):
        message = (
            "once written by client-side `kubectl apply`, so a sync may erase the labels and taints that it set; "
            f"first run `kubectl annotate node NAME {_LAST_APPLIED}-`"
        )
        yield Finding("last-applied", message, applied)
