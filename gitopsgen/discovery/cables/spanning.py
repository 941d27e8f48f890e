"""Finds the switches that span several whole groups, as a management or storage switch does."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import TypeVar

from gitopsgen.discovery.cables.overlap import MAJORITY

Member = TypeVar("Member", bound=Hashable)

# One host alone on a switch is more likely miscabled than a group.
SMALLEST_GROUP = 2
# A switch reaches everyone even with a few cables down, or a few hosts that are not on its network.
NEARLY_ALL = 0.9


def usual(counts: Iterable[int]) -> int:
    """The upper quartile. Faults take cables away, and one dead leaf may take them from half of the hosts or more."""
    ordered = sorted(counts)
    return ordered[len(ordered) * 3 // 4] if ordered else 0


def spanning_switches(
    served: Mapping[str, Counter[Member]], *, written: bool, locked: Mapping[Member, str] | None = None
) -> set[str]:
    """`served` has each switch's cables by member. `locked` has each host's approved group, and is None above tier 0.

    Eight rail leaves span two small storage leaves too. So the lock decides where it can. Otherwise the wide switches
    stay in the vote where they have more of the cables, except that in a `written` file a line that lists everyone is
    never a leaf.
    """
    alike: defaultdict[frozenset[Member], list[str]] = defaultdict(list)
    for switch, cables in served.items():
        alike[frozenset(cables)].append(switch)
    touching: defaultdict[Member, list[frozenset[Member]]] = defaultdict(list)
    for members in alike:
        for member in members:
            touching[member].append(members)

    approved = {member: group for member, group in (locked or {}).items() if member in touching}
    has_groups = len(set(approved.values())) > 1
    spanning: set[str] = set()
    for wide in sorted(alike, key=len, reverse=True):
        shared = Counter(other for member in wide for other in touching[member])
        is_catch_all = written and len(wide) == len(touching)
        groups = _whole_groups(wide, shared, len(touching), 1 if is_catch_all else SMALLEST_GROUP)
        if len(groups) < 2:
            continue
        members = frozenset[Member]().union(*groups)
        old_groups = [{approved[member] for member in group if member in approved} for group in groups]
        if has_groups and len(set().union(*old_groups)) == 1:
            continue
        was_apart = all(len(names) == 1 for names in old_groups) and len(set().union(*old_groups)) == len(groups)
        wide_cables, narrow_cables = Counter[Member](), Counter[Member]()
        for other in shared:
            side = wide_cables if len(other & members) > max(map(len, groups)) else narrow_cables
            for switch in set(alike[other]) - spanning:
                side.update({member: served[switch][member] for member in other & members})
        # Management and storage may each have a switch that reaches every host.
        second_network = locked is not None and len(wide) >= NEARLY_ALL * len(touching)
        if is_catch_all or was_apart or usual(wide_cables.values()) <= usual(narrow_cables.values()) + second_network:
            spanning.update(alike[wide])
            spanning.update(switch for other in _continuations(wide, shared, touching) for switch in alike[other])
    return spanning


def _continuations(
    wide: frozenset[Member], shared: Mapping[frozenset[Member], int], touching: Mapping[Member, list[frozenset[Member]]]
) -> Iterator[frozenset[Member]]:
    """Where a management switch runs out of ports in the middle of a leaf, the next takes the leaf's other hosts."""
    for leaf, count in shared.items():
        if len(leaf) < len(wide) and count >= SMALLEST_GROUP and len(rest := leaf - wide) >= SMALLEST_GROUP:
            yield from (other for other in touching[next(iter(rest))] if rest < other and other.isdisjoint(wide))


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
    # Two networks that cut across each other's groups leave it open which one is the fabric, so a part proves nothing.
    cuts_across = any(SMALLEST_GROUP <= shared[other] <= len(other) - SMALLEST_GROUP for other in narrower)
    if cuts_across and len(wide) <= MAJORITY * everyone:
        narrower = [other for other in narrower if other <= wide]
    groups, free = [], wide
    for other in narrower:
        inside = other & free
        if len(inside) >= smallest and len(inside) > MAJORITY * len(other):
            groups.append(inside)
            free -= inside
    return groups
