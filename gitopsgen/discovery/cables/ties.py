"""Places a host that has as many cables in one group as in another. With two rails, every miscabled host does."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from string import digits

from gitopsgen.discovery.cables.overlap import Bundle
from gitopsgen.formats.names import natural
from gitopsgen.model.cabling import HostCable

# One miscabled host and one swap make three ties. In a large fabric slips add up, but not to every eighth host.
MOST_SLIPS = 3
MOST_SLIPPED_SHARE = 1 / 8

Choices = Mapping[str, list[Bundle[str]]]


def break_ties(choices: Choices, cables: Iterable[HostCable], approved: Mapping[str, str]) -> dict[str, Bundle[str]]:
    """Each host's bundle. The approved place decides, else the adapters' names, else the hosts', else the sizes."""
    homes = {node: bundles[0] for node, bundles in choices.items() if len(bundles) == 1}
    if len(homes) == len(choices):
        return homes
    choices = _by_adapters(_by_lock(choices, approved), cables, len(choices) - len(homes))
    choices = _by_neighbours(choices)
    return _by_sizes(choices)


def _offered(choices: Choices) -> set[Bundle[str]]:
    return {bundle for bundles in choices.values() for bundle in bundles}


def _best(merits: Mapping[Bundle[str], int]) -> list[Bundle[str]]:
    most = max(merits.values())
    return [bundle for bundle, merit in merits.items() if merit == most]


def _by_lock(choices: Choices, approved: Mapping[str, str]) -> Choices:
    groups = {
        bundle: Counter(approved[node] for node in bundle.cables if node in approved) for bundle in _offered(choices)
    }
    totals = {bundle: counts.total() for bundle, counts in groups.items()}
    return {
        node: _best({bundle: 2 * groups[bundle][approved[node]] - totals[bundle] for bundle in bundles})
        if node in approved and len(bundles) > 1
        else bundles
        for node, bundles in choices.items()
    }


def _by_adapters(choices: Choices, cables: Iterable[HostCable], ties: int) -> Choices:
    """A few ties are slips, and the odd adapter on a leaf is the stray. Many are two networks, and one must count."""
    on_switch = defaultdict[str, Counter[str]](Counter)
    of_host = defaultdict[str | None, list[HostCable]](list)
    for cable in cables:
        on_switch[cable.switch][cable.adapter] += 1
        of_host[cable.host].append(cable)
    by_design = ties > max(MOST_SLIPS, len(choices) * MOST_SLIPPED_SHARE)
    switches = {bundle: {*bundle.switches, *bundle.minor} for bundle in _offered(choices)}

    def merit(node: str, bundle: Bundle[str]) -> int:
        inside = [cable for cable in of_host[node] if cable.switch in switches[bundle]]
        if by_design:
            return _first_adapter(of_host[node]) in {cable.adapter for cable in inside}
        return -sum(on_switch[switch][adapter] == 1 < len(on_switch[switch]) for _, adapter, switch, *_ in inside)

    return {
        node: _best({bundle: merit(node, bundle) for bundle in bundles}) if len(bundles) > 1 else bundles
        for node, bundles in choices.items()
    }


def _first_adapter(cables: Iterable[HostCable]) -> str:
    """Linux calls the ports on the main board eno1, eno2 and so on, and those are for management."""
    return min((cable.adapter for cable in cables), key=lambda name: (name.startswith("eno"), natural(name)))


def _by_neighbours(choices: Choices) -> Choices:
    """Hosts are racked in the order of their numbers."""
    order = sorted(choices, key=natural)
    narrowed = {}
    for index, node in enumerate(order):
        if len(choices[node]) > 1:
            near = order[max(index - 1, 0) : index + 2]
            beside = [choices[other] for other in near if other.rstrip(digits) == node.rstrip(digits)]
            narrowed[node] = _best({bundle: beside.count([bundle]) for bundle in choices[node]})
    return {node: narrowed.get(node, choices[node]) for node in order}


def _by_sizes(choices: Choices) -> dict[str, Bundle[str]]:
    """The group that has a port left for the host, else the one that it brings to a usual size, else the smaller."""
    homes = {node: bundles[0] for node, bundles in choices.items() if len(bundles) == 1}
    sizes = Counter(homes.values())
    usual = set(sizes.values())
    cables = {bundle: bundle.cables.total() for bundle in _offered(choices)}

    def merit(bundle: Bundle[str]) -> tuple[bool, bool, int]:
        size = sizes[bundle]
        return size * len(bundle.switches) < cables[bundle], size + 1 in usual, -size

    for node, bundles in choices.items():
        if node not in homes:
            homes[node] = max(bundles, key=merit)
            sizes[homes[node]] += 1
    return homes
