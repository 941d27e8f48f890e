"""Output `nfd`: a NodeFeature a node, and a NodeFeatureGroup a group and domain; or a NodeFeatureRule a rack."""

from collections import defaultdict
from collections.abc import Iterator

from gitopsgen.formats.names import node_object_name, object_name
from gitopsgen.model.spec.outputs.nfd import NfdOutput
from gitopsgen.outputs.context import Mark, RenderContext
from gitopsgen.outputs.parts import Manifest, Part, file_of


def render(options: NfdOutput, context: RenderContext) -> Iterator[Part]:
    yield from (Manifest("nfd", shard) for shard in range(context.topology.lock.shards))
    yield from _rules(context) if options.mode == "rules" else _features(options, context)


def _rules(context: RenderContext) -> Iterator[Part]:
    """The closest group's object sets all of a node's labels, so none lists a whole spine and a node is named once."""
    racks: defaultdict[Mark, dict[tuple[Mark, ...], list[str]]] = defaultdict(dict)
    # A Node that is away stays listed: a rule that matches nothing is harmless, and labels it when it returns.
    for node, place in context.topology.places.items():
        if ours := tuple(mark for mark in context.marks[node] if mark.ours):
            racks[ours[0] if place.path else ours[-1]].setdefault(ours, []).append(node_object_name(node))
    for home, members in racks.items():
        rules = [
            {"name": "/".join(mark.value for mark in marks), "labels": {m.key: m.value for m in marks}, "nodes": nodes}
            for marks, nodes in members.items()
        ]
        stem = object_name(home.value, 80)
        text = context.templates.document(
            "nfd/node-feature-rule.yaml.j2", name=f"gitopsgen-{home.level}-{stem}", rules=rules
        )
        yield Manifest("nfd", context.topology.group_shard(home.group_key), f"rule-{stem}", text)


def _features(options: NfdOutput, context: RenderContext) -> Iterator[Part]:
    topology = context.topology
    carries_labels = context.cluster.spec.outputs.node_labels is None
    for node in context.present:
        name = node_object_name(node)
        text = context.templates.document(
            "nfd/node-feature.yaml.j2",
            # nfd-worker's own object has the bare node name.
            name=f"gitopsgen-{name}",
            namespace=options.namespace,
            node=name,
            attributes={mark.level: mark.value for mark in context.marks[node]},
            labels=context.labels(node) if carries_labels else {},
        )
        yield Manifest("nfd", topology.shard(node), file_of(topology.places[node]), text)

    marks = {(mark.level, mark.value): mark for marks in dict.fromkeys(context.marks.values()) for mark in marks}
    for mark in marks.values() if options.groups else ():
        text = context.templates.document(
            "nfd/node-feature-group.yaml.j2",
            name=f"gitopsgen-{mark.level}-{object_name(mark.value, 80)}",
            namespace=options.namespace,
            level=mark.level,
            label_key=mark.key,
            value=mark.value,
        )
        file = f"group-{object_name(mark.value, 80)}"
        yield Manifest("nfd", topology.group_shard(mark.group_key), file, text)
