"""One fabric, indexed for the rules. A pass over a large fabric's cables is dear, so each is made once, if at all."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress
from operator import attrgetter
from typing import NamedTuple, TypeVar

from gitopsgen.formats.names import natural
from gitopsgen.health.peers import FEWEST_PEERS, commonest, host_pattern, switch_pattern
from gitopsgen.model.cabling import HostCable, Link, SeenFabric

host_of, switch_of = attrgetter("host"), attrgetter("switch")
_adapter_of = attrgetter("adapter")
Wire = TypeVar("Wire", HostCable, Link)


class Cohort(NamedTuple):
    """A host's closest peers: those with its name pattern in its tier-0 group."""

    pattern: str
    group: str


class Survey:
    def __init__(self, fabric: SeenFabric) -> None:
        self.fabric, self.names = fabric, fabric.names
        self._hosts: list[str] = list(map(host_of, fabric.cables))
        self._switches: list[str] = list(map(switch_of, fabric.cables))
        self.link_counts = Counter(self._hosts)
        homes = dict(fabric.homes)
        for host, cables in self.cables_of(self.link_counts.keys() - homes.keys()).items():
            leaves = (fabric.places[cable.switch] for cable in cables if self.tier(cable.switch) == 0)
            homes[host] = min((place.groups[0] for place in leaves), default="")
        members = defaultdict(list)
        for host in self.link_counts:
            members[host_pattern(host), homes[host]].append(host)
        self.members = {Cohort(*key): hosts for key, hosts in members.items()}
        self.cohorts = {host: cohort for cohort, hosts in self.members.items() for host in hosts}
        self.slots = self._count_slots()
        """How many of each cohort's cables run between each switch and each adapter name."""

    def _count_slots(self) -> dict[Cohort, dict[tuple[str, str], int]]:
        numbers = {host: number for number, hosts in enumerate(self.members.values()) for host in hosts}
        adapters = map(_adapter_of, self.fabric.cables)
        ends = Counter(zip(map(numbers.__getitem__, self._hosts), self._switches, adapters, strict=True))
        slots: list[dict[tuple[str, str], int]] = [{} for _ in self.members]
        for (number, switch, adapter), count in ends.items():
            slot = switch, rail_name(adapter)
            slots[number][slot] = slots[number].get(slot, 0) + count
        return dict(zip(self.members, slots, strict=True))

    @cached_property
    def pattern_sizes(self) -> Counter[str]:
        sizes = Counter[str]()
        for cohort, hosts in self.members.items():
            sizes[cohort.pattern] += len(hosts)
        return sizes

    @property
    def has_peers(self) -> bool:
        """Whether at least half of the hosts have others to be judged against."""
        return 2 * sum(size for size in self.pattern_sizes.values() if size >= FEWEST_PEERS) >= len(self.cohorts)

    def tier(self, switch: str) -> int | None:
        return place.tier if (place := self.fabric.places.get(switch)) else None

    def group(self, switch: str) -> str | None:
        return place.groups[0] if (place := self.fabric.places.get(switch)) else None

    def is_idle(self, switch: str) -> bool:
        """It has neither hosts nor a place."""
        return switch not in self.served and switch not in self.fabric.places

    def pattern(self, switch: str) -> str:
        """Empty for a switch with no name."""
        return switch_pattern(self.fabric.cabling.switches[switch])

    def port(self, switch: str, port: str) -> str:
        return f"{self.names[switch]} port {port}" if port else self.names[switch]

    def named(self, switches: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted({self.names[switch] for switch in switches}, key=natural))

    def cables_of(self, hosts: Collection[str]) -> dict[str, list[HostCable]]:
        return _pick(self.fabric.cables, self._hosts, hosts)

    def cables_on(self, switches: Collection[str]) -> dict[str, list[HostCable]]:
        return _pick(self.fabric.cables, self._switches, switches)

    def links_of(self, switches: Collection[str]) -> dict[str, list[Link]]:
        """Each link is turned to start at its switch."""
        if not switches:
            return {}
        starting, ending = (_pick(self.fabric.links, ends, switches) for ends in self._link_ends)
        return {switch: [*links, *map(turned, ending[switch])] for switch, links in starting.items()}

    @cached_property
    def _link_ends(self) -> tuple[list[str], list[str]]:
        return list(map(switch_of, self.fabric.links)), list(map(attrgetter("peer"), self.fabric.links))

    def lower_end_first(self, link: Link) -> Link:
        def height(end: Link) -> tuple[object, ...]:
            tier = self.tier(end.switch)
            return end.switch not in self.served if tier is None else tier, natural(self.names[end.switch]), end.port

        return min(link, turned(link), key=height)

    @cached_property
    def served(self) -> dict[str, dict[str, int]]:
        """The adapters on each switch, by their hosts' pattern. Where a switch has nodes, only those count."""
        served: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for cohort, slots in self.slots.items():
            for (switch, _), count in slots.items():
                served[switch][cohort.pattern] = served[switch].get(cohort.pattern, 0) + count
        others = self.fabric.peers.keys() - served.keys()
        cables = self.fabric.cabling.cables if self.leaves_some_out else ()
        for cable in compress(cables, map(others.__contains__, map(switch_of, cables))):
            pattern = host_pattern(cable.host or "")
            served[cable.switch][pattern] = served[cable.switch].get(pattern, 0) + 1
        return dict(served)

    @property
    def leaves_some_out(self) -> bool:
        """The scan has adapters that have no name, are of no node, or that the declaration excludes."""
        return len(self.fabric.cables) < len(self.fabric.cabling.cables)

    @cached_property
    def unnamed_ports(self) -> defaultdict[str, set[str]]:
        ports = defaultdict(set)
        for cable in self.fabric.cabling.cables if self.leaves_some_out else ():
            if cable.host is None:
                ports[cable.switch].add(cable.port)
        return ports

    @cached_property
    def down_ports(self) -> defaultdict[str, dict[str, str]]:
        """The state of each, by switch."""
        states: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for down in self.fabric.cabling.down_ports:
            states[down.switch][down.port] = down.state or "down"
        return states

    @cached_property
    def switch_ids(self) -> dict[str, str]:
        return {name: switch for switch, name in self.names.items()}

    def main_pattern(self, switch: str) -> str:
        return commonest(self.served[switch]) if switch in self.served else ""

    def adapters_on(self, switch: str) -> int:
        return sum(self.served[switch].values())

    def have_port_gaps(self, switches: Collection[str], tier: int | None) -> bool:
        """Whether most of them skip a port among their links to that tier, as they do when a neighbour is gone."""

        def gaps() -> Iterator[bool]:
            for links in self.links_of(switches).values():
                ports = _numbers(link.port for link in links if self.tier(link.peer) == tier)
                used = _numbers(link.port for link in links)
                yield any(port + 1 not in used for port in sorted(ports)[:-1])

        return 2 * sum(gaps()) > len(switches)


def _pick(wires: Sequence[Wire], ends: list[str], wanted: Collection[str]) -> dict[str, list[Wire]]:
    found: dict[str, list[Wire]] = {end: [] for end in wanted}
    for index in compress(itertools.count(), map(found.__contains__, ends)) if found else ():
        found[ends[index]].append(wires[index])
    return found


def _numbers(ports: Iterable[str]) -> set[int]:
    """Of ports such as 7 and swp7. Split ports have no simple order."""
    return {int(found[1]) for port in ports if (found := re.fullmatch(r"[A-Za-z]*([0-9]{1,5})", port))}


def turned(link: Link) -> Link:
    return Link(link.peer, link.peer_port, link.switch, link.port, link.status)


def rail_name(adapter: str) -> str:
    """Empty for an adapter that is known only by its GUID, which no other host shares."""
    return "" if adapter.startswith("H-") else adapter
