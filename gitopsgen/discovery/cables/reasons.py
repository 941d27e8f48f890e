"""For `-vv`: why each switch got its tier, and each node its group. The names are those of the scan, not the lock."""

import logging
from collections import defaultdict
from collections.abc import Mapping

from gitopsgen.discovery.cables.fabric import Fabric
from gitopsgen.discovery.cables.tiers import Tiers, Unit
from gitopsgen.formats import hostlist
from gitopsgen.formats.names import natural
from gitopsgen.formats.text import counted

_log = logging.getLogger(__name__)


def log_reasons(fabric: Fabric, tiers: Tiers, names: Mapping[Unit, str], places: Mapping[str, Unit]) -> None:
    if not _log.isEnabledFor(logging.DEBUG):
        return
    for switch in sorted(fabric.peers, key=lambda switch: natural(fabric.names[switch])):
        _log.debug("switch %s %s", fabric.names[switch], _switch_reason(switch, fabric, tiers, names))
    switches = defaultdict(list)
    for cable in fabric.cables:
        switches[cable.host].append(cable.switch)
    for node, unit in places.items():
        own = [fabric.names[switch] for switch in switches[node] if switch in (*unit.switches, *unit.minor)]
        votes = f"{len(own)} of its {counted(len(switches[node]), 'cable')} to {hostlist.brief(own)}"
        tie = ", which is a tie with another group" if node in tiers.tied else ""
        _log.debug("node %s is in %s: it has %s%s", node, names[unit], votes, tie)


def _switch_reason(switch: str, fabric: Fabric, tiers: Tiers, names: Mapping[Unit, str]) -> str:
    unit = tiers.owners.get(switch)
    if unit is None:
        if switch in tiers.spanning:
            return "has no tier: it spans several whole groups"
        if fabric.adapters[switch]:
            return "has no tier: its hosts have more cables elsewhere, or are not in the inventory"
        return "has no tier: it joins no groups that others have not joined"
    if not unit.tier:
        return f"is at tier 0, in {names[unit]}: it has {counted(fabric.adapters[switch], 'cable')} to hosts"
    children = hostlist.brief(names[child] for child in unit.children)
    return f"is at tier {unit.tier}, in {names[unit]}: most uplinks of {children} lead to that group"
