"""The name that Slurm has for each Kubernetes Node, from the slurmd pod that runs there."""

from gitopsgen.discovery.clients.kube_api import KubeApi
from gitopsgen.discovery.clients.kube_objects import Pod, parse_items, parse_saved
from gitopsgen.discovery.context import Context
from gitopsgen.errors import DiscoveryError
from gitopsgen.formats import hostlist
from gitopsgen.formats.names import is_host_name
from gitopsgen.model.fact_queries import FactQuery
from gitopsgen.model.spec.inventories import KubernetesInventory

_NAME_LABEL = "slurm.node.name"
_SCALING_LABEL = "nodeset.slinky.slurm.net/scaling-mode"


def slurm_names(query: FactQuery, options: KubernetesInventory, context: Context) -> dict[str, str]:
    """A pod need not be ready: one that restarts has the same name on the same machine."""
    pods = [
        pod
        for pod in _list_pods(query, options, context)
        if pod.namespace in (None, query.subject) and pod.matches(query.labels)
        if all(requirement.is_met_by(pod.labels) for requirement in query.requirements)
        if pod.node in context.inventory.kube_nodes and not pod.deleted and pod.phase not in ("Succeeded", "Failed")
    ]
    # Of the NodeSets that the output declares, it refuses the unpinned ones itself.
    slinky = context.cluster.spec.outputs.slinky
    declared_pinned = slinky and any(node_set.pin_to_node for node_set in slinky.node_sets.values())
    if not (options.pods_are_pinned or declared_pinned) and (moving := [pod.name for pod in pods if _may_move(pod)]):
        raise DiscoveryError(
            f"{query.key}: the pods {hostlist.brief(moving)} are of a StatefulSet NodeSet, whose Slurm names move "
            'between machines, so a file of node names would go wrong. Use "useDynamicNodes", or scaling mode '
            'DaemonSet. If the NodeSet has pinToNode, set "podsArePinned: true" in the inventory.'
        )
    names: dict[str, str] = {}
    homes: dict[str, str] = {}
    for pod in sorted(pods, key=lambda pod: pod.name):
        node, name = str(pod.node), _slurm_name(pod)
        if not is_host_name(name):
            raise DiscoveryError(f'{query.key}: pod {pod.name} has the Slurm name "{name}", which is no host name')
        if names.setdefault(node, name) != name:
            raise DiscoveryError(f"{query.key}: {node} runs both {names[node]} and {name}. Narrow the selector.")
        if homes.setdefault(name, node) != node:
            raise DiscoveryError(f"{query.key}: {name} runs on both {homes[name]} and {node}. Narrow the selector.")
    return names


def _list_pods(query: FactQuery, options: KubernetesInventory, context: Context) -> list[Pod]:
    if options.pods_file:
        replies = map(context.read, options.pods_file)
        return [pod for reply in replies for pod in parse_saved(Pod, reply.text, reply.name)]
    if options.file:
        raise DiscoveryError(
            f"{context.cluster.where('inventory', 'file')}: the Nodes are saved, so a podSelector needs saved pods "
            f'too. Name the output of `kubectl get pods -n {query.subject} -o json` in "podsFile".'
        )
    api = KubeApi(options, context.folder)
    return parse_items(Pod, api.items("pods", query.subject, query.labels), api.server)


def _slurm_name(pod: Pod) -> str:
    """The label that Topograph reads, else the host name that slurmd sees."""
    if name := pod.labels.get(_NAME_LABEL):
        return name
    if pod.host_network and pod.labels.get(_SCALING_LABEL) == "StatefulSet":
        return str(pod.node)
    return pod.hostname or (str(pod.node) if pod.host_network else pod.name)


def _may_move(pod: Pod) -> bool:
    # Slinky pins a pod by an affinity for its Node's name, but only from the pod's second start.
    pinned = bool(pod.node_terms) and all(term.get("matchFields") for term in pod.node_terms)
    return pod.labels.get(_SCALING_LABEL) == "StatefulSet" and not pod.host_network and not pinned
