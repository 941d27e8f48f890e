"""Tells a spine or core that has a few hosts on it from a leaf."""

from collections import Counter
from fractions import Fraction
from statistics import median

from gitopsgen.discovery.cables.fabric import Fabric
from gitopsgen.discovery.cables.tiers import Tiers

# A core has a manager or two on it, where a leaf has a rack. This is the share of what a usual leaf has.
CORE_SHARE_OF_HOSTS = 0.5
# A core of two pods has half of its cables to each, and a leaf with one stray uplink in four has three quarters to one.
MOST_CABLES_OF_A_CORE_TO_ONE_POD = Fraction(2, 3)


def spines_with_hosts(fabric: Fabric) -> set[str]:
    """Leaves are not cabled to leaves. Of two such neighbours, the spine has fewer hosts and more cables to leaves."""
    adapters, spines = fabric.adapters, set(fabric.declared_spines)
    neighbours = {switch: [peer for peer in fabric.peers[switch] if peer in adapters] for switch in adapters}

    def leaves_below(switch: str) -> list[str]:
        rank = (adapters[switch], -len(neighbours[switch]))
        return [p for p in neighbours[switch] if p not in spines and (adapters[p], -len(neighbours[p])) > rank]

    # The clearest case goes first: beside a spine with hosts, a nearly empty leaf looks like a spine too.
    suspects = [switch for switch in adapters if neighbours[switch]]
    suspects.sort(key=lambda switch: (-sum(adapters[leaf] for leaf in leaves_below(switch)), fabric.names[switch]))
    for switch in suspects:
        below = leaves_below(switch)
        if sum(fabric.peers[switch][leaf] for leaf in below) < adapters[switch]:
            continue
        # Switches that are all cabled to one another are a mesh, and the emptiest of them is no spine.
        if below and all(fabric.peers[leaf].keys() & below for leaf in below):
            continue
        # Above one leaf only, a spine leads on to other switches; an edge switch chained to a leaf leads nowhere.
        if len(below) > 1 or any(peer not in adapters for peer in fabric.peers[switch]):
            spines.add(switch)
    return spines


def spines_among_leaves(fabric: Fabric, tiers: Tiers) -> set[str]:
    """A core with a host on it has no leaf beside it. It shows by having few hosts, and cables to several pods."""
    leaves = [switch for switch, unit in tiers.owners.items() if unit.tier == 0]
    usual = median(fabric.adapters[switch] for switch in leaves) if leaves else 0
    cores = set()
    for switch in leaves:
        if fabric.adapters[switch] <= CORE_SHARE_OF_HOSTS * usual:
            above = (tiers.owners.get(peer) for peer in fabric.peers[switch])
            pods = Counter(unit for unit in above if unit and unit.tier == 1)
            if pods and max(pods.values()) <= MOST_CABLES_OF_A_CORE_TO_ONE_POD * pods.total():
                cores.add(switch)
    return cores
