"""Source `nodeLabels`: topology that a platform has already put on its Nodes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from gitopsgen.discovery.answers import Answer, SeenPlace
from gitopsgen.discovery.clients.kube_objects import Node
from gitopsgen.discovery.context import Context
from gitopsgen.discovery.inventories.kubernetes import list_nodes
from gitopsgen.discovery.short_paths import without_empty_top
from gitopsgen.errors import DiscoveryError
from gitopsgen.model.observation import Finding
from gitopsgen.model.spec.inventories import KubernetesInventory
from gitopsgen.model.spec.sources.label_presets import PRESETS, LabelKeys
from gitopsgen.model.spec.sources.node_labels import NodeLabelsSource

Path = tuple[str, ...]


def read(options: NodeLabelsSource, context: Context) -> Answer:
    nodes = [node for node in _nodes(options, context) if node.matches(options.node_selector)]
    keys = options.keys or _recognised(options, nodes, context)
    paths, lacking = _paths(nodes, keys, skip=options.missing_tier == "skip")
    places = {}
    for node in nodes:
        domain = _value(node, keys.domain, keys) or None
        sub_domain = (domain and _value(node, keys.sub_domain, keys)) or None
        places[node.name] = SeenPlace(paths.get(node.name, ()), domain, sub_domain)
    return Answer(places, findings=list(_findings(places, lacking, keys)), optional_tiers=keys.optional_below)


def shows_only_domains(_replies: object, nodes: Sequence[Node]) -> bool:
    labels = {key for node in nodes for key in node.labels}
    has_tiers = any(labels.intersection(keys.tiers + keys.other_tiers) for keys in PRESETS.values())
    return not has_tiers and any(keys.domain in labels for keys in PRESETS.values())


def _nodes(options: NodeLabelsSource, context: Context) -> list[Node]:
    if context.inventory.existing is not None and not (options.file or options.kubeconfig or options.context):
        return list(context.inventory.kube_nodes.values())
    access = options.model_dump(by_alias=True, include={"file", "kubeconfig", "context", "timeout_seconds"})
    declared = context.cluster.spec.inventory
    if isinstance(declared, KubernetesInventory):
        access["kubeconfig"] = options.kubeconfig or declared.kubeconfig
    _, listed = list_nodes(KubernetesInventory.model_validate({"source": "kubernetes", **access}), context)
    return [node for node in listed if not node.ghost]


def _recognised(options: NodeLabelsSource, nodes: Sequence[Node], context: Context) -> LabelKeys:
    """Our own labels show no platform, or the answer would change with the first sync."""
    carried = {key for node in nodes for key in node.labels}
    written = context.cluster.spec.written_labels
    usable = {name: keys for name, keys in PRESETS.items() if written.isdisjoint(options.over(keys).every)}
    found = [name for name, keys in usable.items() if carried.intersection(keys.tiers) - written]
    found = found or [name for name, keys in usable.items() if carried.intersection(keys.other_tiers)]
    if len(found) > 1:
        raise DiscoveryError(f'the Nodes have the labels of {" and ".join(found)}. Choose one with "preset".')
    name = found[0] if found else "gpu-clique"
    if name not in usable:
        raise DiscoveryError('no preset fits labels that this cluster does not write itself. Give "tiers" or "domain".')
    return options.over(usable[name])


def _value(node: Node, key: str | None, keys: LabelKeys) -> str:
    value = node.labels.get(key or "", "")
    return "" if value == keys.none else value


def _tier_keys(nodes: Sequence[Node], keys: LabelKeys) -> dict[str, Path]:
    """The keys that hold each Node's path.

    Where a fabric's two sets of labels differ, a Node that loses the first must be held, not moved to the other names.
    """
    chosen = dict.fromkeys((node.name for node in nodes), keys.tiers)
    if keys.other_tiers:
        rows = {node.name: (_row(node, keys.tiers, keys), _row(node, keys.other_tiers, keys)) for node in nodes}
        differing = {other[-1] for first, other in rows.values() if all(first) and all(other) and first != other}
        for name, (first, other) in rows.items():
            if not any(first) and other[-1] not in differing:
                chosen[name] = keys.other_tiers
    return chosen


def _row(node: Node, tiers: Path, keys: LabelKeys) -> Path:
    return tuple(_value(node, key, keys) for key in tiers)


def _paths(nodes: Sequence[Node], keys: LabelKeys, *, skip: bool) -> tuple[dict[str, Path], dict[str, list[str]]]:
    """The paths that count, and for a tier's key the Nodes whose path does not count for want of it."""
    tiers = _tier_keys(nodes, keys)
    rows = {node.name: _row(node, tiers[node.name], keys) for node in nodes}
    rows = {name: without_empty_top(row) if keys.open_above else row for name, row in rows.items() if any(row)}
    # Where a path may end anywhere, only a neighbour's longer path shows that a label is missing.
    continued = {row[:end] for row in set(rows.values()) for end in range(1, len(row))}
    paths, lacking = {}, defaultdict(list)
    for node in (node for node in nodes if node.name in rows):
        row = rows[node.name]
        needed = tiers[node.name][keys.optional_below : len(row) + (row in continued)]
        if not skip and (key := next((key for key in needed if not node.labels.get(key)), None)):
            lacking[key].append(node.name)
        else:
            paths[node.name] = row
    return _with_known_islands(paths) if keys.repeats_at_top else paths, lacking


def _with_known_islands(paths: Mapping[str, Path]) -> dict[str, Path]:
    """A node that does not know its island takes its network block's, or that block would be split in two."""
    tops = defaultdict(set)
    for *_, block, top in paths.values():
        if block and top not in ("", block):
            tops[block].add(top)
    return {
        name: (*path[:-1], *tops[path[-2]]) if path[-1] in ("", path[-2]) and len(tops[path[-2]]) == 1 else path
        for name, path in paths.items()
    }


def _findings(places: Mapping[str, SeenPlace], lacking: Mapping[str, list[str]], keys: LabelKeys) -> Iterator[Finding]:
    places_nothing = not any(seen.path or seen.domain for seen in places.values())
    for key, nodes in sorted(lacking.items()):
        message = (
            f"a Node with other tier labels but no {key} keeps its last place, or gets none; "
            'if that tier does not exist there, set "missingTier: skip"'
        )
        yield Finding("unmatched" if places_nothing else "missing-label", message, tuple(nodes))
    if places and not lacking and not any(seen.path for seen in places.values()):
        closest = [*keys.tiers[keys.optional_below :][:1], *keys.other_tiers[:1]]
        if wanted := " or ".join(filter(None, [*closest, keys.domain] if places_nothing else closest)):
            kind = "unmatched" if places_nothing else "missing-label"
            yield Finding(kind, f"source nodeLabels finds no Node with a value for {wanted}")
