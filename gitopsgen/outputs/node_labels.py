"""Output `nodeLabels`, and the manifests of real Nodes, whichever outputs have something to put on them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial

from gitopsgen.formats.names import natural, node_object_name
from gitopsgen.model.spec.outputs.node_labels import NodeLabelsOutput
from gitopsgen.outputs.context import RenderContext
from gitopsgen.outputs.parts import Manifest, NodePatch, Part, file_stem

OUTPUT = "nodeLabels"
POLICY_SHARD = "policy"


def render(options: NodeLabelsOutput, context: RenderContext) -> Iterator[Part]:
    return (NodePatch(node, context.labels(node)) for node in context.present)


def node_manifests(patches: Iterable[NodePatch], context: RenderContext) -> Iterator[Manifest]:
    """One manifest for each Node: Argo CD applies all as one field manager, so a second would erase the first."""
    topology = context.topology
    labels, annotations = defaultdict[str, dict[str, str]](dict), defaultdict[str, dict[str, str]](dict)
    for patch in patches:
        labels[patch.node] |= patch.labels
        annotations[patch.node] |= patch.annotations
    document = partial(context.templates.document, "nodeLabels/node.yaml.j2")
    for node in context.present:
        text = document(node=node_object_name(node), labels=labels[node], annotations=annotations[node])
        yield Manifest(OUTPUT, topology.shard(node), file_stem(topology.places[node]), text)
    # A node whose name changed only in case is still the same Node.
    written = set(map(node_object_name, context.present))
    for node in sorted(topology.lock.released, key=natural):
        if node_object_name(node) not in written:
            text = document(node=node_object_name(node), labels={}, annotations={})
            yield Manifest(OUTPUT, topology.lock.released[node], "released", text)
    # Argo CD keeps an order only within one Application, so each shard has a copy of the policy, ahead of its Nodes.
    for shard in (POLICY_SHARD, *range(topology.lock.shards)):
        yield from _policy(shard, context)


def _policy(shard: int | str, context: RenderContext) -> Iterator[Manifest]:
    outputs = context.cluster.spec.outputs
    namespace = outputs.argocd.namespace if outputs.argocd else "argocd"
    users = (outputs.node_labels and outputs.node_labels.argocd_users) or (
        f"system:serviceaccount:{namespace}:argocd-application-controller",
        "system:serviceaccount:kube-system:argocd-manager",
    )
    name = f"gitopsgen-{context.cluster.name}-nodes" + ("" if shard == POLICY_SHARD else f"-{shard:03}")
    for template in ("nodeLabels/policy.yaml.j2", "nodeLabels/policy-binding.yaml.j2"):
        text = context.templates.document(template, name=name, users=list(users))
        yield Manifest(OUTPUT, shard, "policy", text)
