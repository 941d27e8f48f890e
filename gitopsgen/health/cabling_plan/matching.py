"""Pairs each planned cable with the one that was seen in its place."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from gitopsgen.health.cabling_plan.seen import Cable, End

# A leaf may serve racks that the plan leaves out, so hosts that it lacks are news only while they are this few.
_STRANGERS_SHARE = 0.1


class Differences(NamedTuple):
    missing: list[Cable]
    moved: list[tuple[Cable, Cable]]
    """Each as it is planned, and as it is."""
    unplanned: list[Cable]
    not_covered: int
    """How many cables were seen that the plan says nothing about."""


def compare(planned: Sequence[Cable], seen: Sequence[Cable]) -> Differences:
    left, free = [cable for cable in planned if cable.lower.device and cable.upper.device], list(seen)

    def pair(
        keys: Callable[[Cable], Iterable[Hashable]], fits: Callable[[Cable, Cable], bool] = lambda *_: True
    ) -> list[tuple[Cable, Cable]]:
        """Takes out the pairs that share a key and fit."""
        if not left:
            return []
        index = defaultdict(list)
        for number, cable in enumerate(free):
            for key in keys(cable):
                index[key].append(number)
        pairs, rest, taken = [], [], set[int]()
        for cable in left:
            candidates = (number for key in keys(cable) for number in index.get(key, ()) if number not in taken)
            found = next((number for number in candidates if fits(cable, free[number])), None)
            if found is None:
                rest.append(cable)
            else:
                taken.add(found)
                pairs.append((cable, free[found]))
        left[:], free[:] = rest, [cable for number, cable in enumerate(free) if number not in taken]
        return pairs

    named = {end.device for cable in planned for end in cable.ends}

    def is_stand_in(plan: Cable, fact: Cable) -> bool:
        """With no port to go by, a device's one stray cable must be the one that it lacks."""
        has_no_port = not plan.lower.key and plan.lower.is_switch == fact.lower.is_switch
        return has_no_port and not fact.is_excluded and fact.upper.device in named

    # From the surest evidence to the weakest. The first three find the cables that are as planned.
    pair(lambda cable: [frozenset((cable.lower[:2], cable.upper[:2]))])
    pair(_devices, _agrees)
    pair(lambda cable: [end.device for end in cable.ends if end.device], _agrees)
    moved = pair(lambda cable: [] if cable.lower.is_switch else _ports(cable.lower))
    moved += pair(_devices, lambda plan, fact: not {*_ports(*plan.ends)}.isdisjoint(_ports(*fact.ends)))
    moved += pair(lambda cable: _ports(cable.lower))
    moved += pair(_devices)
    moved += pair(lambda cable: _ports(*cable.ends))
    moved += pair(lambda cable: [cable.lower.device], is_stand_in)

    # Where the plan does not name the other end, as at a patch panel, any cable will do.
    if open_ends := {
        end[:2]: cable for cable in planned for end, far in cable.both_ways if end.device and not far.device
    }:
        in_use = {(end.device, key) for cable in seen for end in cable.ends for key in (end.key, "")}
        left += [cable for port, cable in open_ends.items() if port not in in_use]
        free = [
            cable
            for cable in free
            if not any((end.device, key) in open_ends for end in cable.ends for key in (end.key, ""))
        ]
    unplanned = _covered(free, planned)
    return Differences(left, moved, unplanned, len(free) - len(unplanned))


def _devices(cable: Cable) -> list[frozenset[str]]:
    return [frozenset((cable.lower.device, cable.upper.device))]


def _ports(*ends: End) -> list[tuple[str, str]]:
    return [(end.device, end.key) for end in ends if end.device and end.key]


def _agrees(plan: Cable, fact: Cable) -> bool:
    def same(planned: End, seen: End) -> bool:
        if not seen.device:
            return not planned.is_switch
        return planned.device == seen.device and (planned.key == seen.key or not planned.key or not seen.key)

    return any(same(plan.lower, one) and same(plan.upper, other) for one, other in fact.both_ways)


def _covered(extra: Sequence[Cable], planned: Sequence[Cable]) -> list[Cable]:
    """Those that the plan would list if they were meant to be there."""
    extra = [cable for cable in extra if cable.lower.device and not cable.is_excluded]
    if not extra:
        return []
    # A plan may have a leaf's hosts and not its uplinks, or the other way round.
    listed = {(end.device, cable.lower.is_switch) for cable in planned for end in cable.ends}
    hosts = Counter(cable.upper.device for cable in planned if not cable.lower.is_switch)
    strangers = Counter(
        cable.upper.device for cable in extra if not cable.lower.is_switch and (cable.lower.device, False) not in listed
    )

    def is_covered(cable: Cable) -> bool:
        is_link, switch = cable.lower.is_switch, cable.upper.device
        if (cable.lower.device, is_link) in listed:
            return (switch, is_link) in listed
        return not is_link and hosts[switch] > 1 and strangers[switch] <= max(1, hosts[switch] * _STRANGERS_SHARE)

    return list(filter(is_covered, extra))
