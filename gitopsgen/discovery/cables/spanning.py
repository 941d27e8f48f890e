"""Finds the switches that span several whole groups, as a management or storage switch does."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

Member = TypeVar("Member", bound=Hashable)

# One host alone on a switch is more likely miscabled than a group.
SMALLEST_GROUP = 2


def usual(counts: Iterable[int]) -> int:
    """The upper quartile. Faults take cables away, and one dead leaf may take them from half of the hosts or more."""
    ordered = sorted(counts)
    return ordered[len(ordered) * 3 // 4] if ordered else 0


def spanning_switches(served: Mapping[str, Counter[Member]], *, written: bool) -> dict[str, frozenset[Member]]:
    """Each such switch, with the members of the groups that it spans. `served` has each switch's cables by member.

    Eight rail leaves span two small storage leaves too. So the wide switches stay in the vote where they have more of
    the cables, except in a `written` file, where a line that lists everyone is never a leaf.
    """
    alike: defaultdict[frozenset[Member], list[str]] = defaultdict(list)
    for switch, cables in served.items():
        alike[frozenset(cables)].append(switch)
    touching: defaultdict[Member, list[frozenset[Member]]] = defaultdict(list)
    for members in alike:
        for member in members:
            touching[member].append(members)

    spanning: dict[str, frozenset[Member]] = {}
    for wide in sorted(alike, key=len, reverse=True):
        shared = Counter(other for member in wide for other in touching[member])
        is_catch_all = written and len(wide) == len(touching)
        groups = _whole_groups(wide, shared, len(touching), 1 if is_catch_all else SMALLEST_GROUP)
        if len(groups) < 2:
            continue
        members = frozenset[Member]().union(*groups)
        wide_cables, narrow_cables = Counter[Member](), Counter[Member]()
        for other in shared:
            side = wide_cables if len(other & members) > max(map(len, groups)) else narrow_cables
            for switch in alike[other] - spanning.keys():
                side.update({member: served[switch][member] for member in other & members})
        if is_catch_all or usual(wide_cables.values()) <= usual(narrow_cables.values()):
            spanning |= dict.fromkeys(alike[wide], members)
    return spanning


def without_spanning_cables(
    served: Mapping[str, Counter[Member]], spanning: Iterable[str]
) -> Mapping[str, Counter[Member]]:
    """A spanning switch keeps only the members that have no other, such as the storage servers."""
    wide = set(spanning)
    if not wide:
        return served
    elsewhere = {member for switch, cables in served.items() if switch not in wide for member in cables}
    left = {switch: Counter({m: n for m, n in served[switch].items() if m not in elsewhere}) for switch in wide}
    return {switch: cables for switch, cables in {**served, **left}.items() if cables}


def _whole_groups(
    wide: frozenset[Member], shared: Mapping[frozenset[Member], int], everyone: int, smallest: int
) -> list[frozenset[Member]]:
    """The narrower switches inside `wide` that have few members in common, largest first."""
    narrower = sorted((other for other in shared if len(other) < len(wide)), key=len, reverse=True)
    # Two networks that cut across each other's groups leave it open which one is the fabric.
    cuts_across = any(SMALLEST_GROUP <= shared[other] <= len(other) - SMALLEST_GROUP for other in narrower)
    if cuts_across and len(wide) * 2 <= everyone:
        return []
    groups, free = [], wide
    for other in narrower:
        inside = other & free
        if len(inside) >= smallest and len(inside) * 2 > len(other):
            groups.append(inside)
            free -= inside
    return groups
