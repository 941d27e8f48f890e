"""What a source returns: each host's path, or cables, under the source's own names."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from gitopsgen.model.observation import Finding, SeenBlocks


@dataclass(frozen=True, slots=True)
class SeenPlace:
    """Where a source sees one host. With no path and no domain, it knows the host and has no topology for it."""

    path: tuple[str, ...] = ()
    """Closest first. An empty name is a tier that this host skips."""
    domain: str | None = None
    sub_domain: str | None = None
    labels: Mapping[str, str] = field(default_factory=dict)


class HostCable(NamedTuple):
    """`host` is None where the adapter does not say whose it is."""

    host: str | None
    adapter: str
    switch: str
    port: str


class Link(NamedTuple):
    """One cable between switches, listed once."""

    switch: str
    port: str
    peer: str
    peer_port: str


@dataclass
class Cabling:
    switches: dict[str, str] = field(default_factory=dict)
    """Each switch's name by its id. An empty or repeated name gives way to the id."""
    cables: list[HostCable] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    chassis: dict[str, str] = field(default_factory=dict)
    """For the boards of a director switch, something that they all share."""
    hand_written: bool = False
    """A site's own file says this, not a scan. There, a switch that lists nodes lets them share a job."""


@dataclass
class Answer:
    places: dict[str, SeenPlace] = field(default_factory=dict)
    """By host name or instance id."""
    cabling: Cabling | None = None
    findings: list[Finding] = field(default_factory=list)
    blocks: SeenBlocks | None = None
    optional_tiers: int = 0
    """This many of the closest tiers count only if a node of the inventory has them."""

    @cached_property
    def hosts(self) -> set[str]:
        cabled = {cable.host for cable in self.cabling.cables if cable.host} if self.cabling else set()
        return cabled | self.places.keys()
