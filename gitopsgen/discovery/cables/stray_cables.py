"""Reports the cables that lost the vote."""

from collections import Counter, defaultdict
from typing import NamedTuple

from gitopsgen.discovery.cables.fabric import Fabric
from gitopsgen.discovery.cables.tiers import STRAY_SHARE, Tiers, Unit
from gitopsgen.formats import hostlist
from gitopsgen.formats.names import natural
from gitopsgen.formats.text import counted
from gitopsgen.model.cabling import HostCable, Link
from gitopsgen.model.observation import Finding

# A slip puts one cable on a switch and a swap two. These counts leave room for a few of either.
STRAYS_ON_ONE_SWITCH = 4
STRAYS_OF_ONE_ADAPTER = 8


class Strays(NamedTuple):
    """`cables` and `uplinks` have the message about each."""

    findings: list[Finding]
    cables: dict[HostCable, str]
    uplinks: dict[Link, str]


def find_strays(fabric: Fabric, tiers: Tiers) -> Strays:
    cables, other_rails = _host_cables(fabric, tiers)
    uplinks, messages = _uplinks(fabric, tiers)
    findings = [
        *(Finding("miscabled", message, (cable.host or "",)) for cable, message in cables.items()),
        *other_rails,
        *(Finding("uplink", message) for message in sorted(messages, key=natural)),
        *_lost_switches(fabric, tiers),
    ]
    return Strays(findings, cables, dict(zip(uplinks, messages, strict=True)))


def other_rail_cables(fabric: Fabric, tiers: Tiers) -> set[HostCable]:
    return _systematic(_stray_cables(fabric, tiers), tiers)


def _stray_cables(fabric: Fabric, tiers: Tiers) -> set[HostCable]:
    homes, owners = tiers.homes, tiers.owners
    away = [
        (cable, home)
        for cable in fabric.cables
        if (home := homes.get(cable.host or "")) and owners.get(cable.switch) is not home
    ]
    if not away:
        return set()
    load = Counter(cable.switch for cable in fabric.cables)
    minor = {(switch, unit) for unit in tiers.units for switch in unit.minor}

    def strays(cable: HostCable, home: Unit) -> bool:
        if cable.switch in tiers.spanning and cable.switch in owners and owners[cable.switch].tier:
            return False  # It became the top of the tree.
        if (cable.switch, home) not in minor:
            return True
        # One cable on a switch that the rest of the group does not use, unless they may be there without names.
        return load[cable.switch] == 1 and not fabric.unnamed[cable.switch]

    return {cable for cable, home in away if strays(cable, home)}


def _host_cables(fabric: Fabric, tiers: Tiers) -> tuple[dict[HostCable, str], list[Finding]]:
    stray = _stray_cables(fabric, tiers)
    if not stray:
        return {}, []
    systematic = _systematic(stray, tiers)
    miscabled = sorted(stray - systematic, key=lambda cable: (natural(cable.host or ""), cable))
    at_home = defaultdict[str | None, list[str]](list)
    hosts = {cable.host for cable in miscabled}
    for cable in fabric.cables:
        if cable.host in hosts and cable not in stray:
            at_home[cable.host].append(fabric.names[cable.switch])

    messages, findings = {}, []
    for cable in miscabled:
        others = at_home[cable.host]
        message = f"{cable.adapter or 'a cable'} is on {_port(fabric, cable.switch, cable.port)}; its other "
        message += "cable goes" if len(others) == 1 else f"{len(others)} cables go"
        message += f" to {hostlist.brief(others)}"
        if cable.host in tiers.tied:
            message += ". That is a tie, so either side may be the wrong one"
        messages[cable] = message
    if systematic:
        adapters = {cable.adapter for cable in systematic} - {""}
        # The two ports of one adapter have one name, so excluding it would leave nothing.
        is_own = adapters and adapters.isdisjoint(cable.adapter for cable in fabric.cables if cable not in stray)
        options = '"excludeAdapters" or "excludeSwitches"' if is_own else '"excludeSwitches"'
        switches = hostlist.brief(fabric.names[cable.switch] for cable in systematic)
        message = (
            f"{counted(len(systematic), 'cable')} {f'({hostlist.brief(adapters, 60)}) ' if adapters else ''}lead to "
            f"switches that cut across groups, and do not count: {switches}. "
            f"If that is storage or management, set {options}"
        )
        if any(cable.host in tiers.tied for cable in systematic):
            message += ". The other network has as many cables, so if these are the compute leaves, exclude that one"
        findings.append(Finding("other-rail", message, tuple(sorted({cable.host or "" for cable in systematic}))))
    return messages, findings


def _systematic(stray: set[HostCable], tiers: Tiers) -> set[HostCable]:
    """Several strays on one switch, or the same adapter astray on many hosts, are a design and not a slip."""
    by_switch = Counter(cable.switch for cable in stray)
    by_adapter = Counter(cable.adapter for cable in stray)
    many_hosts = max(STRAYS_OF_ONE_ADAPTER, len(tiers.homes) * STRAY_SHARE)
    return {
        cable
        for cable in stray
        if cable.switch in tiers.spanning
        or by_switch[cable.switch] >= STRAYS_ON_ONE_SWITCH
        or by_adapter[cable.adapter] >= many_hosts
    }


def _uplinks(fabric: Fabric, tiers: Tiers) -> tuple[list[Link], list[str]]:
    if _every_link_follows_the_tree(fabric, tiers):
        return [], []
    links, messages = [], []
    owners = tiers.owners
    for link in fabric.links:
        one, other = owners.get(link.switch), owners.get(link.peer)
        if one is None or other is None or one.parent is other or other.parent is one:
            continue
        if abs(one.tier - other.tier) == 1:
            ends = [_port(fabric, link.switch, link.port), _port(fabric, link.peer, link.peer_port)]
            lower, upper = ends if one.tier < other.tier else reversed(ends)
            links.append(link)
            messages.append(f"{lower} leads to {upper}; most uplinks of its group lead elsewhere")
    return links, messages


def _every_link_follows_the_tree(fabric: Fabric, tiers: Tiers) -> bool:
    """It is far quicker to ask this of each switch than of each link."""
    above_and_below: defaultdict[Unit | None, set[str]] = defaultdict(set)
    for switch, unit in tiers.owners.items():
        for other in (unit.parent, *unit.children):
            above_and_below[other].add(switch)
    return all(above_and_below[unit].issuperset(fabric.peers[switch]) for switch, unit in tiers.owners.items())


def _lost_switches(fabric: Fabric, tiers: Tiers) -> list[Finding]:
    """Someone wrote each line of a site's file on purpose, so one that shapes no group is named."""
    if not fabric.hand_written:
        return []
    lost = {switch for unit in tiers.units for switch in unit.minor}
    for unit in tiers.units:
        # Of switches that list the same, each is as good as the group. One that lists less may have meant a tier.
        lists = {switch: _listed(fabric, switch, unit) for switch in unit.switches}
        lost |= {switch for switch in lists if any(lists[switch] < other for other in lists.values())}
    lost |= tiers.spanning - tiers.owners.keys() - fabric.adapters.keys()
    if not lost:
        return []
    message = (
        f"these switches overlap others, and give no group of their own: "
        f"{hostlist.brief(fabric.names[switch] for switch in lost)}. "
        "To keep one as a tier, list each node and each switch under one switch only"
    )
    return [Finding("overlap", message)]


def _listed(fabric: Fabric, switch: str, unit: Unit) -> set[Unit]:
    return {child for child in unit.children if not fabric.peers[switch].keys().isdisjoint(child.routing)}


def _port(fabric: Fabric, switch: str, port: str) -> str:
    return f"{fabric.names[switch]} port {port}" if port else fabric.names[switch]
