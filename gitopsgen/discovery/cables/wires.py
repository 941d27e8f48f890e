"""Wires between devices, listed from either end or both, become a Cabling."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import NamedTuple

from gitopsgen.discovery.cables.descriptions import split_adapter, unnamed_findings
from gitopsgen.model.cabling import Cabling, HostCable, Link, LinkStatus
from gitopsgen.model.observation import Finding

# One management switch reaches this port of every switch, and would pass for a spine above them all.
_MANAGEMENT_PORT = re.compile(r"eth0|(mgmt|management)[-_ ]?[0-9/]*", re.IGNORECASE)


class End(NamedTuple):
    """`device` is an id that lasts, since it stands in for a switch's missing name. `name` may be empty."""

    is_switch: bool
    device: str
    name: str
    port: str


Wires = list[tuple[End, End]]


def cabling_of(wires: Wires, statuses: Mapping[End, LinkStatus] = {}) -> Cabling:
    """A wire has the status of its slower end."""
    cabling = Cabling()
    for one, other in sorted({(min(wire), max(wire)) for wire in wires}):
        switches = [end for end in (one, other) if end.is_switch]
        if not switches or one.device == other.device or any(_MANAGEMENT_PORT.fullmatch(end.port) for end in switches):
            continue
        cabling.switches.update((end.device, end.name) for end in switches)
        known = [statuses[end] for end in (other, one) if end in statuses]
        status = min(known, key=lambda end: (end.rate is None, end.rate), default=LinkStatus())
        if one.is_switch:
            cabling.links.append(Link(one.device, one.port, other.device, other.port, status))
        else:
            cabling.cables.append(HostCable(one.name or None, one.port, other.device, other.port, status))
    return cabling


def without_default_names(cabling: Cabling, findings: list[Finding]) -> Cabling:
    """Over LLDP a host gives its own name, and many hosts may give `localhost`."""
    cables, unnamed = [], []
    for cable in cabling.cables:
        # Before a device's name, only an installer's default is no host name.
        is_named = split_adapter(f"{cable.host or ''} mlx5_0")[0]
        cables.append(cable if is_named else cable._replace(host=None))
        if not is_named:
            unnamed.append((cable.host or "", f"{cabling.switches[cable.switch] or cable.switch} port {cable.port}"))
    findings += unnamed_findings(unnamed)
    return replace(cabling, cables=cables)


def matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name.lower(), pattern.lower()) for pattern in patterns)
