"""Output `nfd`: a NodeFeature a node, and a NodeFeatureGroup a group and domain."""

from collections.abc import Iterator

from gitopsgen.formats.names import node_object_name, object_name
from gitopsgen.model.outputs import NfdOutput
from gitopsgen.outputs.parts import Manifest, Part, file_of
from gitopsgen.outputs.scene import Scene


def render(options: NfdOutput, scene: Scene) -> Iterator[Part]:
    topology = scene.topology
    yield from (Manifest("nfd", shard) for shard in range(topology.lock.shards))
    carries_labels = scene.cluster.spec.outputs.node_labels is None
    for node in scene.present:
        name = node_object_name(node)
        text = scene.templates.document(
            "nfd/node-feature.yaml.j2",
            # nfd-worker's own object has the bare node name.
            name=f"gitopsgen-{name}",
            namespace=options.namespace,
            node=name,
            attributes={mark.level: mark.value for mark in scene.marks[node]},
            labels=scene.labels(node) if carries_labels else {},
        )
        yield Manifest("nfd", topology.shard(node), file_of(topology.places[node]), text)

    marks = {(mark.level, mark.value): mark for marks in dict.fromkeys(scene.marks.values()) for mark in marks}
    for mark in marks.values() if options.groups else ():
        text = scene.templates.document(
            "nfd/node-feature-group.yaml.j2",
            name=f"gitopsgen-{mark.level}-{object_name(mark.value, 80)}",
            namespace=options.namespace,
            level=mark.level,
            label_key=mark.key,
            value=mark.value,
        )
        file = f"group-{object_name(mark.value, 80)}"
        yield Manifest("nfd", topology.lock.group_shards.get(mark.group_key, 0), file, text)
