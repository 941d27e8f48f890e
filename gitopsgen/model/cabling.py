"""Cables as a source reports them, and a fabric as the grouping understood it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

# The nominal Gb/s of one lane. FDR10 signals as QDR does, and carries a fifth more through a leaner encoding.
LANE_GBPS = {"SDR": 2.5, "DDR": 5, "QDR": 10, "FDR10": 12, "FDR": 14, "EDR": 25, "HDR": 50, "NDR": 100, "XDR": 200}


class Rate(NamedTuple):
    gbps: float
    """Of the whole link. It only ranks links; people are shown `name`."""
    name: str
    """Such as 4xHDR or 100G."""
    lanes: int = 0
    """0 where the source does not say."""


@lru_cache(maxsize=256)
def infiniband_rate(text: str) -> Rate | None:
    """From a width and a speed, as in 4xHDR. None for one that we do not know."""
    found = re.fullmatch(r"([1-9][0-9]?) ?X ?(\w+)", text.upper())
    if not found or found[2] not in LANE_GBPS:
        return None
    lanes = int(found[1])
    return Rate(lanes * LANE_GBPS[found[2]], f"{lanes}x{found[2]}", lanes)


def ethernet_rate(gbps: float) -> Rate | None:
    return Rate(gbps, f"{gbps:g}G") if gbps > 0 else None


class LinkStatus(NamedTuple):
    """Whatever a source does not say is left empty."""

    rate: Rate | None = None
    could_be: Rate | None = None
    """What both ends support, if that is more than `rate`."""
    state: str = ""
    """Empty for a link that carries traffic. Otherwise in the source's words, such as Initialize."""


class HostCable(NamedTuple):
    """`host` is None where the adapter does not say whose it is."""

    host: str | None
    adapter: str
    switch: str
    port: str
    status: LinkStatus = LinkStatus()
    adapter_port: str = ""


class Link(NamedTuple):
    """One cable between switches, listed once."""

    switch: str
    port: str
    peer: str
    peer_port: str
    status: LinkStatus = LinkStatus()


class DownPort(NamedTuple):
    """A switch's port with no link. Most have no cable either, so it is no fault by itself."""

    switch: str
    port: str
    state: str = ""


@dataclass
class Cabling:
    switches: dict[str, str] = field(default_factory=dict)
    """Each switch's name by its id. An empty or repeated name gives way to the id. No cable or link has another id."""
    cables: list[HostCable] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    chassis: dict[str, str] = field(default_factory=dict)
    """For the boards of a director switch, something that they all share."""
    hand_written: bool = False
    """A site's own file says this, not a scan. There, a switch that lists nodes lets them share a job."""
    down_ports: list[DownPort] = field(default_factory=list)
    scanned: dict[str, datetime] = field(default_factory=dict)
    """When each saved scan was made, with a time zone, by the name that messages give the scan."""
    intended: bool = False
    """This is a record of how the fabric should be cabled. A dead or misplaced cable does not show in it."""
    cannot_judge: str = ""
    """What health cannot judge from this answer, and why."""


class SwitchPlace(NamedTuple):
    tier: int
    groups: tuple[str, ...]
    """Its own group and those above it, under the source's names."""


@dataclass(frozen=True)
class SeenFabric:
    """One source's cables. Switches go by their ids."""

    source: str
    cabling: Cabling
    """All that the source said, under its own host names."""
    nodes: Mapping[str, str]
    """The node that each wanted host is."""
    names: Mapping[str, str]
    """A unique name for each switch."""
    cables: Sequence[HostCable]
    """Those that the declaration chooses, under the nodes' names."""
    links: Sequence[Link]
    peers: Mapping[str, Mapping[str, int]]
    """For each chosen switch, how many cables lead to each other one."""
    places: Mapping[str, SwitchPlace]
    """A switch that serves only a small part of a group, or none, has no place."""
    homes: Mapping[str, str]
    """Each node's tier-0 group. A node on a spine, or one whose place is in doubt, has none."""
    miscabled: Mapping[HostCable, str]
    """The cables that lost the vote, each with the message of its finding."""
    stray_uplinks: Mapping[Link, str]
