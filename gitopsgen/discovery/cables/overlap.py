"""One tier's vote: switches that serve mostly the same members are one bundle, and members go where their cables go."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Generic, TypeVar

from gitopsgen.discovery.cables.disjoint_sets import DisjointSets

Member = TypeVar("Member", bound=Hashable)

# Over half, so that no switch can be like two that have nothing in common.
MAJORITY = 0.5
# Two switches that each share over half with a third may have nothing in common, as storage leaves that straddle racks
# do. Half of a half is the least that real rails of one unit share, with cables down on both.
LEAST_OVERLAP_IN_A_BUNDLE = 0.25


@dataclass(eq=False)
class Bundle(Generic[Member]):
    switches: list[str]
    cables: Counter[Member]
    minor: list[str] = field(default_factory=list)
    """Switches that serve a small part of the same members, such as a leaf with most of its cables down."""


def best_bundles(
    served: Mapping[str, Counter[Member]], weight: Callable[[Iterable[Member]], int]
) -> dict[Member, list[Bundle[Member]]]:
    """For each member, the bundles that most of its cables go to: one, unless there is a tie.

    `served` has each switch's cables by member. `weight` says how much some members count for.
    """
    best: dict[Member, list[Bundle[Member]]] = {}
    for bundle in _absorbed(_bundles(served, weight), weight):
        for member, count in bundle.cables.items():
            rivals = best.get(member)
            if rivals is None or count > rivals[0].cables[member]:
                best[member] = [bundle]
            elif count == rivals[0].cables[member]:
                rivals.append(bundle)
    return best


def _bundles(served: Mapping[str, Counter[Member]], weight: Callable[[Iterable[Member]], int]) -> list[Bundle[Member]]:
    alike: defaultdict[frozenset[Member], list[str]] = defaultdict(list)
    for switch, cables in served.items():
        alike[frozenset(cables)].append(switch)
    weights = {members: weight(members) for members in alike}
    touching: defaultdict[Member, list[int]] = defaultdict(list)
    sets = list(alike)
    pairs = []
    for index, members in enumerate(sets):
        for other in {other for member in members for other in touching[member]}:
            likeness = weight(members & sets[other]) / max(weights[members], weights[sets[other]])
            if likeness > MAJORITY:
                pairs.append((-likeness, other, index))
        for member in members:
            touching[member].append(index)

    joined = DisjointSets(sets)
    typical = {joined[members]: members for members in sets}
    for _, first, second in sorted(pairs):
        ends = [typical[joined[sets[index]]] for index in (first, second)]
        if weight(ends[0] & ends[1]) > LEAST_OVERLAP_IN_A_BUNDLE * min(weights[end] for end in ends):
            joined.join(ends)
            typical[joined[ends[0]]] = max(ends, key=lambda end: (len(alike[end]), weights[end]))

    bundles: dict[int, Bundle[Member]] = {}
    for members, switches in alike.items():
        bundle = bundles.setdefault(joined[members], Bundle([], Counter()))
        bundle.switches += switches
        # The rails of a unit mostly have the very same cables.
        for counts, same in groupby(map(served.__getitem__, switches), dict.items):
            copies = len(list(same))
            bundle.cables.update({member: count * copies for member, count in counts})
    return list(bundles.values())


def _is_on_every_switch(small: Bundle[Member], large: Bundle[Member]) -> bool:
    """If not, the small bundle may be a group of its own with a stray cable, and the tie is left to be broken."""
    return any(large.cables[member] >= len(large.switches) for member in small.cables)


def _absorbed(bundles: list[Bundle[Member]], weight: Callable[[Iterable[Member]], int]) -> list[Bundle[Member]]:
    """Folds a bundle into a larger one that has most of its members, and at least as many of their cables."""
    serving: defaultdict[Member, list[Bundle[Member]]] = defaultdict(list)
    for bundle in bundles:
        for member in bundle.cables:
            serving[member].append(bundle)
    sizes = {bundle: weight(bundle.cables) for bundle in bundles}

    folded_into: dict[Bundle[Member], Bundle[Member]] = {}
    tied: defaultdict[Bundle[Member], list[Bundle[Member]]] = defaultdict(list)
    for small in bundles:
        offers = {}
        for large in dict.fromkeys(other for member in small.cables for other in serving[member]):
            shared = small.cables.keys() & large.cables.keys() if sizes[large] > sizes[small] else set()
            # Two swaps make four hosts common to two units, but each has most of its cables at home.
            won = weight(member for member in shared if large.cables[member] >= small.cables[member])
            if won > MAJORITY * sizes[small]:
                offers[large] = sum(large.cables[member] - small.cables[member] for member in shared)
        lead = max(offers.values(), default=-1)
        leaders = [large for large, offer in offers.items() if offer == lead]
        if lead >= 0 and len(leaders) == 1 and (lead or _is_on_every_switch(small, leaders[0])):
            folded_into[small] = leaders[0]
            if lead == 0:
                tied[leaders[0]].append(small)
    # One rail that runs across several bundles as strong as itself is a storage rail, not their common leaf.
    for large, smalls in tied.items():
        covered = weight({member for small in smalls for member in small.cables})
        if covered > MAJORITY * sizes[large] and covered > max(sizes[small] for small in smalls):
            for small in smalls:
                del folded_into[small]

    for small in sorted(folded_into, key=sizes.__getitem__):
        folded_into[small].cables.update(small.cables)
        folded_into[small].minor += small.switches + small.minor
    return [bundle for bundle in bundles if bundle not in folded_into]
