"""Reports the cables that lost the vote."""

from collections import Counter, defaultdict

from gitopsgen.discovery.answers import HostCable
from gitopsgen.discovery.cables.fabric import Fabric
from gitopsgen.discovery.cables.tiers import Tiers, Unit
from gitopsgen.formats import hostlist
from gitopsgen.formats.names import natural
from gitopsgen.formats.text import counted
from gitopsgen.model.observation import Finding


def dissent(fabric: Fabric, tiers: Tiers) -> list[Finding]:
    return [*_host_cables(fabric, tiers), *_uplinks(fabric, tiers)]


def _host_cables(fabric: Fabric, tiers: Tiers) -> list[Finding]:
    homes, owners = tiers.homes, tiers.owners
    away = [
        (cable, home)
        for cable in fabric.cables
        if (home := homes.get(cable.host or "")) and owners.get(cable.switch) is not home
    ]
    if not away:
        return []
    load = Counter(cable.switch for cable in fabric.cables)
    minor = {(switch, unit) for unit in tiers.units for switch in unit.minor}

    def strays(cable: HostCable, home: Unit) -> bool:
        if (cable.switch, home) not in minor:
            return True
        # One cable on a switch that the rest of the group does not use, unless they may be there without names.
        return load[cable.switch] == 1 and not fabric.unnamed[cable.switch]

    stray = {cable for cable, home in away if strays(cable, home)}
    if not stray:
        return []
    systematic = _systematic(stray, len(tiers.homes))
    miscabled = sorted(stray - systematic, key=lambda cable: (natural(cable.host or ""), cable))
    at_home = defaultdict[str | None, list[str]](list)
    hosts = {cable.host for cable in miscabled}
    for cable in fabric.cables:
        if cable.host in hosts and cable not in stray:
            at_home[cable.host].append(fabric.names[cable.switch])

    findings = []
    for cable in miscabled:
        others = at_home[cable.host]
        message = f"{cable.adapter or 'a cable'} is on {_port(fabric, cable.switch, cable.port)}; its other "
        message += "cable goes" if len(others) == 1 else f"{len(others)} cables go"
        message += f" to {hostlist.brief(others)}"
        if cable.host in tiers.tied:
            message += ". That is a tie, so either side may be the wrong one"
        findings.append(Finding("miscabled", message, (cable.host or "",)))
    if systematic:
        adapters = hostlist.brief(filter(None, (cable.adapter for cable in systematic)), 60)
        switches = hostlist.brief(fabric.names[cable.switch] for cable in systematic)
        message = (
            f"{counted(len(systematic), 'cable')} ({adapters or 'unnamed'}) lead to switches that cut across groups, "
            f'and were outvoted: {switches}. If that is storage, set "excludeAdapters" or "excludeSwitches"'
        )
        findings.append(Finding("other-rail", message, tuple(sorted({cable.host or "" for cable in systematic}))))
    return findings


def _systematic(stray: set[HostCable], hosts: int) -> set[HostCable]:
    """Several strays on one switch, or the same adapter astray on many hosts, are a design and not a slip."""
    by_switch = Counter(cable.switch for cable in stray)
    by_adapter = Counter(cable.adapter for cable in stray)
    return {cable for cable in stray if by_switch[cable.switch] >= 4 or by_adapter[cable.adapter] >= max(8, hosts / 10)}


def _uplinks(fabric: Fabric, tiers: Tiers) -> list[Finding]:
    messages = []
    owners = tiers.owners
    for link in fabric.links:
        one, other = owners.get(link.switch), owners.get(link.peer)
        if one is None or other is None or one.parent is other or other.parent is one:
            continue
        if abs(one.tier - other.tier) == 1:
            ends = [_port(fabric, link.switch, link.port), _port(fabric, link.peer, link.peer_port)]
            lower, upper = ends if one.tier < other.tier else reversed(ends)
            messages.append(f"{lower} leads to {upper}; most uplinks of its group lead elsewhere")
    return [Finding("uplink", message) for message in sorted(messages, key=natural)]


def _port(fabric: Fabric, switch: str, port: str) -> str:
    return f"{fabric.names[switch]} port {port}" if port else fabric.names[switch]
