"""Output `volcano`: a HyperNode a group. The lowest select Nodes by label, so no node's name is in them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from gitopsgen.errors import InputError
from gitopsgen.formats.names import digest, natural, object_name
from gitopsgen.model.spec.outputs.labels import SUB_DOMAIN_LABEL
from gitopsgen.model.spec.outputs.volcano import VolcanoOutput
from gitopsgen.outputs.context import Mark, RenderContext
from gitopsgen.outputs.coverage import unplaced_gap
from gitopsgen.outputs.levels import levels, straddler
from gitopsgen.outputs.parts import Coverage, Gap, Manifest, Part


def render(options: VolcanoOutput, context: RenderContext) -> Iterator[Part]:
    lock = context.topology.lock
    yield from (Manifest("volcano", shard) for shard in range(lock.shards))
    keys = levels("volcano", options, context)
    chains: defaultdict[tuple[Mark, ...], list[str]] = defaultdict(list)
    for node, chain in _chains(keys, context):
        chains[chain].append(node)
    placed = {node for nodes in chains.values() for node in nodes}
    others = tuple(node for node in context.marks if node not in placed)
    lack = f"no source gives a group at every level ({', '.join(keys)}), so in no HyperNode"
    yield Coverage(placed, [Gap(others, lack, "Give at most one key a tier, widest first."), unplaced_gap(context)])
    if cause := straddler(({mark.key: mark.value for mark in chain} for chain in chains), keys):
        raise _refusal(context, f"{cause}, but a HyperNode has one parent. Reorder the levels, or drop one of the two.")

    marks = {(mark.key, mark.value): mark for chain in chains for mark in chain}
    uses = Counter(value for _, value in marks)

    def name(mark: Mark) -> str:
        # A label that others write may name a domain like one of our groups.
        is_plain = uses[mark.value] == 1 or mark.group_key.startswith("group/")
        return object_name(mark.value if is_plain else f"{mark.value}-{digest(mark.key)}")

    children: dict[str, set[str]] = {name(mark): set() for mark in marks.values()}
    lasting: defaultdict[str, list[str]] = defaultdict(list)
    for chain, nodes in chains.items():
        lasting[name(chain[-1])] += (node for node in nodes if not lock.nodes[node].elastic)
        for parent, child in pairwise(chain):
            children[name(parent)].add(name(child))
    for mark in marks.values():
        text = context.templates.document(
            "volcano/hyper-node.yaml.j2",
            name=name(mark),
            tier=len(keys) - keys.index(mark.key),
            level=mark.level,
            label_key=mark.key,
            value=mark.value,
            children=sorted(children[name(mark)], key=natural),
            # When a Node's label changes, Volcano looks again only at the HyperNode that selects it now. The one
            # that it left keeps it until that object changes too.
            members_hash=digest(",".join(sorted(lasting[name(mark)]))) if lasting[name(mark)] else None,
        )
        yield Manifest("volcano", context.topology.group_shard(mark.group_key), f"group-{name(mark)}", text)


def _chains(keys: Sequence[str], context: RenderContext) -> Iterator[tuple[str, tuple[Mark, ...]]]:
    """Each node that has every level, with its groups, widest first."""
    options, lock = context.label_options, context.topology.lock
    known = {*context.tier_keys, options.domain_key, options.accelerator_domain_source_label, SUB_DOMAIN_LABEL}
    # The cloud's keys stand for the tiers, and their values are the ids that the groups are named by.
    clouds = [key for key in reversed(keys) if key not in known]
    if clouds and set(keys) & set(context.tier_keys):
        raise _refusal(
            context,
            f"the values of {clouds[0]} are unknown. Name only our tiers or only the cloud's; "
            "a domain label that others write goes in acceleratorDomainSourceLabel.",
        )
    for node, place in context.topology.places.items():
        found = {mark.key: mark for mark in context.marks[node]}
        for tier, (key, name) in enumerate(zip(clouds, place.path, strict=False)):
            found[key] = Mark(f"fabric-tier-{tier}", key, name, f"group/{name}", ours=False)
        if not all(key in found for key in keys):
            continue
        if keys[-1] in clouds:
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
