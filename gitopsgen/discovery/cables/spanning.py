"""Finds the switches that span several whole groups, as a management or storage switch does. They get no vote."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import TypeVar

from gitopsgen.discovery.cables.overlap import MAJORITY

Member = TypeVar("Member", bound=Hashable)
"""What hangs below a switch: a host at tier 0, and a unit of the tier below elsewhere."""

# One host alone on a switch is more likely miscabled than a group.
SMALLEST_GROUP = 2
# A switch reaches everyone even with a few cables down, or a few hosts that are not on its network.
NEARLY_ALL = 0.9


def upper_quartile(counts: Iterable[int]) -> int:
    """The usual number of cables. The median would not do: one dead leaf may take cables from half of the hosts."""
    ordered = sorted(counts)
    return ordered[len(ordered) * 3 // 4] if ordered else 0


def spanning_switches(
    served: Mapping[str, Counter[Member]], *, hand_written: bool, locked: Mapping[Member, str] | None = None
) -> set[str]:
    """`served` has each switch's cables by member. `locked` has each host's approved group, and is None above tier 0.

    Width alone proves nothing: a group's real leaves are also wider than two small storage leaves among its hosts.
    So the lock decides where it can. Otherwise the wide switches are the real ones if they have more of the cables,
    except that in a hand-written file a switch that lists every member is never a leaf.
    """
    switches_of: defaultdict[frozenset[Member], list[str]] = defaultdict(list)
    for switch, cables in served.items():
        switches_of[frozenset(cables)].append(switch)
    sets_with: defaultdict[Member, list[frozenset[Member]]] = defaultdict(list)
    for members in switches_of:
        for member in members:
            sets_with[member].append(members)

    approved = {member: group for member, group in (locked or {}).items() if member in sets_with}
    has_groups = len(set(approved.values())) > 1
    spanning: set[str] = set()
    for wide in sorted(switches_of, key=len, reverse=True):
        shared = Counter(other for member in wide for other in sets_with[member])
        is_catch_all = hand_written and len(wide) == len(sets_with)
        groups = _whole_groups(wide, shared, len(sets_with), 1 if is_catch_all else SMALLEST_GROUP)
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
            for switch in set(switches_of[other]) - spanning:
                side.update({member: served[switch][member] for member in other & members})
        # Management and storage may each have a switch that reaches every host, so one more wide cable is allowed.
        second_network = locked is not None and len(wide) >= NEARLY_ALL * len(sets_with)
        has_few_cables = upper_quartile(wide_cables.values()) <= upper_quartile(narrow_cables.values()) + second_network
        if is_catch_all or was_apart or has_few_cables:
            for served_set in (wide, *_overflow_sets(wide, shared, sets_with)):
                spanning.update(switches_of[served_set])
    return spanning


def _overflow_sets(
    wide: frozenset[Member], shared: Counter[frozenset[Member]], sets_with: Mapping[Member, list[frozenset[Member]]]
) -> Iterator[frozenset[Member]]:
    """Where a management switch runs out of ports in the middle of a leaf, the next takes the leaf's other hosts."""
    for leaf, count in shared.items():
        if len(leaf) < len(wide) and count >= SMALLEST_GROUP and len(rest := leaf - wide) >= SMALLEST_GROUP:
            yield from (other for other in sets_with[next(iter(rest))] if rest < other and other.isdisjoint(wide))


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
