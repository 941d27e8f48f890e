"""Output `nodeLabels`, and the manifests of real Nodes, whichever outputs have something to put on them."""

from collections.abc import Iterable, Iterator

from gitopsgen.formats.names import natural, node_object_name
from gitopsgen.model.spec.outputs.node_labels import NodeLabelsOutput
from gitopsgen.outputs.context import Scene
from gitopsgen.outputs.parts import Manifest, NodePatch, Part, file_of

OUTPUT = "nodeLabels"
POLICY_SHARD = "policy"


def render(options: NodeLabelsOutput, scene: Scene) -> Iterator[Part]:
    return (NodePatch(node, scene.labels(node)) for node in scene.present)


def node_manifests(patches: Iterable[NodePatch], scene: Scene) -> Iterator[Manifest]:
    """One manifest a Node: Argo CD applies all under one field manager, so a second would erase the first."""
    topology = scene.topology
    merged: dict[str, NodePatch] = {}
    for patch in patches:
        earlier = merged.get(patch.node, NodePatch(patch.node))
        merged[patch.node] = NodePatch(
            patch.node, {**earlier.labels, **patch.labels}, {**earlier.annotations, **patch.annotations}
        )

    def document(patch: NodePatch) -> str:
        return scene.templates.document(
            "nodeLabels/node.yaml.j2",
            node=node_object_name(patch.node),
            labels=patch.labels,
            annotations=patch.annotations,
        )

    yield from (Manifest(OUTPUT, shard) for shard in range(topology.lock.shards))
    for node in scene.present:
        patch = merged.get(node, NodePatch(node))
        yield Manifest(OUTPUT, topology.shard(node), file_of(topology.places[node]), document(patch))
    # A node whose name changed only in case is still the same Node.
    written = set(map(node_object_name, scene.present))
    for node in sorted(topology.lock.released, key=natural):
        if node_object_name(node) not in written:
            yield Manifest(OUTPUT, topology.lock.released[node], "released", document(NodePatch(node)))
    yield from _policy(scene)


def _policy(scene: Scene) -> Iterator[Manifest]:
    outputs = scene.cluster.spec.outputs
    namespace = outputs.argocd.namespace if outputs.argocd else "argocd"
    users = (outputs.node_labels and outputs.node_labels.argocd_users) or (
        f"system:serviceaccount:{namespace}:argocd-application-controller",
        "system:serviceaccount:kube-system:argocd-manager",
    )
    name = f"gitopsgen-{scene.cluster.name}-nodes"
    for template in ("nodeLabels/policy.yaml.j2", "nodeLabels/policy-binding.yaml.j2"):
        yield Manifest(OUTPUT, POLICY_SHARD, "policy", scene.templates.document(template, name=name, users=list(users)))
