"""Output `volcano`: one HyperNode for each group. The lowest select Nodes by label, and so name no node."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from gitopsgen.errors import InputError
from gitopsgen.formats.names import digest, natural, object_name
from gitopsgen.model.spec.outputs.volcano import VolcanoOutput
from gitopsgen.outputs.context import LevelLabel, RenderContext
from gitopsgen.outputs.coverage import without_place
from gitopsgen.outputs.levels import levels, nesting_problem
from gitopsgen.outputs.parts import Coverage, LeftOut, Manifest, Part


def render(options: VolcanoOutput, context: RenderContext) -> Iterator[Part]:
    lock = context.topology.lock
    yield from (Manifest("volcano", shard) for shard in range(lock.shards))
    keys = levels("volcano", options, context)
    chains: defaultdict[tuple[LevelLabel, ...], list[str]] = defaultdict(list)
    for node, chain in _chains(keys, context):
        chains[chain].append(node)
    placed = {node for nodes in chains.values() for node in nodes}
    others = tuple(node for node in context.level_labels if node not in placed)
    lack = f"no source gives a group at every level ({', '.join(keys)}), so these nodes are in no HyperNode"
    remedy = "Give at most one key for each tier, widest first."
    yield Coverage(placed, [LeftOut(others, lack, remedy), without_place(context)])
    if cause := nesting_problem(({label.key: label.value for label in chain} for chain in chains), keys):
        raise _refusal(context, f"{cause}, but a HyperNode has one parent. Reorder the levels, or drop one of the two.")

    labels = {(label.key, label.value): label for chain in chains for label in chain}
    uses = Counter(value for _, value in labels)

    def name(label: LevelLabel) -> str:
        # A label that others write may name a domain like one of our groups.
        is_plain = uses[label.value] == 1 or label.group_key.startswith("group/")
        return object_name(label.value if is_plain else f"{label.value}-{digest(label.key)}")

    children: dict[str, set[str]] = {name(label): set() for label in labels.values()}
    permanent: defaultdict[str, list[str]] = defaultdict(list)
    for chain, nodes in chains.items():
        permanent[name(chain[-1])] += (node for node in nodes if not lock.nodes[node].elastic)
        for parent, child in pairwise(chain):
            children[name(parent)].add(name(child))
    for label in labels.values():
        text = context.templates.document(
            "volcano/hyper-node.yaml.j2",
            name=name(label),
            tier=len(keys) - keys.index(label.key),
            level=label.level,
            label_key=label.key,
            value=label.value,
            children=sorted(children[name(label)], key=natural),
            # When a Node's label changes, Volcano looks again only at the HyperNode that selects it now. The one
            # that it left keeps it until that object changes too.
            members_hash=digest(",".join(sorted(permanent[name(label)]))) if permanent[name(label)] else None,
        )
        yield Manifest("volcano", context.topology.group_shard(label.group_key), f"group-{name(label)}", text)


def _chains(keys: Sequence[str], context: RenderContext) -> Iterator[tuple[str, tuple[LevelLabel, ...]]]:
    """Each node that has every level, with its groups, widest first."""
    lock = context.topology.lock
    # The cloud's keys stand for the tiers, and their values are the ids that the groups are named by.
    cloud_keys = [key for key in reversed(keys) if key not in context.known_keys]
    if cloud_keys and set(keys) & set(context.tier_keys):
        raise _refusal(
            context,
            f"the values of {cloud_keys[0]} are unknown. Name only our tiers or only the cloud's; "
            "a domain label that others write goes in acceleratorDomainSourceLabel.",
        )
    for node, place in context.topology.places.items():
        found = {label.key: label for label in context.level_labels[node]}
        for tier, (key, name) in enumerate(zip(cloud_keys, place.path, strict=False)):
            found[key] = LevelLabel.for_tier(tier, key, name, ours=False)
        if not all(key in found for key in keys):
            continue
        if keys[-1] in cloud_keys:
            group = lock.nodes[node].group
            if (carried := lock.nodes[node].labels.get(keys[-1], group)) != place.path[0]:
                raise _refusal(
                    context,
                    f"{node} is in {place.path[0]}, but its label {keys[-1]} says {carried or 'nothing'}, so Volcano "
                    "would not find it there. Drop the override, or drop `levels` and let `nfd` write the labels.",
                )
        yield node, tuple(found[key] for key in keys)


def _refusal(context: RenderContext, cause: str) -> InputError:
    return InputError(f"{context.cluster.where('outputs', 'volcano', 'levels')}: volcano: {cause}")
