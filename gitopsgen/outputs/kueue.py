"""Output `kueue`: a Topology, and a ResourceFlavor that uses it."""

from collections.abc import Iterator

from gitopsgen.model.spec.outputs.kueue import KueueOutput
from gitopsgen.model.spec.outputs.labels import HOSTNAME_LABEL
from gitopsgen.outputs.context import RenderContext
from gitopsgen.outputs.levels import coverage, hashed_name, levels
from gitopsgen.outputs.parts import Manifest, Part


def render(options: KueueOutput, context: RenderContext) -> Iterator[Part]:
    yield Manifest("kueue", 0)
    keys = levels("kueue", options, context)
    yield coverage(keys, context)
    if not keys:
        return
    stem = options.name or context.cluster.name
    topology = hashed_name(stem, keys)
    text = context.templates.document("kueue/topology.yaml.j2", name=topology, levels=[*keys, HOSTNAME_LABEL])
    yield Manifest("kueue", 0, f"topology-{topology}", text)

    labels = dict(sorted(options.node_labels.items()))
    tolerations = [item.model_dump(by_alias=True, exclude_none=True) for item in options.tolerations]
    flavor = hashed_name(stem, keys, labels, tolerations)
    text = context.templates.document(
        "kueue/resource-flavor.yaml.j2",
        name=flavor,
        topology=topology,
        labels=labels,
        taints=[taint.model_dump(exclude_none=True) for taint in options.node_taints],
        tolerations=tolerations,
    )
    yield Manifest("kueue", 0, f"flavor-{flavor}", text)
