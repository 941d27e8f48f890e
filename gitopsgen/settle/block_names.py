"""Names blocks: after their domain, or by a declared pattern over their nodes' names."""

import re
from collections import Counter
from collections.abc import Sequence

from gitopsgen.errors import InputError
from gitopsgen.formats.names import is_group_name
from gitopsgen.model.lock import Slot
from gitopsgen.model.options import fill_references
from gitopsgen.model.slurm_options import BlockName
from gitopsgen.model.topology import Topology
from gitopsgen.settle.names import Namer


def name_blocks(
    slots: Sequence[Slot], nodes: Sequence[list[str]], rule: BlockName | None, topology: Topology, where: str
) -> list[str | None]:
    """One for each slot. An empty block keeps the name that it had, unless a block with nodes needs it."""
    live = {index: members for index, members in enumerate(nodes) if members}
    names = _by_rule(live, slots, rule, where) if rule else _by_domain(live, slots, topology)
    used = set(names.values())
    return [names.get(index) or (None if slot.name in used else slot.name) for index, slot in enumerate(slots)]


def _by_domain(live: dict[int, list[str]], slots: Sequence[Slot], topology: Topology) -> dict[int, str]:
    wishes, parts = {}, Counter[tuple[str | None, str | None]]()
    for index, slot in enumerate(slots):
        parts[slot.domain, slot.sub_domain] += 1
        if index in live:
            place, part = topology.places[live[index][0]], parts[slot.domain, slot.sub_domain]
            name = place.sub_domain or str(place.domain)
            wishes[index] = name if part == 1 else f"{name}-{part}"
    # Those that have their name already go first, so that a new namesake cannot take it.
    namer = Namer((slot.name for index, slot in enumerate(slots) if slot.name and index not in live), ())
    order = sorted(wishes, key=lambda index: slots[index].name != wishes[index])
    return {index: namer.claim(wishes[index], f"{slots[index].domain}-{wishes[index]}") for index in order}


def _by_rule(live: dict[int, list[str]], slots: Sequence[Slot], rule: BlockName, where: str) -> dict[int, str]:
    pattern = re.compile(rule.node_name_regexp)
    owners: dict[str, int] = {}
    problems = []
    for index, members in live.items():
        rack = slots[index].sub_domain or slots[index].domain
        found = {
            fill_references(match, rule.format) if (match := pattern.search(node)) else "": node for node in members
        }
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
