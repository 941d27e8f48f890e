"""Output `nodeLabels`, and the manifests of real Nodes, whichever outputs have something to put on them."""

from collections.abc import Iterable, Iterator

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
    merged: dict[str, NodePatch] = {}
    for patch in patches:
        earlier = merged.get(patch.node, NodePatch(patch.node))
        merged[patch.node] = NodePatch(
            patch.node, {**earlier.labels, **patch.labels}, {**earlier.annotations, **patch.annotations}
        )

    def document(patch: NodePatch) -> str:
        return context.templates.document(
            "nodeLabels/node.yaml.j2",
            node=node_object_name(patch.node),
            labels=patch.labels,
            annotations=patch.annotations,
        )

    yield from (Manifest(OUTPUT, shard) for shard in range(topology.lock.shards))
    for node in context.present:
        patch = merged.get(node, NodePatch(node))
        yield Manifest(OUTPUT, topology.shard(node), file_stem(topology.places[node]), document(patch))
    # A node whose name changed only in case is still the same Node.
    written = set(map(node_object_name, context.present))
    for node in sorted(topology.lock.released, key=natural):
        if node_object_name(node) not in written:
            yield Manifest(OUTPUT, topology.lock.released[node], "released", document(NodePatch(node)))
    yield from _policy(context)


def _policy(context: RenderContext) -> Iterator[Manifest]:
    outputs = context.cluster.spec.outputs
    namespace = outputs.argocd.namespace if outputs.argocd else "argocd"
    users = (outputs.node_labels and outputs.node_labels.argocd_users) or (
        f"system:serviceaccount:{namespace}:argocd-application-controller",
        "system:serviceaccount:kube-system:argocd-manager",
    )
    name = f"gitopsgen-{context.cluster.name}-nodes"
    for template in ("nodeLabels/policy.yaml.j2", "nodeLabels/policy-binding.yaml.j2"):
        yield Manifest(
            OUTPUT, POLICY_SHARD, "policy", context.templates.document(template, name=name, users=list(users))
        )
