"""Names blocks: after their domain, or by a declared pattern over their nodes' names."""

from collections import Counter
from collections.abc import Sequence

from gitopsgen.errors import InputError
from gitopsgen.formats.names import group_name, is_group_name
from gitopsgen.formats.patterns import search_each
from gitopsgen.model.lock import Slot
from gitopsgen.model.spec.outputs.slurm import BlockName
from gitopsgen.model.topology import Topology
from gitopsgen.settle.names import NameAllocator


def name_blocks(
    slots: Sequence[Slot], nodes: Sequence[list[str]], rule: BlockName | None, topology: Topology, where: str
) -> list[str | None]:
    """One for each slot. An empty block keeps the name that it had, unless a block with nodes needs it."""
    live = {index: members for index, members in enumerate(nodes) if members}
    names = _by_rule(live, slots, rule, where) if rule else _by_domain(live, slots, topology)
    used = set(names.values())
    return [names.get(index) or (None if slot.name in used else slot.name) for index, slot in enumerate(slots)]


def _by_domain(live: dict[int, list[str]], slots: Sequence[Slot], topology: Topology) -> dict[int, str]:
    parts = Counter((slot.domain, slot.sub_domain) for slot in slots if slot.name or slot.nodes)
    names, preferred = {}, {}
    for index, members in live.items():
        slot, place = slots[index], topology.places[members[0]]
        name = place.sub_domain or str(place.domain)
        plain = [name, *(f"{name}-{part}" for part in range(2, parts[slot.domain, slot.sub_domain] + 1))]
        preferred[index] = [*plain, *(f"{slot.domain}-{choice}" for choice in plain)]
        # A name that still follows from the domain's stays, even when a plainer one has become free.
        if slot.name and slot.name in map(group_name, preferred[index]):
            names[index] = slot.name
    empty = (slot.name for index, slot in enumerate(slots) if slot.name and slot.domain and index not in live)
    allocator = NameAllocator([*names.values(), *empty], ())
    # Whole racks go first, so that a part of `a` does not take the name of a domain `a-2`.
    order = sorted(live, key=lambda index: len(preferred[index]))
    return {index: names.get(index) or allocator.claim(*preferred[index]) for index in order}


def _by_rule(live: dict[int, list[str]], slots: Sequence[Slot], rule: BlockName, where: str) -> dict[int, str]:
    nodes = (node for members in live.values() for node in members)
    matches = search_each(rule.node_name_regexp, rule.format, nodes, f"{where}: blockName's nodeNameRegexp")
    owners: dict[str, int] = {}
    problems = []
    for index, members in live.items():
        rack = slots[index].sub_domain or slots[index].domain
        found = {matches[node].replacement if node in matches else "": node for node in members}
        name = next(iter(found))
        if "" in found:
            problems.append(f"{where}: blockName's {rule.node_name_regexp} is not found in {found['']}")
        elif len(found) > 1:
            examples = " and ".join(f"{node} gives {name}" for name, node in list(found.items())[:2])
            problems.append(f"{where}: blockName must give the nodes of {rack} one name, but {examples}")
        elif not is_group_name(name):
            problems.append(f'{where}: blockName gives {rack} the name "{name}", which Slurm cannot use')
        elif owners.setdefault(name, index) != index:
            problems.append(
                f"{where}: blockName gives {name} to the blocks of {live[owners[name]][0]} and {members[0]}"
            )
    if problems:
        raise InputError(*problems)
    return {index: name for name, index in owners.items()}
