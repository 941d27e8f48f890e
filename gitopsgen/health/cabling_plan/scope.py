"""Puts a plan's rows into the fabric's own names, and leaves out those that are about another network."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from gitopsgen.formats.text import counted
from gitopsgen.health.cabling_plan.seen import Cable, End, plain, switch_tiers
from gitopsgen.health.cabling_plan.table import PlannedCable, PlannedEnd, port_key
from gitopsgen.model.cabling import SeenFabric

_SERVICE_PORT = re.compile(r"(eth0$|mgmt|management|oob|ps[u\d -]|pwr|power|con(sole|\d|$)|serial|usb)", re.IGNORECASE)
# No host has more cables to one fabric: eight adapters with four planes each.
_MOST_HOST_CABLES = 32


class Scope(NamedTuple):
    cables: list[Cable]
    notes: list[str]


def scope_plan(
    rows: Sequence[PlannedCable],
    seen: Sequence[Cable],
    fabrics: Sequence[SeenFabric],
    nodes: Iterable[str],
    hca_ports: Sequence[str],
) -> Scope:
    """`nodes` are the cluster's, seen or not. `hca_ports` has the adapters that a plan calls 1, 2 and so on."""
    devices = _Devices(rows, seen, fabrics, nodes)
    judged = [row for row in devices.rows if devices.is_in_fabric(row)]
    ports = _Ports(judged, seen, devices.switches, hca_ports)
    cables = []
    for row in judged:
        one, other = (ports.end(end, row.line, far) for end, far in (row.ends, row.ends[::-1]))
        cables.append(
            Cable(one, other, row.line) if devices.height(one) <= devices.height(other) else Cable(other, one, row.line)
        )

    notes = []
    if left_out := sorted({row.line for row in rows} - {row.line for row in judged}):
        notes.append(f"{_some(left_out)} left out, as no part of the fabric that discovery sees")
    if lines := ports.unmatched[True]:
        notes.append(
            f"{_some(lines)} checked without the switch's port, which the scan writes in another way. A cage and split "
            "such as 1/2 is never converted; `gitopsgen cables` shows the scan's own ports"
        )
    if lines := ports.unmatched[False]:
        notes.append(
            f"{_some(lines)} checked without the host's port, since the scan has other names for its adapters. For "
            'numbered ports, list the adapters in "health.hcaPorts"'
        )
    return Scope(cables, notes)


def _some(lines: Iterable[int]) -> str:
    first, *others = sorted(lines)
    return f"{counted(len(others) + 1, 'cable')} (the first on line {first}) are" if others else f"line {first} is"


@lru_cache(maxsize=65_536)
def _shape(name: str) -> str:
    return re.sub(r"[0-9]+", "#", name.lower())


class _Devices:
    """Which device of the fabric each name in the plan is, and what the ones that are absent would be."""

    def __init__(
        self, rows: Sequence[PlannedCable], seen: Sequence[Cable], fabrics: Sequence[SeenFabric], nodes: Iterable[str]
    ) -> None:
        self._seen_switches = {plain(name) for fabric in fabrics for name in fabric.names.values()}
        self._seen_adapters = {cable.lower[:2] for cable in seen if not cable.lower.is_switch}
        self._adapter_names = {adapter for _, adapter in self._seen_adapters}
        self._hosts = {host for host, _ in self._seen_adapters if host} | {*nodes}
        self._tiers, self._sources = switch_tiers(fabrics), {fabric.source for fabric in fabrics}
        self._sees_links = any(fabric.cabling.links or fabric.source != "lldp" for fabric in fabrics)
        names = self._names({end.device for row in rows for end in row.ends}, fabrics)
        self.rows = [
            row
            if all(names[end.device] == end.device for end in row.ends)
            else PlannedCable(row.line, (_renamed(row.ends[0], names), _renamed(row.ends[1], names)))
            for row in rows
        ]
        self.switches = self._seen_switches | self._absent_switches()

    def height(self, end: End) -> tuple[bool, int]:
        return end.is_switch, self._tiers.get(end.device, 0)

    def is_in_fabric(self, row: PlannedCable) -> bool:
        switches = [end for end in row.ends if end.device in self.switches]
        if any(_is_service_port(end.port) for end in switches):
            return False
        if len(switches) == 2:
            one, other = (self._tiers.get(end.device) for end in switches)
            # Hosts' LLDP shows no link between switches, and NetQ's graph is read without those within a tier.
            return self._sees_links and not (self._sources == {"netq"} and one == other is not None)
        if not switches and not all(end.device for end in row.ends):
            # Behind a patch panel, only the adapter's name says which network a cable is for.
            return any(end.device in self._hosts and port_key(end.port) in self._adapter_names for end in row.ends)
        return bool(switches) or any((end.device, port_key(end.port)) in self._seen_adapters for end in row.ends)

    def _names(self, written: set[str], fabrics: Sequence[SeenFabric]) -> dict[str, str]:
        known = self._hosts | self._seen_switches
        aliases = [(name, name) for name in known]
        for fabric in fabrics:
            aliases += [(host, plain(node)) for host, node in fabric.nodes.items()]
            for key, name in fabric.names.items():
                aliases += [(alias, plain(name)) for alias in (key, key.replace("S-", "0x", 1), key.removeprefix("S-"))]
        whole, short = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
        for alias, name in aliases:
            whole[alias.lower()].add(name)
            short[alias.lower().partition(".")[0]].add(name)

        names, absent = {}, dict[str, str]()
        for name in sorted(written):
            lower = plain(name).lower()
            first = lower.partition(".")[0]
            # Either side may leave out the domain, but two full names that differ are two devices.
            found = {name} & known or whole.get(lower) or (short if first == lower else whole).get(first, set())
            names[name] = min(found) if len(found) == 1 else absent.setdefault(lower, plain(name))
        return names

    def _absent_switches(self) -> set[str]:
        """Those that would belong to this fabric. A management switch or a PDU has cables to its hosts too."""
        far_ends = defaultdict[str, list[PlannedEnd]](list)
        said: dict[str, str] = {}
        for row in self.rows:
            for end, far in (row.ends, row.ends[::-1]):
                if end.device and end.device not in self._hosts and end.device not in self._seen_switches:
                    far_ends[end.device].append(far)
                    said[end.device] = end.kind
        shapes = set(map(_shape, self._seen_switches))
        switches = set()
        for name, ends in far_ends.items():
            named_alike, has_hosts = _shape(name) in shapes, any(far.device in self._hosts for far in ends)
            is_switch = said[name] == "switch" or named_alike or has_hosts or len(ends) > _MOST_HOST_CABLES
            is_joined = any(far.device in self._seen_switches and not _is_service_port(far.port) for far in ends)
            if is_switch and said[name] != "host" and (is_joined or (named_alike and has_hosts)):
                switches.add(name)
        return switches


def _renamed(end: PlannedEnd, names: dict[str, str]) -> PlannedEnd:
    return PlannedEnd(names[end.device], end.port, end.kind)


@lru_cache(maxsize=4096)
def _is_service_port(port: str) -> bool:
    return _SERVICE_PORT.match(port) is not None


class _Ports:
    """A port is compared only if the scan writes ports the same way. Nothing converts one way into another."""

    def __init__(
        self, rows: Sequence[PlannedCable], seen: Sequence[Cable], switches: set[str], hca_ports: Sequence[str]
    ) -> None:
        self.unmatched: dict[bool, set[int]] = {True: set(), False: set()}
        """The lines with a port that cannot be compared, for switches and for hosts."""
        self._switches = switches
        self._shapes = defaultdict[str, set[str]](set)
        for cable in seen:
            for end in cable.ends:
                self._shapes[end.device].add(_shape(end.key))
        self._switch_shapes = {shape for switch in switches for shape in self._shapes.get(switch, ())}
        written = {(end.device, port_key(end.port)) for row in rows for end in row.ends if end.device and end.port}
        # Where a switch has split ports, its plain numbers are cages too.
        self._by_cage = {
            device for device, key in written if self._shapes.get(device) == {"#"} and _shape(key) != "#"
        } & switches
        numbered = {
            (host, key)
            for host, key in written
            if _shape(key) == "#" and host not in switches and "#" not in self._shapes.get(host, ())
        }
        self._adapters = {str(number): adapter for number, adapter in enumerate(hca_ports, 1)} or _usual_adapters(
            numbered, rows, seen
        )
        self._numbered = numbered

    def end(self, planned: PlannedEnd, line: int, far: PlannedEnd) -> End:
        device, port, key = planned.device, plain(planned.port), port_key(planned.port)
        is_switch = device in self._switches if device else far.device not in self._switches
        if (device, key) in self._numbered:
            port = self._adapters.get(key, port)
            key = port_key(port)
        shapes = self._switch_shapes if is_switch else self._shapes.get(device, set())
        if key and device in self._shapes and (_shape(key) not in shapes or device in self._by_cage):
            self.unmatched[is_switch].add(line)
            key = ""
        return End(device, key, port, is_switch)


def _usual_adapters(
    numbered: set[tuple[str, str]], rows: Sequence[PlannedCable], seen: Sequence[Cable]
) -> dict[str, str]:
    """The Cable Validation Tool's default: port 1 is mlx5_0. Where the hosts skip numbers, it cannot be meant."""
    usual = {key: f"mlx5_{int(key) - 1}" for _, key in numbered}
    if not usual:
        return {}
    hosts, planned = {host for host, _ in numbered}, {end.device for row in rows for end in row.ends}
    cabled = {cable.lower.key for cable in seen if cable.lower.device in hosts and cable.upper.device in planned}
    return {} if {*usual.values()} - cabled and cabled - {*usual.values()} else usual
