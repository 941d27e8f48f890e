"""Gives each domain its slots among Slurm's blocks.

Slurm aggregates aligned runs of blocks, so inserting or dropping a line would regroup every later rack.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import islice

from gitopsgen.errors import InputError
from gitopsgen.formats import hostlist
from gitopsgen.formats.names import group_name, natural
from gitopsgen.model.lock import Slot, SlurmLayout
from gitopsgen.model.observation import SeenBlocks
from gitopsgen.model.slurm_members import members
from gitopsgen.model.spec.outputs.slurm import DeclaredTopology, block_sizes_problem
from gitopsgen.model.topology import Topology
from gitopsgen.settle.block_names import name_blocks

Rack = tuple[str, str | None]
"""A domain, or one of its sub-domains, under the lock's names, so that a rename keeps the slot."""

_MAX_PADDING = 1024


@dataclass
class _DraftSlot:
    """A slot in the making. One that is not taken is padding; if it has a domain, it is kept for that to grow into."""

    name: str | None = None
    domain: str | None = None
    sub_domain: str | None = None
    nodes: list[str] = field(default_factory=list)
    taken: bool = False

    @property
    def rack(self) -> Rack | None:
        return (self.domain, self.sub_domain) if self.taken and self.domain else None


def settle_blocks(
    wanted: DeclaredTopology,
    topology: Topology,
    approved: Topology,
    old: SlurmLayout | None,
    site: SeenBlocks | None,
    where: str,
    *,
    drop_retired: bool,
    may_be_empty: bool,
) -> SlurmLayout:
    racks = _racks(wanted, topology)
    declared = wanted.options.block_sizes
    if old and declared and declared[0] != old.block_sizes[0]:
        old = None  # Another base size is another layout.
    if old is None and site:
        old = _adopted(site, racks)
    if not racks and not (may_be_empty and (old or declared)):
        raise InputError(
            f"{where}: topology/block needs accelerator domains, and no node of this topology has one. "
            "Add a source that knows them, such as hostnames. Or make each tier-0 group a domain with "
            "`domains: {from: tier-0}`, or use topology/tree."
        )

    sizes = declared or (old.block_sizes if old else ()) or _inferred_sizes(racks)
    drafts = _kept_slots(old, racks, _elastic_racks(wanted, approved), sizes, drop_retired=drop_retired)
    _place_new_racks(drafts, racks, sizes)
    _grow(drafts, racks, sizes)
    _fill(drafts, racks, sizes, approved)
    while drafts and not (drafts[-1].domain or drafts[-1].name):
        drafts.pop()
    drafts = drafts or [_DraftSlot()]  # Slurm dies on a file with no block.
    # Inferred levels never outgrow the blocks that there are; declared ones may.
    run = sizes[-1] // sizes[0]
    if declared and run <= _MAX_PADDING:
        drafts += [_DraftSlot() for _ in range(-len(drafts) % run)]

    parts = Counter(draft.rack for draft in drafts)
    slots = [
        Slot(draft.name, draft.domain, draft.sub_domain, hostlist.fold(draft.nodes) if parts[draft.rack] > 1 else "")
        for draft in drafts
    ]
    names = name_blocks(slots, [draft.nodes for draft in drafts], wanted.options.block_name, topology, where)
    named = (Slot(name, slot.domain, slot.sub_domain, slot.nodes) for name, slot in zip(names, slots, strict=True))
    return SlurmLayout("block", sizes, tuple(named))


def _racks(wanted: DeclaredTopology, topology: Topology) -> dict[Rack, list[str]]:
    """Near ones side by side: domains in the order of the fabric's tree, each with its sub-domains in that order."""
    racks: defaultdict[Rack, list[str]] = defaultdict(list)
    paths: defaultdict[Rack | str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for node, place in members(wanted, topology).items():
        if rack := topology.rack(place):
            racks[rack].append(node)
            paths[rack][place.path] += 1
            paths[rack[0]][place.path] += 1

    def position(key: Rack | str) -> tuple[bool, list[tuple[str, str]]]:
        path = paths[key].most_common(1)[0][0]
        return not path, [natural(name) for name in reversed(path)]

    order = sorted(racks, key=lambda r: (position(r[0]), natural(r[0]), position(r), natural(r[1] or "")))
    return {rack: racks[rack] for rack in order}


def _adopted(site: SeenBlocks, racks: dict[Rack, list[str]]) -> SlurmLayout | None:
    """All of a site's blocks start as named padding, which the domain of the same name then takes."""
    names = dict.fromkeys(map(group_name, site.names))
    if not any((name, None) in racks for name in names):
        return None
    return SlurmLayout("block", () if block_sizes_problem(site.sizes) else site.sizes, tuple(map(Slot, names)))


def _elastic_racks(wanted: DeclaredTopology, approved: Topology) -> set[Rack]:
    nodes = approved.lock.nodes
    if not any(node.elastic for node in nodes.values()):
        return set()
    return {rack for rack, names in _racks(wanted, approved).items() if all(nodes[name].elastic for name in names)}


def _inferred_sizes(racks: dict[Rack, list[str]]) -> tuple[int, ...]:
    counts = Counter(map(len, racks.values()))
    base = max(counts, key=lambda size: (counts[size], size))
    if any(sub_domain for _, sub_domain in racks):
        per_domain = Counter[str]()
        for (domain, _), nodes in racks.items():
            per_domain[domain] += _parts(nodes, base)
        return tuple(sorted({base, base * _power_of_two(max(per_domain.values()))}))
    blocks = sum(_parts(nodes, base) for nodes in racks.values())
    return tuple(base << level for level in range(min(blocks.bit_length(), 16)))


def _kept_slots(
    old: SlurmLayout | None,
    racks: dict[Rack, list[str]],
    elastic: set[Rack],
    sizes: tuple[int, ...],
    *,
    drop_retired: bool,
) -> list[_DraftSlot]:
    slots = old.slots if old else ()
    without_slot = racks.keys() - {(slot.domain, slot.sub_domain) for slot in slots if slot.name}
    drafts, with_slot = [], set[Rack]()
    for slot in slots:
        rack = (slot.domain or "", slot.sub_domain)
        in_use = rack in racks and (len(sizes) > 1 or rack not in with_slot)
        if slot.name and not slot.domain:
            is_wanted = (slot.name, None) in without_slot
            padding = _DraftSlot(None if drop_retired else slot.name)
            drafts.append(_DraftSlot(slot.name, slot.name, taken=True) if is_wanted else padding)
        elif slot.name and (in_use or not (drop_retired or rack in elastic)):
            drafts.append(_DraftSlot(slot.name, slot.domain, slot.sub_domain, hostlist.expand(slot.nodes), taken=True))
            with_slot.add(rack)
        else:
            drafts.append(_DraftSlot(domain=slot.domain if len(sizes) > 1 else None))
    domains = {None, *(domain for domain, _ in racks), *(draft.domain for draft in drafts if draft.taken)}
    return [draft if draft.domain in domains else _DraftSlot() for draft in drafts]


def _place_new_racks(drafts: list[_DraftSlot], racks: dict[Rack, list[str]], sizes: tuple[int, ...]) -> None:
    """A rack takes padding that its domain has, else free padding, else the end."""
    with_slot = {draft.rack for draft in drafts}
    needs: defaultdict[str, list[Rack]] = defaultdict(list)
    lengths = Counter(draft.domain for draft in drafts if draft.taken)
    for rack, nodes in racks.items():
        if rack not in with_slot:
            needs[rack[0]].append(rack)
            lengths[rack[0]] += _slots_needed(nodes, sizes)
    # Domains of sub-domains all get runs of one length, so that each is one aggregate and has room to fill up.
    divided = {domain for domain, sub_domain in racks if sub_domain}
    usual = min(max((lengths[domain] for domain in divided), default=1), sizes[-1] // sizes[0])

    for domain, new in needs.items():
        room = [draft for draft in drafts if draft.domain == domain and not draft.taken][: len(new)]
        without_room = [rack for rack in new[len(room) :] for _ in range(_slots_needed(racks[rack], sizes))]
        run = []
        if without_room and len(sizes) > 1:
            length = _power_of_two(max(len(without_room), usual if domain in divided else 1))
            run = _free_run(drafts, length, length)
        elif without_room:
            run = _free_run(drafts, len(without_room), 1)
        for draft in run:
            draft.name, draft.domain = None, domain
        for rack, draft in zip(new[: len(room)] + without_room, room + run, strict=False):
            draft.sub_domain, draft.taken = rack[1], True


def _grow(drafts: list[_DraftSlot], racks: dict[Rack, list[str]], sizes: tuple[int, ...]) -> None:
    """With no room in its aggregate a rack stays an oversized block, which Slurm takes; a far part is no help."""
    have = Counter(draft.rack for draft in drafts)
    span = sizes[-1] // sizes[0]
    for index, draft in enumerate(drafts):
        rack = draft.rack
        if rack in racks and (missing := _slots_needed(racks[rack], sizes) - have.pop(rack, len(racks[rack]))) > 0:
            aggregate = drafts[index - index % span :][:span]
            for spare in [other for other in aggregate if other.domain == draft.domain and not other.taken][:missing]:
                spare.sub_domain, spare.taken = draft.sub_domain, True


def _free_run(drafts: list[_DraftSlot], length: int, alignment: int) -> list[_DraftSlot]:
    start = next(
        start
        for start in range(0, len(drafts) + alignment, alignment)
        if not any(draft.domain for draft in drafts[start : start + length])
    )
    drafts += [_DraftSlot() for _ in range(start + length - len(drafts))]
    return drafts[start : start + length]


def _fill(drafts: list[_DraftSlot], racks: dict[Rack, list[str]], sizes: tuple[int, ...], approved: Topology) -> None:
    """In a rack of several blocks a node stays in its own. New ones complete each in turn, and the last takes the rest.

    An even split could leave every block short, so that no job of the base size fits in one.
    """
    parts = defaultdict(list)
    for draft in drafts:
        if draft.rack:
            parts[draft.rack].append(draft)
    for rack, own in parts.items():
        nodes = racks.get(rack, [])
        if len(sizes) == 1:
            for draft in own:
                draft.nodes = nodes if draft is own[0] else []
            continue
        present = set(nodes)
        for draft in own:
            draft.nodes = [node for node in draft.nodes if node in present]
            present.difference_update(draft.nodes)
        # The lock lists no nodes for a rack of one block. When that is split, those that it had go first, and so stay.
        waiting = iter(sorted(present, key=lambda node: (node not in approved.places, natural(node))))
        for draft in own:
            draft.nodes += waiting if draft is own[-1] else islice(waiting, max(sizes[0] - len(draft.nodes), 0))
            if not draft.nodes and not draft.name:
                draft.sub_domain, draft.taken = None, False


def _slots_needed(nodes: list[str], sizes: tuple[int, ...]) -> int:
    """With one size there is no aggregate that could hold the parts of a rack together."""
    return _parts(nodes, sizes[0]) if len(sizes) > 1 else 1


def _parts(nodes: list[str], base: int) -> int:
    """To the nearest, so that a rack with a few spare nodes stays one block."""
    return max((2 * len(nodes) + base) // (2 * base), 1)


def _power_of_two(at_least: int) -> int:
    return 1 << (at_least - 1).bit_length()
