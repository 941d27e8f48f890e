"""Gives each domain its slots among Slurm's blocks.

Slurm aggregates aligned runs of blocks, so inserting or dropping a line would regroup every later rack.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from gitopsgen.errors import InputError
from gitopsgen.formats import hostlist
from gitopsgen.formats.names import natural
from gitopsgen.model.lock import Slot, SlurmLayout
from gitopsgen.model.observation import SeenBlocks
from gitopsgen.model.slurm_members import members
from gitopsgen.model.slurm_options import Wanted, block_sizes_problem
from gitopsgen.model.topology import Topology
from gitopsgen.settle.block_names import name_blocks

Rack = tuple[str, str | None]
"""A domain, or one of its sub-domains, under the lock's names, so that a rename keeps the slot."""

_MOST_PADDING = 1024


@dataclass
class _Seat:
    """A slot in the making. Padding has no name; if it has a domain, it is kept for that domain to grow into."""

    name: str | None = None
    domain: str | None = None
    sub_domain: str | None = None
    nodes: list[str] = field(default_factory=list)
    taken: bool = False

    @property
    def rack(self) -> Rack | None:
        return (self.domain, self.sub_domain) if self.taken and self.domain else None


def settle_blocks(
    wanted: Wanted,
    topology: Topology,
    approved: Topology,
    old: SlurmLayout | None,
    site: SeenBlocks | None,
    where: str,
    *,
    drop_retired: bool,
) -> SlurmLayout:
    racks = _racks(wanted, topology)
    declared = wanted.options.block_sizes
    if old and declared and declared[0] != old.block_sizes[0]:
        old = None  # Another base size is another layout.
    if old is None and site and any((name, None) in racks for name in site.names):
        site_sizes = () if block_sizes_problem(site.sizes) else site.sizes
        old = SlurmLayout("block", site_sizes, tuple(Slot(n, n) if (n, None) in racks else Slot() for n in site.names))
    if not racks and not (old and any(slot.name for slot in old.slots)):
        raise InputError(
            f"{where}: topology/block needs accelerator domains, and no node of this topology has one. "
            "Add a source that knows them, or use topology/tree."
        )

    sizes = declared or (old.block_sizes if old else ()) or _inferred_sizes(racks)
    seats = _kept_seats(old, racks, _elastic_racks(wanted, approved), drop_retired=drop_retired and bool(racks))
    _seat_new_racks(seats, racks, sizes)
    _fill(seats, racks)
    while seats and not seats[-1].domain:
        seats.pop()
    # Inferred levels never outgrow the blocks that there are; declared ones may.
    run = sizes[-1] // sizes[0]
    if declared and run <= _MOST_PADDING:
        seats += [_Seat() for _ in range(-len(seats) % run)]

    parts = Counter(seat.rack for seat in seats)
    slots = [
        Slot(seat.name, seat.domain, seat.sub_domain, hostlist.fold(seat.nodes) if parts[seat.rack] > 1 else "")
        for seat in seats
    ]
    names = name_blocks(slots, [seat.nodes for seat in seats], wanted.options.block_name, topology, where)
    named = (Slot(name, slot.domain, slot.sub_domain, slot.nodes) for name, slot in zip(names, slots, strict=True))
    return SlurmLayout("block", sizes, tuple(named))


def _racks(wanted: Wanted, topology: Topology) -> dict[Rack, list[str]]:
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


def _elastic_racks(wanted: Wanted, approved: Topology) -> set[Rack]:
    nodes = approved.lock.nodes
    if not any(node.elastic for node in nodes.values()):
        return set()
    return {rack for rack, names in _racks(wanted, approved).items() if all(nodes[name].elastic for name in names)}


def _inferred_sizes(racks: dict[Rack, list[str]]) -> tuple[int, ...]:
    base = _commonest(map(len, racks.values()))
    if any(sub_domain for _, sub_domain in racks):
        per_domain = Counter[str]()
        for (domain, _), nodes in racks.items():
            per_domain[domain] += _parts(nodes, base)
        return tuple(sorted({base, base * _power_of_two(max(per_domain.values()))}))
    blocks = sum(_parts(nodes, base) for nodes in racks.values())
    return tuple(base << level for level in range(min(blocks.bit_length(), 16)))


def _kept_seats(
    old: SlurmLayout | None, racks: dict[Rack, list[str]], elastic: set[Rack], *, drop_retired: bool
) -> list[_Seat]:
    domains = {domain for domain, _ in racks}
    seats = []
    for slot in old.slots if old else ():
        rack = (slot.domain or "", slot.sub_domain)
        if slot.name and (rack in racks or not (drop_retired or rack in elastic)):
            seats.append(_Seat(slot.name, slot.domain, slot.sub_domain, hostlist.expand(slot.nodes), taken=True))
        else:
            seats.append(_Seat(domain=slot.domain))
    domains |= {seat.domain for seat in seats if seat.taken and seat.domain}
    return [seat if seat.domain in domains else _Seat() for seat in seats]


def _seat_new_racks(seats: list[_Seat], racks: dict[Rack, list[str]], sizes: tuple[int, ...]) -> None:
    """A rack takes padding that its domain has, else free padding, else the end."""
    have = Counter(seat.rack for seat in seats)
    needs: defaultdict[str, list[Rack]] = defaultdict(list)
    for rack, nodes in racks.items():
        needs[rack[0]] += [rack] * (_parts(nodes, sizes[0]) - have[rack])
    slots_by_domain = Counter(seat.domain for seat in seats if seat.taken)
    # Domains of sub-domains all get runs of one length, so that each is one aggregate and has room to fill up.
    divided = {domain for domain, sub_domain in racks if sub_domain}
    usual = max((slots_by_domain[domain] + len(needs[domain]) for domain in divided), default=1)

    for domain, wanting in needs.items():
        room = [seat for seat in seats if seat.domain == domain and not seat.taken] if wanting else []
        # A rack that outgrows its run stays one oversized block, which Slurm takes; a part far away would not be near.
        homeless = [rack for rack in wanting[len(room) :] if not have[rack]]
        if homeless:
            length = len(homeless)
            if len(sizes) > 1:
                length = _power_of_two(max(length, min(usual, sizes[-1] // sizes[0]) if domain in divided else 1))
            run = _free_run(seats, length, length if len(sizes) > 1 else 1)
            for seat in run:
                seat.domain = domain
            wanting, room = wanting[: len(room)] + homeless, room + run
        for rack, seat in zip(wanting, room, strict=False):
            seat.sub_domain, seat.taken = rack[1], True


def _free_run(seats: list[_Seat], length: int, alignment: int) -> list[_Seat]:
    start = next(
        start
        for start in range(0, len(seats) + alignment, alignment)
        if not any(seat.domain for seat in seats[start : start + length])
    )
    seats += [_Seat() for _ in range(start + length - len(seats))]
    return seats[start : start + length]


def _fill(seats: list[_Seat], racks: dict[Rack, list[str]]) -> None:
    """In a rack of several blocks a node stays in its own, and new ones fill the others evenly and in order."""
    parts = defaultdict(list)
    for seat in seats:
        if seat.rack:
            parts[seat.rack].append(seat)
    for rack, own in parts.items():
        nodes = racks.get(rack, [])
        present = set(nodes)
        for seat in own:
            seat.nodes = [node for node in seat.nodes if node in present]
            present.difference_update(seat.nodes)
        share = -(-len(nodes) // len(own))
        for node in nodes:
            if node in present:
                next(seat for seat in own if len(seat.nodes) < share).nodes.append(node)


def _parts(nodes: list[str], base: int) -> int:
    """To the nearest, so that a rack with a few spare nodes stays one block."""
    return max((2 * len(nodes) + base) // (2 * base), 1)


def _commonest(numbers: Iterable[int]) -> int:
    return max(Counter(numbers).items(), key=lambda item: (item[1], item[0]))[0]


def _power_of_two(at_least: int) -> int:
    return 1 << (at_least - 1).bit_length()
